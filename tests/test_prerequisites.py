import json
import subprocess
import sys
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score

from conceptlink.errors import InputError
from conceptlink.prerequisites import MOST_CONCEPTS, PrerequisiteModel, learning_order
from conceptlink.prerequisites.course import Course, folds, labels, syllabi, without
from conceptlink.prerequisites.mentions import bare, first_mentions, stems
from conceptlink.prerequisites.model import cutoff
from conceptlink.prerequisites.weights import MapWeights, Weights, shipped, shipped_map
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
    assert model.concept_map().edges["binary tree", "tree"] == {"score": 1, "origin": "given"}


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
        ({"concepts": pd.DataFrame({"concept": ["a", "b"]})}, "not as a frame"),
        ({"descriptions": pd.DataFrame({"list": ["x"]})}, "mapping"),
        ({"order": {"list": "10", "stack": "9"}}, "order of 'list'"),
        ({"order": ["list", "stack"]}, "mapping"),
        ({"units": {"stak": "x"}}, "is it 'stack'"),
        ({"bank": ["an exercise"]}, "Bank"),
        ({"known": pd.DataFrame({"before": ["list"], "after": ["stack"]})}, "'concept' and one 'prerequisite'"),
        ({"known": pd.DataFrame({"concept": ["list"], "prerequisite": ["stack"], "holds": [0]})}, "'holds'"),
        ({"known": [{"concept": "list", "prerequisite": "stack"}]}, "not a pair"),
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


def test_a_frame_is_read_by_name(course):
    frame = pd.DataFrame({"Prerequisite": ["stack", "tree"], "label": [1, 0], "concept": ["queue", "graph"]})
    model = PrerequisiteModel().fit(course.concepts, known=frame)
    assert model.concept_map().edges["stack", "queue"]["origin"] == "given"
    assert model.scores(frame).to_numpy().tolist() == [["queue", "stack", 1], ["graph", "tree", 0]]


def test_the_order_moves_the_scores_of_pairs(course):
    order = {concept: (step // 10, step % 10) for step, concept in enumerate(course.concepts)}
    before, after = (PrerequisiteModel().fit(course.concepts, order=given) for given in (None, order))
    assert accuracy(after, course.known) > accuracy(before, course.known) + 0.05


@pytest.fixture(scope="module")
def teams():
    """Names that say nothing, in teams whose leaders come before their members. A fifth of the pairs is asked."""
    names = [f"item {number}" for number in np.random.RandomState(0).permutation(48)]
    rows = [(names[a], names[b], int(a % 4 == b % 4 and b < 16 <= a)) for a, b in permutations(range(48), 2)]
    held = folds(rows, 5) == 0
    return names, *([row for row, out in zip(rows, held, strict=True) if out == side] for side in (False, True))


@pytest.mark.parametrize("only_positives", [False, True])
def test_trees_learn_a_courses_own_pattern_whatever_the_order_of_the_input(teams, only_positives):
    names, known, asked = teams
    known = [row for row in known if row[2] or not only_positives]
    model, again = PrerequisiteModel().fit(names, known=known), PrerequisiteModel().fit(names[::-1], known=known[::-1])
    network = PrerequisiteModel(weights=replace(shipped(), refit=False)).fit(names, known=known)
    assert accuracy(model, asked) > 0.95 and accuracy(model, asked) >= accuracy(network, asked)
    assert (model.scores(asked)["score"] != network.scores(asked)["score"]).any()
    assert again.scores(asked)["score"].to_numpy() == pytest.approx(model.scores(asked)["score"], abs=0.1)
    assert model.scores(known)["score"].tolist() == labels(known).tolist()


def test_chains_that_the_known_pairs_contradict_are_only_evidence():
    names = [f"item {number}" for number in range(45)]
    rows = [(names[a], names[b], int(a // 9 == b // 9 + 1)) for a, b in permutations(range(45), 2)]
    asked = [row for row in rows if row[0] == "item 44" and not row[2]]
    model = PrerequisiteModel().fit(names, known=[row for row in rows if row not in asked])
    assert (model.scores(asked)["score"] < 0.5).all()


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


@pytest.mark.parametrize(("weights", "other"), [(shipped, MapWeights), (shipped_map, Weights)])
def test_weights_round_trip_and_carry_a_version_and_a_licence(tmp_path, weights, other):
    path, kind = tmp_path / "weights.json", type(weights())
    weights().save(path)
    assert kind.load(path) == weights() and weights().licence.startswith("CC BY")
    with pytest.raises(InputError, match=f"cannot be read as {other.__name__}"):
        other.load(path)
    path.write_text('{"format": 99}')
    with pytest.raises(InputError, match="format 99"):
        kind.load(path)


def test_weights_of_format_1_score_as_they_did(tmp_path):
    folder, music = Path(__file__).parent / "stored" / "weights_format1", syllabi()["music"]
    then = json.loads((folder / "scores.json").read_bytes())
    Weights.load(folder / "weights.json").save(tmp_path / "again.json")
    for path in (folder / "weights.json", tmp_path / "again.json"):
        model = PrerequisiteModel(weights=Weights.load(path))
        assert not model.weights.refit
        for step, scores in then["scores"].items():
            model.fit(music.concepts, music.descriptions, music.known[:: int(step)] if int(step) else None)
            assert model.scores(then["pairs"])["score"].tolist() == pytest.approx(scores, abs=0.02)
    pages = {"sound": "A vibration that we hear. " * 30, "pitch": "How high a sound is. " * 30}
    assert model.fit(pages, pages).scores([("pitch", "sound")])["score"].item() > 0.5


def test_weights_are_read_by_name_and_an_unknown_name_is_an_error(course, fitted):
    def scores(**parts):
        model = PrerequisiteModel(weights=replace(shipped(), **parts))
        return model.fit(course.concepts, course.descriptions, course.known[::40]).scores()["score"].to_numpy()

    network, prior = shipped().network, shipped().priors["brief"]
    backwards = replace(network, hidden=dict(reversed(network.hidden.items())))
    assert scores(network=backwards) == pytest.approx(fitted.scores()["score"], abs=1e-4)
    with pytest.raises(InputError, match="'texts: rhyme'"):
        scores(network=replace(network, hidden=network.hidden | {"texts: rhyme": network.hidden_bias}))
    with pytest.raises(InputError, match="'names: rhyme'"):
        scores(priors={"brief": replace(prior, coefficients={"names: rhyme": 1.0})})


def test_importing_is_light():
    heavy = {"torch", "spacy", "gensim", "xgboost", "lib"}
    code = f"import sys, conceptlink.prerequisites; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
