import subprocess
import sys
from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import balanced_accuracy_score

from conceptlink.errors import InputError
from conceptlink.prerequisites import MOST_CONCEPTS, PrerequisiteModel, learning_order
from conceptlink.prerequisites.course import Course, folds, labels, syllabi, without
from conceptlink.prerequisites.evidence import Evidence
from conceptlink.prerequisites.graph import concept_map, cutoff
from conceptlink.prerequisites.mentions import bare, first_mentions, stems
from conceptlink.prerequisites.picture import draw_map
from conceptlink.prerequisites.weights import Weights, shipped
from lib.datasets import load_bank


@pytest.fixture(scope="module")
def course():
    """The bundled course, which the shipped weights were not fitted to."""
    bank = load_bank("course")
    return Course.from_edges(bank.concepts, bank.descriptions, bank.edges)


@pytest.fixture(scope="module")
def fitted(course):
    return PrerequisiteModel().fit(course.concepts, course.descriptions, course.known[::40])


def accuracy(model, rows):
    return balanced_accuracy_score(labels(rows), model.scores([row[:2] for row in rows])["score"] > 0.5)


@pytest.mark.parametrize(("step", "least"), [(1, 0.72), (2, 0.7), (None, 0.68)])
def test_it_works_with_all_some_or_no_descriptions(course, step, least):
    descriptions = dict(list(course.descriptions.items())[::step]) if step else None
    model = PrerequisiteModel().fit(course.concepts, descriptions)
    assert accuracy(model, course.known) > least
    graph = model.concept_map()
    assert 0.8 * len(graph) < graph.number_of_edges() <= 2 * len(graph)
    assert np.mean([(concept, before, 1) in course.known for before, concept in graph.edges]) > 0.45


def test_positive_pairs_alone_improve_the_others(course):
    known = [row for row in course.known if row[2]][::7]
    asked = without(course.known, known)
    before, after = (PrerequisiteModel().fit(course.concepts, course.descriptions, rows) for rows in (None, known))
    assert accuracy(after, asked) > accuracy(before, asked) + 0.05


@pytest.mark.parametrize(
    "descriptions",
    [
        {
            "细胞": "生物体的基本单位。",
            "细胞分裂": "一个细胞变成两个。",
            "细胞分裂抑制剂": "阻止细胞分裂的药物。",
            "病毒": "",
        },
        {
            "cellula": "L'unità della vita.",
            "tessuto": "Un insieme di cellule.",
            "innesto di tessuti": "Una tecnica chirurgica.",
            "virus": "",
        },
    ],
)
def test_it_orders_chinese_and_italian(descriptions):
    order = learning_order(PrerequisiteModel().fit(descriptions, descriptions).concept_map())
    assert [name for name in order if descriptions[name]] == list(descriptions)[:3]


def test_a_score_does_not_depend_on_what_else_is_asked(course, fitted):
    every = fitted.scores().set_index(["concept", "prerequisite"])["score"]
    assert list(every.index) == list(permutations(course.concepts, 2))
    for size in (0, 1, 7, len(every)):
        pairs = list(every.sample(size, random_state=size).index)
        assert fitted.scores(pairs).to_numpy().tolist() == [[*pair, every[pair]] for pair in pairs]


def test_a_score_does_not_depend_on_the_order_of_the_input(course, fitted):
    other = PrerequisiteModel().fit(course.concepts[::-1], course.descriptions, course.known[::40][::-1] * 2)
    assert other.scores(course.known)["score"].to_numpy() == pytest.approx(
        fitted.scores(course.known)["score"], abs=1e-4
    )


def test_known_pairs_overrule_the_texts():
    known = pd.DataFrame([("tree", "binary tree", 1), ("data", "tree", 1), ("heap", "data", 0)])
    model = PrerequisiteModel().fit(["data", "tree", "binary tree", "heap"], {"heap": float("nan")}, known)
    pairs = [
        ("tree", "binary tree"),
        ("data", "binary tree"),
        ("binary tree", "data"),
        ("heap", "data"),
        ("heap", "heap"),
    ]
    assert model.scores(pairs)["score"].tolist() == [1, 1, 0, 0, 0]
    assert model.concept_map().edges["binary tree", "tree"] == {"score": 1, "source": "given"}


