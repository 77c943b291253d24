"""Keeps a stream's front page current."""

from datetime import UTC, datetime

from storage.records.updates import FrontEntry, FrontPage
from worker.cards.front import front_entries
from worker.roles.passes.composing import next_version, store_and_queue
from worker.roles.passes.step import Step

CANDIDATES_A_PLACE = 2


def renew_front_page(step: Step) -> bool:
    """False if the stored page still holds."""
    stream, settings = step.stream, step.settings.cards

    def entries(rubric: str | None) -> tuple[FrontEntry, ...]:
        return front_entries(stream.top_stories(CANDIDATES_A_PLACE * settings.front_size, rubric=rubric), settings)

    top = entries(None)
    rubrics = {rubric: found for rubric, _ in sorted(stream.rubrics.scan()) if (found := entries(rubric))}
    last = stream.front_page()
    if last and (top, rubrics) == (last.top, last.rubrics):
        return False
    page = FrontPage(
        id=stream.front_page_id,
        version=next_version(last.version if last else 0, step.now),
        language=stream.stream.language,
        edition=stream.stream.edition or None,
        as_of=datetime.fromtimestamp(step.position, UTC),
        catching_up=step.state.catching_up,
        top=top,
        rubrics=rubrics,
    )
    store_and_queue(step, {page.id: page}, {page.id: step.now})
    return True
