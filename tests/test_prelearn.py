import os
import re
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from conceptlink.encoder import DEFAULT_MODEL
from conceptlink.errors import InputError
from conceptlink.prerequisites.course import labels, syllabi
from conceptlink.prerequisites.weights import shipped
from lib.datasets import alcpl, prelearn
from lib.study.folders import ROOT
from lib.study.prerequisite_weights import training_courses, weights
from lib.study.prerequisites import pairs as task
from lib.study.prerequisites import tables
from lib.study.prerequisites.splits import divide, pooled, splits

needs_data = pytest.mark.skipif(not os.environ.get("CONCEPTLINK_MIRROR"), reason="needs the public data")


def unordered(rows):
    return {frozenset(row[:2]) for row in rows}


@pytest.mark.parametrize("scenario", ["folds", "holdout", "positives", "few", "seen", "unseen"])
def test_no_asked_pair_is_known_in_either_direction(scenario):
    for known, asked in divide(syllabi()["music"], scenario):
        assert known and asked and not unordered(known) & unordered(asked)
        assert labels(known).all() == (scenario in ("positives", "few"))


def test_seen_and_unseen_differ_only_in_the_concepts_known():
    course = syllabi()["music"]
    for (seen, asked), (unseen, same) in zip(divide(course, "seen"), divide(course, "unseen"), strict=True):
        names = set().union(*unordered(asked))
        assert asked == same and len(seen) == pytest.approx(len(unseen), rel=0.1)
        assert names <= set().union(*unordered(seen)) and not names & set().union(*unordered(unseen))


def test_the_tables_agree_with_scikit_learn(monkeypatch):
    random, pairs = np.random.RandomState(0), list(permutations("abcdefghij", 2))
    gold, said = random.rand(2, len(pairs)) < 0.4
    asked = [(*pair, int(label)) for pair, label in zip(pairs, gold, strict=True)]
    monkeypatch.setattr(task, "splits", lambda *_: [(syllabi()["music"], asked)])
    monkeypatch.setattr(task.rules, "closure", lambda *_: (said, {}))
    monkeypatch.setattr(task.rules, "popularity", lambda *_: (gold, {}))
    runs = [*task.grid("closure", ["in"], ["physics"]), *task.grid("popularity", ["in"], ["physics"])]
    records = [{"result": run.result()} for run in runs]

    cells = tables.by_cell(runs, records)
    for name in [*tables.METRICS, "balanced"]:
        score = getattr(metrics, f"{name.replace('balanced', 'balanced_accuracy')}_score")
        assert cells.loc[0, name] == pytest.approx(score(gold, said))
    gap, margin = tables.paired(runs, records, "popularity", "closure", "in")
    assert gap == pytest.approx((gold != said).mean())
    assert margin == pytest.approx(tables.means(cells)["margin"].iloc[0], rel=0.01)


def test_a_key_follows_the_vectors_content_and_mistakes_are_named(tmp_path):
    file, keys = tmp_path / "vectors.txt", set()
    for content in ("a 1\n", "a 2\n"):
        file.write_text(content)
        task._checksum.cache_clear()
        keys.add(task.grid("model1", ["in"], ["physics"], vectors=str(file))[0].key)
    assert len(keys) == 2
    with pytest.raises(InputError, match="absent"):
        task.PairRun("model1", "in", "physics", {"vectors": "absent"}).identity()
    with pytest.raises(InputError, match="'phisics'"):
        task.grid("model1", ["in"], ["phisics"])
    with pytest.raises(InputError, match="'hiden'"):
        task.grid("model2", ["in"], ["physics"], hiden=4)


@needs_data
def test_the_official_sizes():
    courses = [prelearn.load_domain(domain) for domain in prelearn.DOMAINS]
    assert [len(course.concepts) for course in courses] == [76, 74, 130, 177]
    assert [labels(course.known).sum() for course in courses] == [109, 332, 315, 408]
    assert [len(prelearn.gold_pairs(domain)) for domain in prelearn.DOMAINS] == [99, 200, 200, 200]
    assert [title for title, text in prelearn.pages().items() if not text] == ["Edge"]
    assert labels(alcpl.load_domain("geometry").known).sum() == 524


@needs_data
@pytest.mark.parametrize("domain", prelearn.DOMAINS)
def test_no_test_pair_reaches_the_weights_or_cross_domain_training(domain):
    test = prelearn.gold_pairs(domain)
    assert not any(unordered(test) & unordered(course.known) for course in [*training_courses(), pooled(domain)])
    assert prelearn.load_domain(domain).concepts not in [course.concepts for course in training_courses(domain)]
    assert splits("cross", domain)[0][0].known == ()
    assert np.abs(np.diff(labels(test))).sum() > 10  # the file's order by label is gone


@needs_data
def test_the_shipped_priors_are_what_the_training_files_give():
    for kind, prior in weights(DEFAULT_MODEL, network=False).priors.items():
        assert prior.coefficients == pytest.approx(shipped().priors[kind].coefficients, abs=0.005)


def test_the_manual_quotes_the_tables():
    manual, folder = (ROOT / "docs" / "methods.md").read_text(encoding="utf-8"), ROOT / "results" / "tables"
    gold = pd.read_csv(folder / "prelearn.csv").groupby(["method", "scenario"])["accuracy"].mean()
    for method, row in [("conceptlink", "conceptlink"), ("model1", "Model 1, as"), ("model2", "Model 2, as")]:
        quoted = re.search(rf"\| [^|]*{row}[^|]*\| ([.\d]+)[^|]*\| ([.\d]+)", manual).groups()
        assert list(map(float, quoted)) == pytest.approx([gold[method, "in"], gold[method, "cross"]], abs=0.00051)
    uses = pd.read_csv(folder / "prelearn_uses.csv").merge(pd.read_csv(folder / "prelearn_map.csv"))
    columns = ["method", "mean", "precision at the cut-off", "recall at the cut-off"]
    for row in uses[~uses["method"].str.contains("only the positives")][columns].to_numpy():
        assert "| {} | {:.3f} | {:.3f} | {:.3f} |".format(*row) in manual
