"""Articles from a file."""

import re
import time
from collections.abc import Iterator
from pathlib import Path

from storage.records.articles import Article, Retraction
from worker.settings.input import InputSettings
from worker.transport.decoding import Decoder
from worker.transport.records import Record
from worker.transport.refusals import Refusal, RefusedError, quoted
from worker.transport.rows import Row, read_rows

_NO_VALUE = frozenset({"NULL", "null", "None", "NaN", "nan", "NaT", "NA", "N/A", "n/a", "#N/A", "\\N"})
"""What databases and spreadsheets put in an empty cell."""
_WHOLE_NUMBER = re.compile(r"(\d+)\.0")
_ROUNDED_NUMBER = re.compile(r"\d(?:[.,]\d+)?[Ee]\+\d+")


def read_articles(path: Path, settings: InputSettings) -> Iterator[Article | Retraction | Refusal]:
    """The file's records in its order. Raises UserError if the file as a whole cannot be read."""
    return (item for _, item in read_articles_with_rows(path, settings))


def read_articles_with_rows(
    path: Path, settings: InputSettings
) -> Iterator[tuple[Row | None, Article | Retraction | Refusal]]:
    """As `read_articles`, with the row that each came from, if it could be parsed."""
    decoder = Decoder(settings)
    arrived_at = float(int(time.time()))
    for row in read_rows(path, settings.encoding, decoder.names):
        if isinstance(row, Refusal):
            yield None, row
            continue
        try:
            fields = decoder.fields_of(row.fields)
            yield row, decoder.read(_from_cells(fields) if row.from_table else fields, arrived_at)
        except RefusedError as error:
            yield row, error.refusal(row.line)


def _from_cells(cells: Record) -> Record:
    if _ROUNDED_NUMBER.fullmatch(cells.get("id", "")):
        # Taken as it is, the id would make different articles corrections of each other.
        raise RefusedError("bad_field", f"id {quoted(cells['id'])} was rounded by a spreadsheet; save ids as text")
    if whole := _WHOLE_NUMBER.fullmatch(cells.get("id", "")):
        cells = cells | {"id": whole[1]}
    return {name: cell for name, cell in cells.items() if cell.strip() not in _NO_VALUE}
