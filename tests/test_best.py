"""`best`, and saving the fine-tuned taggers."""

import numpy as np
import pytest
from scipy.special import softmax

from conceptlink.linking.best import combine, trust
from conceptlink.linking.saving import load, save
from lib.baselines import linker
from lib.episodes import sample_episode
from lib.metrics import count, micro_f1


@pytest.fixture(scope="module")
def episode(course):
    return sample_episode(course.about(["stack", "queue", "shortest path", "string"]), 1, seed=0)


def test_combining_a_worked_example():
    # Odds of 1 and 1, times 9 and 1, then both divided by 3 to keep one concept an exercise.
    np.testing.assert_allclose(combine(np.array([[0.5, 0.5]]), np.log([[9.0, 1.0]])), [[0.75, 0.25]], atol=1e-6)


def test_combining_keeps_the_expected_number_of_concepts():
    random = np.random.default_rng(0)
    probabilities = random.random((50, 7)) ** 4
    probabilities[0] = 0
    np.testing.assert_allclose(combine(probabilities, np.zeros((50, 7))), probabilities, atol=1e-6)
    combined = combine(probabilities, random.normal(-5, 3, (50, 7)))
    np.testing.assert_allclose(combined.sum(axis=1), probabilities.sum(axis=1), atol=1e-5)


def test_trust_recovers_the_factor_and_ignores_noise():
    signal, noise = np.random.default_rng(0).normal(0, 2, (2, 2000, 10))
    assert trust(softmax(0.4 * signal, axis=1), signal) == pytest.approx(0.4, abs=0.01)
    assert trust(softmax(0.4 * signal, axis=1), noise) < 0.03


@pytest.mark.parametrize("method", ["best", "ptmltc"])
def test_a_saved_tagger_scores_the_same(episode, tmp_path, method):
    support, query = episode
    tagger = linker(method).fit(support, query.texts)
    texts = [*query.texts[:5], "Which structure does an undo command need?", " "]
    save(tagger, tmp_path)
    loaded = load(tmp_path)
    np.testing.assert_allclose(loaded.scores(texts), tagger.scores(texts), atol=0.02)
    assert loaded.predict(texts) == tagger.predict(texts)
    assert loaded.predict(texts)[-1] == []


def test_best_needs_no_tagged_exercise(episode):
    support, query = episode
    tagger = linker("best").fit(support.take([]), query.texts)
    assert micro_f1(count(query.labels, tagger.labels(query.texts))) > 60
