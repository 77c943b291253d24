"""Articles from a file."""

import time
from collections.abc import Iterator
from pathlib import Path

from storage.records.articles import Article, Retraction
from worker.settings.input import InputSettings
from worker.transport.decoding import Decoder
from worker.transport.refusals import Refusal, RefusedError
from worker.transport.rows import Row, read_rows


def read_articles(path: Path, settings: InputSettings) -> Iterator[Article | Retraction | Refusal]:
    """The file's records in its order. Raises UserError if the file as a whole cannot be read."""
    return (item for _, item in read_articles_with_rows(path, settings))


def read_articles_with_rows(
    path: Path, settings: InputSettings
) -> Iterator[tuple[Row | None, Article | Retraction | Refusal]]:
    """As `read_articles`, with the row that each came from, if it could be parsed."""
    decoder = Decoder(settings)
    arrived_at = float(int(time.time()))
    for row in read_rows(path, settings.encoding, decoder.names, ids=("id", settings.fields.get("id", "id"))):
        if isinstance(row, Refusal):
            yield None, row
            continue
        try:
            yield row, decoder.read(decoder.fields_of(row.fields), arrived_at)
        except RefusedError as error:
            yield row, error.refusal(row.line)
