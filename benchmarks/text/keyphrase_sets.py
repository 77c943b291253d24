"""Articles with their key phrases, split in two, and the rule by which a phrase matches. Needs none of Svodka."""

import json
import re
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

CUT = 5


class Example(NamedTuple):
    title: str
    text: str
    phrases: frozenset[str]
    """In the form that `matching_form` gives."""


def read_halves(data: Path, language: str) -> tuple[list[Example], list[Example]]:
    """The even articles, for fitting and tuning, and the odd ones, held out."""
    folder = data / "keyphrases" / language
    articles, labels = (
        map(json.loads, (folder / name).read_bytes().splitlines()) for name in ("articles.jsonl", "keyphrases.jsonl")
    )
    phrases = {label["id"]: frozenset(matching_form(p, language) for p in label["keyphrases"]) for label in labels}
    examples = [Example(article["title"], article["text"], phrases[article["id"]]) for article in articles]
    return examples[::2], examples[1::2]


def matching_form(phrase: str, language: str) -> str:
    """Lemmas in Russian, stems in English, and characters in Chinese; case and punctuation aside."""
    words = map(word_normaliser(language), re.findall(r"[^\W_]+", phrase.lower()))
    return ("" if language == "zh" else " ").join(words)


@cache
def word_normaliser(language: str) -> Callable[[str], str]:
    if language == "ru":
        import pymorphy3

        analyser = pymorphy3.MorphAnalyzer()
        return cache(lambda word: analyser.parse(word)[0].normal_form.replace("ё", "е"))
    if language == "en":
        import Stemmer

        return Stemmer.Stemmer("english").stemWord
    return str


def mean_f1(examples: Sequence[Example], answers: Sequence[Sequence[str]], language: str) -> float:
    """F1 of the first five distinct phrases, averaged over articles. A missing phrase counts as a wrong one."""
    total = 0.0
    for example, answer in zip(examples, answers, strict=True):
        given = list(dict.fromkeys(matching_form(phrase, language) for phrase in answer))[:CUT]
        total += 2 * len(example.phrases.intersection(given)) / (CUT + len(example.phrases))
    return total / len(examples)
