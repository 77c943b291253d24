"""The clustering methods of the two papers, one a module."""

from worker.clustering.papers.grouper import PaperGrouper

__all__ = ["PaperGrouper"]
