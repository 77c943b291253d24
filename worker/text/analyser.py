"""Turns articles into words."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np

from storage.records.analysis import Analysis, Mark
from storage.records.articles import Article
from worker.settings.text import TextSettings
from worker.text.words import Part, Word, term_of

__all__ = ["ANALYSER_VERSION", "Analyser", "term_of"]

ANALYSER_VERSION = 1
TOKEN = re.compile(r"[\u4e00-\u9fff]+|[^\W_\u4e00-\u9fff]+")
SENTENCE = re.compile(r"\S.*?(?:[.!?]+[»”\"]?(?=\s+[^a-zа-я])|[。！？]”?|$)", re.M)
PARTS = {"NOUN": Part.NOUN, "ADJF": Part.ADJECTIVE, "NPRO": Part.PRONOUN, "PREP": Part.PREPOSITION}
PARTS |= dict.fromkeys(("VERB", "INFN", "PRTS", "PRTF", "GRND"), Part.VERB)
PARTS |= dict.fromkeys(("CONJ", "PRCL", "INTJ"), Part.FUNCTION)
GRAMMEMES = {"Name": Mark.PERSON, "Surn": Mark.PERSON, "Geox": Mark.PLACE, "Orgn": Mark.ORGANISATION}


@cache
def _morphology() -> Any:
    import pymorphy3

    return pymorphy3.MorphAnalyzer(result_type=None)


@lru_cache(500_000)
def _form(word: str, language: str) -> tuple[str, int, int, Part, int]:
    lemma, part, marks = word, Part.UNKNOWN, 0
    if word.isdigit():
        part, marks = Part.NUMBER, Mark.NUMBER.value
    elif language == "ru" and "а" <= word[0] <= "ё":
        _, tag, lemma, _, _ = _morphology().parse(word)[0]
        lemma = lemma.replace("ё", "е")
        part = Part.PRONOUN if "Apro" in tag else PARTS.get(str(tag.POS), part)
        marks = sum(mark.value for grammeme, mark in GRAMMEMES.items() if grammeme in tag)
        marks |= {Part.NOUN: Mark.NOUN.value, Part.VERB: Mark.VERB.value}.get(part, 0)
    return lemma, term_of(lemma), term_of(lemma[:6]), part, marks


class Analyser:
    """Analyses text in any language."""

    def __init__(self, settings: TextSettings) -> None:
        self._settings = settings

    def analyse(self, articles: Sequence[Article]) -> list[Analysis]:
        """The content words of each article."""
        analyses = []
        for article in articles:
            found = self._scan(f"{article.title}\n{article.text[:3000]}", article.language)
            kept = [
                (form[1], form[2], marks | (start < len(article.title)))
                for start, _, form, marks in found
                if form[3] <= 7
            ]
            table = np.array(kept, "<u4").reshape(-1, 3).T
            analyses.append(
                Analysis(ANALYSER_VERSION, table[0].tobytes(), table[1].tobytes(), table[2].astype("<u2").tobytes())
            )
        return analyses

    def detect(self, article: Article) -> str:
        """The likeliest of the configured languages."""
        sample = article.title + article.text[:300]
        guess = "zh" if re.search("[\u4e00-\u9fff]", sample) else "ru" if re.search("[а-я]", sample) else "en"
        return guess if guess in self._settings.languages else self._settings.languages[0]

    def words(self, text: str, language: str) -> list[Word]:
        """Every word, stop words included."""
        return [Word(start, end, *form[:4], Mark(marks)) for start, end, form, marks in self._scan(text, language)]

    def lemmas(self, text: str, language: str) -> list[str]:
        """The lemmas of the content words, in order."""
        return [form[0] for _, _, form, _ in self._scan(text, language) if form[3] <= 7]

    def sentences(self, text: str, language: str) -> list[tuple[int, int]]:
        """The start and end of each sentence."""
        return [match.span() for match in SENTENCE.finditer(text)]

    def save_cache(self) -> None:
        """Keep the analysed word forms for the next start."""

    def _scan(self, text: str, language: str) -> list[tuple[int, int, tuple[str, int, int, Part, int], int]]:
        found = []
        for start, end in self.sentences(text, language):
            opening = 2 | (4 if text[start - 1 : start] in "\n" else 0)
            first = True
            for match in TOKEN.finditer(text, start, end):
                pieces, at = [match[0]], match.start()
                if "\u4e00" <= match[0][0] <= "\u9fff":
                    import rjieba

                    pieces = rjieba.cut(match[0])
                for piece in pieces:
                    form = _form(piece.lower(), language)
                    marks = form[4] | opening | (8 if piece[0].isupper() and not first else 0)
                    found.append((at, at + len(piece), form, marks))
                    at, first, opening = at + len(piece), False, opening if form[3] > 7 else 0
        return found
