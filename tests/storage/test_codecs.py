import pytest

from storage.codecs import ANALYSIS, compressed, packed
from storage.records.analysis import Analysis
from storage.records.articles import Article

BODY = compressed(packed(Article))


@pytest.mark.parametrize("words", [0, 1, 400])
def test_an_analysis_comes_back_as_it_was(words):
    analysis = Analysis(
        300, *(bytes(n * step % 251 for n in range(size * words)) for step, size in ((3, 4), (5, 4), (7, 2)))
    )
    assert list(ANALYSIS.load(ANALYSIS.dump([analysis, analysis]))) == [analysis, analysis]


@pytest.mark.parametrize("text", ["", "გამარჯობა 🌍\0", "Очень длинный текст. " * 50_000], ids=len)
def test_a_body_in_any_script_and_of_any_length_comes_back_as_it_was(text):
    article = Article("a", "", text, 0.0)
    assert list(BODY.load(BODY.dump([article]))) == [article]


def test_the_dictionary_halves_a_text_too_short_to_compress_alone():
    text = "По словам губернатора, строительство новой школы в регионе будет завершено в следующем году."
    article = Article("a", "Власти области рассказали о строительстве", text, 0.0, language="ru")
    assert len(BODY.dump([article])[0]) < len(BODY.encode(article)) / 2
