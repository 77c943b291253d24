import numpy as np

from worker.similarity.statistics import MEMORY, WordStatistics


def count(statistics, words, articles):
    statistics.count(np.tile(np.array(words, np.uint32), articles), np.arange(articles + 1) * len(words))


def rarity(statistics, *words):
    return statistics.rarity(np.array(words, np.uint32)).tolist()


def test_repeats_within_an_article_count_once():
    statistics = WordStatistics()
    count(statistics, [11, 11, 11, 22], 30)
    repeated, single, unseen = rarity(statistics, 11, 22, 33)
    assert repeated == single < unseen == 1


def test_a_word_that_has_left_the_news_becomes_rare_again():
    statistics = WordStatistics()
    count(statistics, [11, 22], 1000)
    count(statistics, [22], MEMORY * 6)
    gone, constant = rarity(statistics, 11, 22)
    assert gone == 1
    assert 0 <= constant < 0.01


def test_a_snapshot_restores_the_counts_and_is_given_once():
    statistics, restored = WordStatistics(), WordStatistics()
    count(statistics, [11], 30)
    restored.restore(statistics.snapshot())
    assert rarity(restored, 11, 22) == rarity(statistics, 11, 22)
    assert statistics.snapshot() is None
