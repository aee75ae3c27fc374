import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conceptlink.bank import Bank
from conceptlink.errors import InputError
from lib.datasets import load_bank
from lib.episodes import minimum_including, sample_episode


@st.composite
def cases(draw):
    """A bank of any density, a number of shots that it can supply, and a seed."""
    shots, seed = draw(st.integers(0, 5)), draw(st.integers(0, 2**32 - 1))
    random = np.random.default_rng(seed)
    labels = random.random((draw(st.integers(5, 40)), draw(st.integers(1, 8)))) < draw(st.floats(0, 1))
    for column in labels.T:
        column[random.permutation(len(column))[:shots]] = True
    return Bank(tuple(map(str, range(len(labels)))), tuple("abcdefgh"[: labels.shape[1]]), labels), shots, seed


@settings(derandomize=True, deadline=None, max_examples=200)
@given(cases())
def test_both_of_the_papers_conditions(case):
    bank, shots, _ = case
    tags = sample_episode(*case).support.tags

    def covers(rows):
        return all(sum(concept in row for row in rows) >= shots for concept in bank.concepts)

    assert covers(tags)
    assert not any(covers(tags[:i] + tags[i + 1 :]) for i in range(len(tags)))


@settings(derandomize=True, deadline=None, max_examples=50)
@given(cases())
def test_the_query_set_is_the_rest(case):
    bank = case[0]
    support, query = sample_episode(*case)
    assert sorted(support.texts + query.texts) == sorted(bank.texts)
    assert support.tags + query.tags == [bank.tags[int(text)] for text in support.texts + query.texts]


def test_the_seed_decides_the_episode():
    course = load_bank("course")
    assert len({tuple(minimum_including(course, 1, seed)) for seed in [*range(10), *range(10)]}) == 10


def test_stored_runs_keep_their_episodes():
    assert minimum_including(load_bank("course"), 1, seed=0)[:8].tolist() == [21, 39, 40, 50, 52, 72, 85, 96]


def test_a_concept_with_too_few_exercises_is_named():
    bank = Bank.from_tags(["a", "b"], [["stack"], ["stack", "heap"]])
    with pytest.raises(InputError, match=r"2 shots .* 'heap' has 1"):
        sample_episode(bank, 2, seed=0)
    with pytest.raises(InputError, match="0 or more"):
        sample_episode(bank, -1, seed=0)
