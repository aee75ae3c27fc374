"""The baselines and peers of `fast`, its probes, and the learning of its mixers."""

from itertools import islice

import numpy as np
import pytest
from sklearn.calibration import calibration_curve

from conceptlink.bank import Bank
from conceptlink.linking.fast import Fast
from lib.baselines import linker
from lib.baselines.one_vs_rest import as_many_as_support
from lib.episodes import sample_episode
from lib.metrics import count, micro_f1
from lib.study import mixers, probes, tagger_tables
from lib.study.mixers.practice import SHARES, practice_episodes


def test_commonest_gives_the_concepts_that_pay():
    support = Bank.from_tags(list("wxyz"), [["a", "b"], ["a", "b"], ["a", "b"], ["a", "c"]])
    assert linker("commonest").fit(support).predict(["anything"]) == [["a", "b"]]


def test_the_shared_rule_matches_the_supports_cardinality():
    scores = np.array([[0.9, 0.8, 0.1], [0.2, 0.02, 0.1]])
    assert as_many_as_support(scores, 1.5).tolist() == [[True, True, False], [True, False, False]]


def test_tfidf_copes_with_concepts_that_are_always_or_never_tagged():
    tags = [["all", "stack"], ["all", "graph"]]
    support = Bank.from_tags(["push pop stack", "vertex edge graph"], tags, ["all", "graph", "never", "stack"])
    assert linker("tfidf").fit(support).predict(["pop the stack", "an edge"]) == tags


def test_learning_the_mixers_gives_a_working_tagger(course, monkeypatch):
    monkeypatch.setattr(mixers, "ROUNDS", 2)
    monkeypatch.setattr("lib.study.mixers.practice._joined", lambda _: course)
    learned = mixers.learn_mixers(["course"], episodes=10, steps=120)
    monkeypatch.setattr(Fast, "mixers", lambda _: learned)
    support, query = sample_episode(course, 1, seed=0)
    tagger = Fast().fit(support, query.texts)
    assert micro_f1(count(query.labels, tagger.labels(query.texts))) > 50


def test_practice_keeps_queries_out_of_the_support_and_ds408_out_of_all(course, monkeypatch):
    monkeypatch.setattr("lib.study.mixers.practice._joined", lambda _: course)
    assert "ds408" not in SHARES
    for support, query, _ in islice(practice_episodes(["course"]), 25):
        assert not set(support.texts) & set(query.texts)


def test_relations_join_parents_and_siblings():
    above, related = probes.relations(["a", "b", "c", "d"], [("a", "outside"), ("b", "outside"), ("c", "a")])
    assert np.argwhere(above).tolist() == [[2, 0]]
    assert np.argwhere(related).tolist() == [[0, 1], [0, 2], [1, 0], [2, 0]]


def test_reliability_matches_scikit_learn():
    random = np.random.RandomState(0)
    scores = random.rand(200, 5)
    gold = random.rand(200, 5) < scores
    table = tagger_tables.reliability(
        [{"params": {"bank": "x"}, "result": {"calibration": probes.calibration(gold, scores)}}]
    )
    expected = calibration_curve(gold.ravel(), scores.ravel(), n_bins=probes.BINS)
    np.testing.assert_allclose(table[["right", "score"]].T, expected, atol=1e-3)


def test_a_confusion_is_a_miss_beside_a_wrong_tag():
    query = Bank.from_tags(list("xyz"), [["a"], ["a"], ["b"]], ["a", "b"])
    assert probes.confusions(query, np.array([[0, 1], [1, 1], [0, 1]], dtype=bool)) == [["a", "b", 1]]


@pytest.mark.parametrize("probe", ["ingredients", "graph"])
def test_a_probe_measures_the_same_fast_as_the_study(probe):
    from lib.study.linking import grid

    expected = micro_f1(grid(["course"], "fast", [1], 1)[0].measure()["result"]["counts"]["support"])
    assert probes.measure(probe, "course", 1, 0)["f1"]["fast"][0] == pytest.approx(expected, abs=0.01)
