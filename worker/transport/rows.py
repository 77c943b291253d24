"""The one reader of users' tabular files: JSON Lines, a JSON array, CSV or TSV, gzipped or not."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path

from msgspec import Struct

from worker.transport.chunks import UnreadableError, cannot_read, read_chunks, split_lines
from worker.transport.json_values import split_values
from worker.transport.records import Record, fold_name, parse_record, with_names
from worker.transport.refusals import Refusal, RefusedError
from worker.transport.tables import read_table

_ARRAY = re.compile(rb"\s*+\[\s*+(?:\{|\]\s*+$)")
_ARRAY_ON_A_LINE_OF_MANY = re.compile(rb"\s*+\[[^\n]*\]\r?\n\s*+\{")
_INDENTED_OBJECT = re.compile(rb'\s*+\{[ \t]*+\r?\n\s*+"')
_OBJECT_ON_A_LINE = re.compile(rb'^[ \t]*+\{[ \t]*+"', re.MULTILINE)


class Row(Struct, frozen=True):
    """One record of a file."""

    line: int
    fields: Record
    from_table: bool = False
    """Whether it comes from CSV or TSV, where every value is a string."""


def read_rows(path: Path, encoding: str | None, columns: Sequence[str]) -> Iterator[Row | Refusal]:
    """The records of a file in its order, or of standard input if `path` is `-`.

    `columns` are the names that the caller knows. They find a table's header, and come out spelled as given whatever
    their case and spacing in the file. Raises UserError if the file as a whole cannot be read.
    """
    names = {fold_name(column): column for column in columns}
    try:
        for row in _rows(path, read_chunks(path, encoding or "utf-8"), names):
            if isinstance(row, Refusal) and row.reason == "bad_encoding":
                row = Refusal(row.reason, f"the text is not {encoding or 'utf-8'}; --encoding names another", row.line)
            yield row
    except UnreadableError as error:
        raise cannot_read(path, error) from None


def _rows(path: Path, chunks: Iterator[bytes], names: Mapping[str, str]) -> Iterator[Row | Refusal]:
    head = next(chunks)
    chunks = chain([head], chunks)
    suffixes = {suffix.lower() for suffix in path.suffixes[-2:]}
    is_array = _ARRAY.match(head) or (".json" in suffixes and head.lstrip().startswith(b"["))
    if (is_array and not _ARRAY_ON_A_LINE_OF_MANY.match(head)) or _INDENTED_OBJECT.match(head):
        return _json_rows(split_values(chunks), names)
    if (
        head.lstrip()[:1] in (b"{", b"")
        or (_OBJECT_ON_A_LINE.search(head) and not suffixes & {".csv", ".tsv"})
        or suffixes & {".jsonl", ".ndjson"}
    ):
        return _json_rows(split_lines(chunks), names)
    table = read_table(split_lines(chunks), names)
    return (row if isinstance(row, Refusal) else Row(*row, from_table=True) for row in table)


def _json_rows(values: Iterable[tuple[int, bytes]], names: Mapping[str, str]) -> Iterator[Row | Refusal]:
    known = set(names.values())
    for line, raw in values:
        if raw.isspace():
            continue
        try:
            record = parse_record(raw.rstrip(b"\r\n,"))
        except RefusedError as error:
            yield error.refusal(line)
        else:
            yield Row(line, record if known.issuperset(record) else with_names(record, names))
