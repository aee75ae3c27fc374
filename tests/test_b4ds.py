import sys
from dataclasses import replace
from importlib.util import find_spec
from itertools import permutations

import numpy as np
import pytest
from gensim.models import KeyedVectors

from conceptlink.errors import InputError
from conceptlink.prerequisites.course import Course, folds, labels
from lib.b4ds import features
from lib.b4ds.features import SPACY_MODEL, Page, handcrafted, occurrences, title_vector, word_vectors
from lib.b4ds.model1 import design, model1
from lib.b4ds.model2 import PageReader, mention_graph, model2
from lib.study.prerequisites import rules

needs_spacy = pytest.mark.skipif(not find_spec(SPACY_MODEL), reason=f"{SPACY_MODEL} is not installed")

A = Page(
    "Angolo retto",
    "Un angolo retto è un angolo. Ha due lati.\nOgni quadrato ne ha quattro.",
    [["angolo", "angolo", "lati"], ["quadrato"]],
)
B = Page(
    "Angolo (geometria)",
    "Una parte di piano tra due lati.\nEsiste un angolo retto.",
    [["parte", "piano", "lati"], ["angolo"]],
)


@pytest.mark.parametrize(
    ("name", "forward", "backward"),
    [
        ("B in A's text", 1, 1),
        ("A in B's text", 1, 1),
        ("occurrences of B in A", 2, 1),
        ("occurrences of A in B", 1, 2),
        ("B in A's first sentence", 1, 0),
        ("A in B's first sentence", 0, 1),
        ("B in A's title", 1, 0),
        ("length of A", 14, 11),
        ("length of B", 11, 14),
        ("Jaccard of words", 5 / 17, 5 / 17),
        ("Jaccard of nouns", 2 / 5, 2 / 5),
        ("first paragraphs: difference in length", 2, -2),
        ("first paragraphs: difference in nouns", 0, 0),
        ("first paragraphs: Jaccard of nouns", 1 / 4, 1 / 4),
    ],
)
def test_each_feature_on_a_worked_example(name, forward, backward):
    assert handcrafted(A, B)[name] == pytest.approx(forward)
    assert handcrafted(B, A)[name] == pytest.approx(backward)


def test_an_empty_page_has_features():
    found = handcrafted(A, Page("Lati", "", [[]]))
    assert (found["B in A's text"], found["A in B's text"], found["B in A's first sentence"]) == (1, 0, 0)
    assert (found["first paragraphs: difference in nouns"], found["Jaccard of nouns"]) == (3, 0)


def test_titles_are_counted_as_whole_words():
    assert occurrences("Angolo", "L'angolo, angolo angolo; triangolo") == 3


@pytest.mark.parametrize(
    ("name", "options"), [("a.txt", {}), ("a.bin", {"binary": True}), ("glove.txt", {"write_header": False})]
)
def test_vectors_come_from_word2vec_and_glove_files(tmp_path, name, options):
    vectors = KeyedVectors(2)
    vectors.add_vectors(["angolo", "retto"], np.array([[1.0, 0], [3, 4]]))
    vectors.save_word2vec_format(str(tmp_path / name), **options)
    loaded = word_vectors(str(tmp_path / name))
    assert title_vector("Angolo retto ignoto", loaded).tolist() == [2, 2]
    assert title_vector("ignoto", loaded).tolist() == [0, 0]


def test_a_file_that_holds_no_vectors_is_named(tmp_path):
    (tmp_path / "notes.txt").write_text("these are notes\n")
    with pytest.raises(InputError, match=r"notes\.txt"):
        word_vectors(str(tmp_path / "notes.txt"))


def test_without_spacy_model_1_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(InputError, match=f"spacy download {SPACY_MODEL}"):
        features._italian.__wrapped__()


@needs_spacy
def test_the_input_has_614_dimensions_and_tagged_nouns():
    assert features.tagged("x", "Il gatto mangia la carne.\nRoma è bella.").nouns == [["gatto", "carne"], ["roma"]]
    course = Course((A.title, B.title), {A.title: A.text, B.title: B.text})
    x = design(course, [(A.title, B.title)], SPACY_MODEL, ["titles", "pages"])
    vocabulary = features._italian().vocab
    assert x.shape == (1, 614)
    assert x[0, :300] == pytest.approx((vocabulary["angolo"].vector + vocabulary["retto"].vector) / 2)


@pytest.fixture
def levels():
    """Basic concepts are prerequisites of advanced ones. A fifth of the pairs is held out."""
    texts = {f"{level}{i}": f"una nozione {level}" for level in ("base", "avanzata") for i in range(7)}
    rows = [(a, b, int(a[0] == "a" and b[0] == "b")) for a, b in permutations(texts, 2)]
    held = folds(rows, 5) == 0
    known, asked = ([row for row, out in zip(rows, held, strict=True) if out == side] for side in (False, True))
    return Course(tuple(texts), texts, tuple(known)), [row[:2] for row in asked], labels(asked)


def test_the_nested_search_picks_the_setting_that_learns(levels, tmp_path):
    course, pairs, gold = levels
    (tmp_path / "v.txt").write_text("".join(f"{name} {int(name[0] == 'a')} 0.5\n" for name in course.concepts))
    grid = {"learning_rate": [0.0, 0.3], "n_estimators": [10]}
    scores, notes = model1(course, pairs, "xgboost", grid, 2, str(tmp_path / "v.txt"), ["titles"])
    assert ((scores > 0.5) == gold).all()
    assert (notes["chosen"]["learning_rate"], notes["nested"]) == (0.3, [1, 1])


def test_the_gru_learns_and_repeats_with_its_seed(levels):
    course, pairs, gold = levels
    first, again, other = (model2(course, pairs, 32, 8, 0.01, 40, False, seed)[0] for seed in (0, 0, 1))
    assert ((first > 0.5) == gold).all()
    assert (first == again).all() and (first != other).any()


def test_padding_does_not_reach_a_pages_vector():
    reader = PageReader([[1, 2], [3, 1, 2, 2, 3]], 4, 3, None)
    first, second = (reader.gru(reader.embedding(page))[1][0] for page in (reader.tokens[:2, 0], reader.tokens[:, 1]))
    weight = reader.linear.weight[0]
    expected = first @ weight[:3] + second @ weight[3:] + reader.linear.bias
    assert reader([0], [1]).item() == pytest.approx(expected.item(), abs=1e-6)


def test_the_mention_graph_is_normalised():
    graph = mention_graph(Course(("a", "b", "c"), {"a": "b e c", "b": "", "c": ""}))
    assert graph.numpy() == pytest.approx(np.array([[1 / 3, 6**-0.5, 6**-0.5], [6**-0.5, 0.5, 0], [6**-0.5, 0, 0.5]]))


def test_the_rules():
    known = (("c", "b", 1), ("b", "a", 1), ("a", "d", 0), ("d", "b", 0))
    course, pairs = Course(tuple("abcd"), {}, known), [("c", "a"), ("d", "a"), ("a", "b"), ("a", "c")]
    assert list(rules.closure(course, pairs)) == [True, False, False, False]
    assert rules.popularity(course, pairs) == [True, True, False, False]
    assert rules.hub(course, pairs) == [True, True, True, False]
    course = replace(course, descriptions={"a": "e b", "c": "", "d": "A."})
    assert rules.occurrence(course, pairs) == [False, True, True, False]
