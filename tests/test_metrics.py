import numpy as np
import pytest
from sklearn.metrics import f1_score, multilabel_confusion_matrix

from lib.metrics import best_thresholds, count, macro_f1, micro_f1


@pytest.mark.parametrize("density", [0, 0.02, 0.3, 1])
@pytest.mark.parametrize("seed", range(3))
def test_against_scikit_learn(seed, density):
    random = np.random.default_rng(seed)
    gold, predicted = random.random((30, 7)) < density, random.random((30, 7)) < 0.1 * seed
    counts = count(gold, predicted).tolist()
    confusion = multilabel_confusion_matrix(gold, predicted)
    assert counts == [confusion[:, i, j].tolist() for i, j in [(1, 1), (0, 1), (1, 0)]]
    assert micro_f1(counts) == pytest.approx(100 * f1_score(gold, predicted, average="micro", zero_division=0))
    assert macro_f1(counts) == pytest.approx(100 * f1_score(gold, predicted, average="macro", zero_division=0))


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize("digits", [0, 1, 6])  # few digits make ties
def test_the_best_threshold_against_brute_force(digits, dtype):
    random = np.random.default_rng(digits)
    for density in (0, 0.1, 0.5, 1):
        gold = random.random((12, 5)) < density
        scores = (0.7 * random.random(gold.shape) + 0.3 * gold).round(digits).astype(dtype)
        best = max(micro_f1(count(gold, scores > t)) for t in [-1, *scores.ravel()])
        for threshold in best_thresholds(gold, scores):
            assert micro_f1(count(gold, scores > threshold)) == pytest.approx(best)


def test_the_range_of_tied_thresholds_lies_between_the_two_kinds():
    gold, scores = np.array([[True, False], [False, True]]), np.array([[0.9, 0.3], [0.1, 0.7]])
    assert best_thresholds(gold, scores) == pytest.approx((0.3, 0.7))
