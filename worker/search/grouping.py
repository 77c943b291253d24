"""Groups search results as Liu, Wang, Liu and Zhong do.

The first results are clustered by relevance, each cluster is labelled with key phrases, and the rest follow the phrases.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from storage.records.analysis import Analysis
from storage.records.articles import Article
from worker.clustering.linkage import members_of
from worker.clustering.papers.relevance import relevance
from worker.settings.text import TextSettings
from worker.similarity.papers.mentions import WindowWords
from worker.similarity.papers.related import learned_relations, most_frequent, related_counts, tf_idf
from worker.similarity.papers.rows import article_counts, with_values, without_zeros
from worker.similarity.papers.space import Space
from worker.text.analyser import Analyser, term_of
from worker.text.phrases import Phrase, key_phrases

PHRASES = 5
READ_CHARACTERS = 600
"""Of each result's text. Its beginning says what it is about, and the time is bounded."""
LABELLING_RESULTS = 12
"""A group's phrases come from this many of its first results."""
LEAST_RELEVANCE = 0.01


@dataclass(frozen=True, slots=True)
class Result:
    """One search result."""

    id: str
    title: str
    text: str


@dataclass(frozen=True, slots=True)
class ResultGroup:
    """Results on one subject, in order of rank."""

    phrases: tuple[str, ...]
    """Best first. The group of results that fit no other has none."""
    ids: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Recipe:
    """The paper's parameters, as tuned for snippets, which are a tenth as long as its pages."""

    clustered: int = 100
    lone_word_factor: float = 0.6
    """Multiplies the weight of a word that only one result has: it can join nothing, and only thins the rest."""
    related_share: float = 0.1
    expanded_share: float = 0.3
    learned_words: int = 10
    shared_words: int = 3
    entropy_balance: float = 1.4


TUNED = Recipe()


def group_results(
    results: Sequence[Result], language: str, query: str = "", analyser: Analyser | None = None, recipe: Recipe = TUNED
) -> list[ResultGroup]:
    """Every result is in exactly one group. Groups come in the order of their best results, and the unplaced last."""
    if not results:
        return []
    analyser = analyser or _default_analyser()
    articles = [Article(r.id, r.title, r.text[:READ_CHARACTERS], 0.0, language=language) for r in results]
    analyses = analyser.analyse(articles)
    query_terms = {term_of(lemma) for lemma in analyser.lemmas(query, language)}

    space = _space(analyses[: recipe.clustered], query_terms, recipe)
    groups = []
    for members in members_of(relevance(space, LEAST_RELEVANCE, recipe.entropy_balance)):
        if len(members) > 1:
            readings = [
                analyser.read(articles[n].title, articles[n].text, language) for n in members[:LABELLING_RESULTS]
            ]
            if phrases := key_phrases(readings, PHRASES, exclude=query_terms):
                groups.append((phrases, members))

    placed = {member for _, members in groups for member in members}
    unplaced: list[int] = []
    for number, analysis in enumerate(analyses):
        if number not in placed:
            terms = set(np.frombuffer(analysis.terms, "<u4").tolist()) | query_terms
            fits = [_fit(phrases, terms) for phrases, _ in groups]
            (groups[int(np.argmax(fits))][1] if any(fits) else unplaced).append(number)

    return [
        ResultGroup(tuple(phrase.text for phrase in phrases), tuple(results[n].id for n in sorted(members)))
        for phrases, members in (*sorted(groups, key=lambda group: min(group[1])), ([], unplaced))
        if members
    ]


def _space(analyses: Sequence[Analysis], query_terms: Collection[int], recipe: Recipe) -> Space:
    # Every result has the query's words, so they tell none apart.
    counts = WindowWords.of(analyses).without(np.array(list(query_terms), np.uint32)).counts()
    spread = article_counts(counts)
    # Among results, a frequent word is as often a subject as noise, so rarity counts for less than in a stream.
    rarity = np.sqrt(np.log((len(analyses) + 1) / spread)) * np.where(spread > 1, 1, recipe.lone_word_factor)
    own = with_values(counts, (1 + np.log(counts.data)) * rarity)
    if not recipe.related_share:
        return Space([own], [1.0])

    shared = without_zeros(counts, counts.data * (spread > 1))
    frequent = most_frequent(shared, recipe.expanded_share)
    relations = learned_relations(shared, np.unique(frequent.indices), recipe.learned_words)
    related = tf_idf(related_counts(shared, frequent, relations, recipe.shared_words))
    return Space([own, related], [1 - recipe.related_share, recipe.related_share])


def _fit(phrases: Sequence[Phrase], terms: set[int]) -> float:
    """The scores of the phrases whose words are all in a result."""
    return sum(phrase.score for phrase in phrases if terms.issuperset(phrase.terms))


@cache
def _default_analyser() -> Analyser:
    return Analyser(TextSettings())
