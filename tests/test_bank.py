import numpy as np
import pytest

from conceptlink.bank import Bank
from conceptlink.errors import InputError

BANK = Bank.from_tags(
    ["push", "both", "none", "root"],
    [["stack"], ["stack", "queue"], [], ["tree"]],
    descriptions={"stack": "last in, first out", "tree": "a hierarchy"},
    edges=[("queue", "stack"), ("tree", "stack")],
)


def test_tags_become_labels_and_back():
    assert BANK.concepts == ("queue", "stack", "tree")
    assert BANK.labels.tolist() == [[0, 1, 0], [1, 1, 0], [0, 0, 0], [0, 0, 1]]
    assert BANK.tags == [["stack"], ["queue", "stack"], [], ["tree"]]


def test_given_concepts_keep_their_order_even_if_unused():
    assert Bank.from_tags(["push"], [["stack"]], ["tree", "stack"]).labels.tolist() == [[0, 1]]


def test_take_keeps_every_concept():
    assert BANK.take([3, 0]).texts == ("root", "push")
    assert BANK.take([3, 0]).tags == [["tree"], ["stack"]]
    assert BANK.take([]).labels.shape == (0, 3)


def test_about_narrows_everything():
    bank = BANK.about(["stack", "queue"])
    assert bank.texts == ("push", "both")
    assert bank.tags == [["stack"], ["stack", "queue"]]
    assert list(bank.descriptions) == ["stack"] and bank.edges == (("queue", "stack"),)


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: Bank.from_tags(["a"], ["stack"]), "not a string"),
        (lambda: Bank.from_tags(["a"], [["heap"]], ["stack"]), "exercise 1 is tagged 'heap'"),
        (lambda: Bank.from_tags(["a"], [["stack"]], ["stack", "stack"]), "'stack' is listed twice"),
        (lambda: Bank(("a", "b"), ("stack",), np.ones((1, 1), dtype=bool)), "do not fit"),
        (lambda: BANK.about(["heap"]), "'heap' is not among"),
    ],
)
def test_bad_input_names_its_cause(build, cause):
    with pytest.raises(InputError, match=cause):
        build()
