"""Agglomerative clustering on a sparse graph, in which a pair with no edge has similarity 0.

Memory is linear in the edges. A merge costs the number of clusters next to the merged one.
"""

import heapq
from enum import IntEnum

import numpy as np
from numba import njit
from numpy.typing import NDArray

from worker.similarity.graph import Edges, Floats, Indices

END = -1


class Linkage(IntEnum):
    """How alike two clusters are."""

    AVERAGE = 0
    """The mean of their pairs."""
    NEAREST = 1
    """Their best pair."""
    FARTHEST = 2
    """Their worst pair."""
    CENTRE = 3
    """The cosine of their centroids, given that the similarities are cosines."""


def link(
    count: int, edges: Edges, threshold: float, linkage: Linkage = Linkage.AVERAGE, sizes: Floats | None = None
) -> Indices:
    """Merge the most alike clusters while they reach `threshold`, and label each node with its cluster's lowest node.

    `edges` holds each pair at most once. A node counts as `sizes` identical members. Ties go to the lowest nodes, so a
    part of the graph that no edge leaves gets the same clusters alone as it does within the whole.
    """
    size = np.ones(count) if sizes is None else sizes.astype(np.float64)
    ends = np.column_stack((edges.right, edges.left)).astype(np.int32).ravel()
    pairs = np.repeat(size[edges.left] * size[edges.right], 2)
    similarity = np.repeat(edges.similarity.astype(np.float64), 2)
    value = similarity * pairs if linkage in (Linkage.AVERAGE, Linkage.CENTRE) else similarity
    labels: Indices = _agglomerate(ends, value, pairs, size, float(np.float32(threshold)), int(linkage))
    return labels


def members_of(labels: NDArray[np.integer]) -> list[list[int]]:
    """The nodes of each cluster, in order of first appearance."""
    clusters: dict[int, list[int]] = {}
    for node, label in enumerate(labels.tolist()):
        clusters.setdefault(label, []).append(node)
    return list(clusters.values())


@njit(cache=True, nogil=True)
def _root(parent: Indices, node: int) -> int:
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


@njit(cache=True, nogil=True)
def _agglomerate(  # noqa: C901 - one loop over shared arrays, which numba cannot split without slowing it
    ends: Indices,
    value: NDArray[np.float64],
    pairs: NDArray[np.float64],
    size: NDArray[np.float64],
    threshold: float,
    linkage: int,
) -> Indices:
    """Half-edges `2i` and `2i + 1` are the two directions of edge `i`; each cluster chains those that leave it."""
    count = len(size)
    parent = np.empty(count, np.int32)
    first, last, seen = np.empty_like(parent), np.empty_like(parent), np.empty_like(parent)
    squared_norm = np.empty_like(size)
    for node in range(count):
        parent[node], first[node], last[node], seen[node], squared_norm[node] = node, END, END, END, size[node] ** 2
    following = np.empty_like(ends)
    for half in range(len(ends)):
        node = ends[half ^ 1]
        following[half], first[node] = first[node], half
        if last[node] == END:
            last[node] = half

    # A key is an upper bound, checked when it comes to the top.
    queue = [(-np.inf, node) for node in range(count)]
    while queue:
        bound, cluster = heapq.heappop(queue)
        if parent[cluster] != cluster:
            continue

        # Leave one half-edge for each neighbouring cluster.
        half, tail = first[cluster], END
        first[cluster] = END
        while half != END:
            other, after = _root(parent, ends[half]), following[half]
            kept = seen[other]
            if other != cluster and kept == END:
                seen[other], ends[half], following[half] = half, other, END
                if tail == END:
                    first[cluster] = half
                else:
                    following[tail] = half
                tail = half
            elif other != cluster:
                pairs[kept] += pairs[half]
                if linkage == Linkage.NEAREST.value:
                    value[kept] = max(value[kept], value[half])
                elif linkage == Linkage.FARTHEST.value:
                    value[kept] = min(value[kept], value[half])
                else:
                    value[kept] += value[half]
            half = after
        last[cluster] = tail

        best, partner, between = -np.inf, END, 0.0
        half = first[cluster]
        while half != END:
            other, score = ends[half], value[half]
            seen[other] = END
            if linkage == Linkage.AVERAGE.value:
                score /= size[cluster] * size[other]
            elif linkage == Linkage.CENTRE.value:
                score /= np.sqrt(squared_norm[cluster] * squared_norm[other])
            elif linkage == Linkage.FARTHEST.value and pairs[half] < size[cluster] * size[other]:
                score = 0.0
            if score > best or (score == best and other < partner):
                best, partner, between = score, other, value[half]
            half = following[half]

        if best < threshold:
            continue
        if best < -bound:
            heapq.heappush(queue, (-best, cluster))
            continue
        survivor, merged = min(cluster, partner), max(cluster, partner)
        parent[merged] = survivor
        size[survivor] += size[merged]
        squared_norm[survivor] += squared_norm[merged] + 2 * between
        following[last[survivor]], last[survivor] = first[merged], last[merged]
        heapq.heappush(queue, (-np.inf, survivor))

    for node in range(count):
        parent[node] = _root(parent, node)
    return parent