@pytest.mark.parametrize("concepts", [["tree"], ["?", "!"], ["NA", "null", "007"], ["Tree", "tree"]])
def test_tiny_and_odd_courses(concepts):
    for known in (None, [(concepts[0], concepts[-1], 0)]):
        model = PrerequisiteModel().fit(concepts, known=known)
        assert model.scores()["score"].between(0, 1).all()
        assert sorted(learning_order(model.concept_map())) == sorted(concepts)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"concepts": []}, "one or more"),
        ({"concepts": "stack"}, "a list"),
        ({"concepts": ["a", " "]}, "concept 2"),
        ({"concepts": ["a", "a"]}, "'a' is listed twice"),
        ({"concepts": map(str, range(MOST_CONCEPTS + 1))}, "limit"),
        ({"descriptions": ["x", "y", "z"]}, "mapping"),
        ({"descriptions": {"stak": "x"}}, "is it 'stack'"),
        ({"known": [("list", "stak", 1)]}, "is it 'stack'"),
        ({"known": ("list", "stack")}, "not a pair"),
        ({"known": [("list", "stack", "0")]}, "number 1 or 0"),
        ({"known": [("list", "stack", 1), ("list", "stack", 0)]}, "both"),
        ({"known": [("list", "list")]}, "'list' → 'list'"),
        (
            {"known": [("list", "stack"), ("stack", "heap"), ("heap", "list")]},
            "cycle(?=.*'list')(?=.*'stack')(?=.*'heap')",
        ),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        PrerequisiteModel().fit(**{"concepts": ["list", "stack", "heap"], **arguments})


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.integers(2, 12), st.floats(0, 0.4), st.integers(0, 10**6))
def test_the_map_is_acyclic_reduced_and_true_to_known_pairs(size, density, seed):
    random, names = np.random.RandomState(seed), tuple(map(str, range(size)))
    yes = [(a, b) for a, b in combinations(random.permutation(names).tolist(), 2) if random.rand() < density]
    truth = nx.DiGraph([(b, a) for a, b in yes])
    implied = nx.transitive_closure(truth)
    no = [(a, b) for a, b in permutations(names, 2) if random.rand() < density and not implied.has_edge(b, a)]
    evidence = Evidence(Course(names, {}), [(*pair, 1) for pair in yes] + [(*pair, 0) for pair in no])
    scores = random.rand(size, size)
    graph = concept_map(names, scores, random.rand(size, size), evidence)

    assert set(nx.transitive_reduction(graph).edges) == set(graph.edges)
    assert {(b, a) for b, a, s in graph.edges(data="source") if s == "given"} == set(
        nx.transitive_reduction(truth).edges
    )
    assert not any(nx.has_path(graph, b, a) for a, b in no)
    assert all(edge["score"] > cutoff(scores) for *_, edge in graph.edges(data=True) if edge["source"] == "predicted")
    order = learning_order(graph)
    assert all(order.index(b) < order.index(a) for b, a in graph.edges)


def test_the_cutoff_follows_the_base_rate_between_its_bounds():
    spread = np.random.RandomState(0).rand(40, 40)
    assert cutoff(spread * 0.4) == 0.5
    assert cutoff(spread * 0.8) == pytest.approx(0.64, abs=0.02)
    assert cutoff(0.9 + spread / 10) == 0.8


def test_mentions():
    names = [stems(bare(name)) for name in ("Rete (informatica)", "binary class", "二叉树", "C", "f(x)")]
    texts = ["C++ e Binary classes", "due reti, una rete", "f of x: binary tree, C", "完全二叉树 f(x)", "f(x)"]
    first = first_mentions(names, [stems(text) for text in texts])
    assert {(*place,): first[(*place,)] for place in np.argwhere(np.isfinite(first))} == {
        (0, 1): 2,
        (1, 0): 1,
        (2, 3): 5,
        (3, 2): 2,
        (3, 4): 5,
    }


def test_a_pair_and_its_reverse_share_a_fold(course):
    fold = dict(zip((row[:2] for row in course.known), folds(course.known, 5), strict=True))
    assert all(fold[a, b] == fold[b, a] for a, b in fold)
    assert np.ptp(np.bincount(list(fold.values()), labels(course.known))) <= 1


def test_the_syllabi_are_acyclic_and_complete():
    for syllabus in syllabi().values():
        graph = nx.DiGraph([row[:2] for row in syllabus.known if row[2]])
        assert nx.is_directed_acyclic_graph(graph) and set(graph) == set(syllabus.concepts)


def test_weights_round_trip_and_carry_a_version(tmp_path):
    path = tmp_path / "weights.json"
    shipped().save(path)
    assert Weights.load(path) == shipped()
    path.write_text('{"format": 99}')
    with pytest.raises(InputError, match="format 99"):
        Weights.load(path)


def test_importing_is_light():
    heavy = {"torch", "spacy", "gensim", "xgboost", "lib"}
    code = f"import sys, conceptlink.prerequisites; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_the_picture_shows_every_name_as_text_without_overlap(fitted):
    graph = fitted.concept_map()
    graph.add_nodes_from([r"$\oops{$", "alone", "a very long name " * 9])
    figure = draw_map(graph)
    figure.draw_without_rendering()
    texts = figure.axes[0].texts
    assert [text.get_text().replace("\n", "").replace(" ", "") for text in texts[:-1]] == [
        name.replace(" ", "") for name in graph
    ][:-1]
    boxes = dict(zip(graph, (text.get_window_extent() for text in texts), strict=True))
    assert not any(first.overlaps(second) for first, second in combinations(boxes.values(), 2))
    assert all(boxes[before].x1 < boxes[concept].x0 for before, concept in graph.edges)
    assert all(figure.bbox.contains(*corner) for box in boxes.values() for corner in box.corners())


@pytest.mark.parametrize(
    "graph", [nx.DiGraph(), nx.path_graph(200, nx.DiGraph), nx.DiGraph((0, i) for i in range(1, 600))]
)
def test_the_picture_stays_of_a_size_that_can_be_saved(graph):
    figure = draw_map(graph)
    assert len(figure.axes[0].texts) == len(graph) and max(figure.get_size_inches()) < 152
