"""Cuts a JSON array, or a run of indented objects, into its values without holding the whole file."""

import re
from collections.abc import Iterable, Iterator

from worker.transport.chunks import MAX_SKIPPED_BYTES, UnreadableError, endless

# A string ends at the end of its line at the latest, so that one lost quote does not swallow the file.
_TOKEN = re.compile(rb'"(?:[^"\\\n]++|\\.?)*+"?|[\[\]{}]|[^\s,"\[\]{}]++')


def split_values(chunks: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    """Each value with the line that it starts on. The values are not checked."""
    buffer, line = b"", 1  # the line that `counted` is on
    start = scanned = counted = depth = 0
    in_array = False
    for chunk in _then_a_line_end(chunks):
        keep = start if depth else scanned
        line += buffer.count(b"\n", counted, keep)
        buffer, scanned, start, counted = buffer[keep:] + chunk, scanned - keep, 0, 0
        if len(buffer) > MAX_SKIPPED_BYTES:
            raise endless(line)
        for token in _TOKEN.finditer(buffer, scanned):
            if token.end() == len(buffer):
                break  # the next chunk may continue it
            scanned = token.end()
            mark = buffer[token.start()]
            if not depth:
                if mark == (ord("]") if in_array else ord("[")):
                    in_array = not in_array
                    continue
                start = token.start()
            depth = max(0, depth + (mark in b"[{") - (mark in b"]}"))
            if not depth:
                line, counted = line + buffer.count(b"\n", counted, start), start
                yield line, buffer[start:scanned]
    if depth or in_array:
        line += buffer.count(b"\n", counted, start if depth else scanned)
        raise UnreadableError(f"its JSON is cut short, or has a bracket that is never closed, from line {line}")


def _then_a_line_end(chunks: Iterable[bytes]) -> Iterator[bytes]:
    yield from chunks
    yield b"\n"
