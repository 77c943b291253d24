"""Events into stories: a new event joins the story of the stored event that is most like it."""

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np

from storage.records.articles import Document
from worker.clustering.contracts import Linking
from worker.settings.stories import StorySettings

TERMS = 32
POSTINGS = 32
THRESHOLD = 0.35


class StoryLinker:
    """Groups events, open and long closed, into stories."""

    def __init__(self, language: str, settings: StorySettings) -> None:
        self._settings = settings
        self._events_with: Counter[int] = Counter()
        self._postings: defaultdict[int, deque[tuple[str, float]]] = defaultdict(lambda: deque(maxlen=POSTINGS))
        self._story_of: dict[str, list[str]] = {}

    def restore(self, stories: Iterable[Mapping[str, bytes]], snapshot: bytes | None) -> None:
        for profiles in stories:
            story = list(profiles)
            for event, profile in profiles.items():
                self._story_of[event] = story
                self._events_with.update(np.frombuffer(profile, "<u4").tolist())
                for term in np.frombuffer(profile, "<u4").tolist():
                    self._postings[term].append((event, TERMS**-0.5))

    def update(self, changed: Mapping[str, Sequence[Document]], removed: Collection[str]) -> Linking:
        for event in removed:
            if event in self._story_of:
                self._story_of.pop(event).remove(event)
        counts = {
            event: Counter(np.frombuffer(b"".join(d.analysis.families for d in documents[:20]), "<u4").tolist())
            for event, documents in changed.items()
        }
        new = [event for event in changed if event not in self._story_of]
        for event in new:
            self._events_with.update(counts[event].keys())
        total = len(self._story_of) + len(new) + 100
        profiles = {}
        for event in new:
            terms = np.array(list(counts[event]), "<u4")
            rarity = np.log(total / np.array([self._events_with[term] for term in counts[event]])).clip(0.1)
            weights = np.log1p(list(counts[event].values())) * rarity
            best = np.argsort(-weights, kind="stable")[:TERMS]
            profiles[event] = terms[best].tobytes()
            self._place(event, terms[best].tolist(), (weights[best] / np.linalg.norm(weights[best])).tolist())
        stories = {self._story_of[event][0]: list(self._story_of[event]) for event in new}
        return Linking(list(stories.values()), profiles)

    def snapshot(self) -> bytes | None:
        return None

    def _place(self, event: str, terms: list[int], weights: list[float]) -> None:
        scores: defaultdict[str, float] = defaultdict(float)
        for term, weight in zip(terms, weights, strict=True):
            for other, other_weight in self._postings[term]:
                scores[other] += weight * other_weight
            self._postings[term].append((event, weight))
        near = [other for other, score in scores.items() if score > THRESHOLD and other in self._story_of]
        near = [other for other in near if len(self._story_of[other]) < self._settings.max_events]
        story = self._story_of[max(near, key=scores.__getitem__)] if near else []
        story.append(event)
        self._story_of[event] = story
