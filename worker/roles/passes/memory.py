"""What a pass keeps in memory between steps. All of it can be read again from Redis."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from storage.records.analysis import Analysis
from storage.records.articles import Document
from storage.stream import StreamStore
from worker.cards.maker import CardMaker
from worker.clustering.contracts import Grouper, Linker
from worker.clustering.identity import IdMint
from worker.clustering.methods import make_grouper, make_linker
from worker.roles.routing import analyse_in
from worker.settings import Settings
from worker.text.analyser import ANALYSER_VERSION, Analyser
from worker.transport.refusals import Refusal


@dataclass(slots=True)
class Memory:
    commit: str
    """The stored commit that this memory reflects."""
    window: dict[str, Document]
    grouper: Grouper
    linker: Linker
    cards: CardMaker
    ids: IdMint
    analyser: Analyser


def recall(
    stream: StreamStore, commit: str, settings: Settings, analyser: Analyser, cards: CardMaker, salt: str
) -> Memory:
    language = stream.stream.language
    stubs = stream.stubs.get_many(stream.window.lowest())
    window = {id: Document(stubs[id], analysis) for id, analysis in read_analyses(stream, stubs, analyser).items()}
    memory = Memory(
        commit,
        window,
        make_grouper(language, settings),
        make_linker(language, settings),
        cards,
        IdMint(f"{salt}/{stream.name}/{commit}"),
        analyser,
    )
    members = ((window[id], event) for id, event in stream.articles.homes.get_many(window).items())
    memory.grouper.restore(members, stream.snapshots.get(settings.pipeline.method))

    profiles = dict(stream.profiles.scan())
    stories: dict[str, dict[str, bytes]] = defaultdict(dict)
    for event_id, story_id in stream.events.homes.get_many(sorted(profiles)).items():
        stories[story_id][event_id] = profiles[event_id]
    memory.linker.restore(stories.values(), stream.snapshots.get("stories"))
    return memory


def read_analyses(stream: StreamStore, ids: Iterable[str], analyser: Analyser) -> dict[str, Analysis]:
    """What another version of the analyser stored is analysed again."""
    analyses = stream.analyses.get_many(ids)
    outdated = stream.bodies.get_many(id for id, analysis in analyses.items() if analysis.version != ANALYSER_VERSION)
    if outdated:
        renewed = zip(outdated, analyse_in(stream.stream, list(outdated.values()), analyser), strict=True)
        analyses |= {id: analysis for id, analysis in renewed if not isinstance(analysis, Refusal)}
    return analyses
