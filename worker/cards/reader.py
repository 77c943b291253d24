"""Fetches and reads the few articles that an event's card takes its words from."""

from collections.abc import Callable, Collection, Mapping, Sequence

from worker.cards.cache import ArticleCache
from worker.cards.members import Member
from worker.cards.passages import Passage
from worker.cards.prose import clean_title
from worker.cards.wording import Wording
from worker.text.analyser import Analyser

Texts = Callable[[Sequence[str]], Mapping[str, str]]
"""Fetches bodies by article id. An id may be missing from the answer."""

CACHED_PASSAGES = 5000


class Reader:
    """Reads each article once."""

    def __init__(self, language: str, analyser: Analyser, wording: Wording) -> None:
        self._language = language
        self._analyser = analyser
        self._wording = wording
        self._passages: ArticleCache[Passage] = ArticleCache(CACHED_PASSAGES)

    def read(self, members: Sequence[Member], texts: Texts) -> dict[Member, Passage]:
        """The passages of those of `members` whose bodies are still stored, in the same order."""
        passages = {member: self._passages.get(member.stub.id) for member in members if member.profile}
        unread = [member for member, passage in passages.items() if passage is None]
        bodies = texts([member.stub.id for member in unread]) if unread else {}
        for member in unread:
            if (text := bodies.get(member.stub.id)) is not None:
                passage = Passage(
                    member.stub.id, self.title(member), text, self._language, self._analyser, self._wording
                )
                passages[member] = self._passages.put(member.stub.id, passage)
        return {member: passage for member, passage in passages.items() if passage}

    def title(self, member: Member) -> str:
        """The article's own title, cleaned."""
        return clean_title(member.stub.title, member.stub.source, self._wording)

    def words(self, text: str) -> list[int]:
        """The families of the content words in a text that has no stored analysis."""
        return [word.family for word in self._analyser.words(text, self._language) if word.is_content]

    def forget(self, article_ids: Collection[str]) -> None:
        """Drop the passages of these articles."""
        self._passages.forget(article_ids)
