"""The task of finding prerequisites: one method on one domain, in one of the scenarios of `splits`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from conceptlink import encoder
from conceptlink.errors import InputError
from conceptlink.prerequisites import model as our_model
from conceptlink.prerequisites.course import Course, Pair, labels, syllabi
from conceptlink.prerequisites.training import view
from lib.b4ds import Answer, rules
from lib.b4ds.features import SPACY_MODEL
from lib.b4ds.model1 import model1
from lib.datasets import alcpl, download, prelearn
from lib.study.prerequisite_weights import weights
from lib.study.prerequisites.splits import pooled, splits
from lib.study.run import Result, Run, digest

_MODEL1 = {"vectors": SPACY_MODEL, "inputs": ["titles", "pages"], "outer_folds": 3}
_MODEL2 = {"encoding": 32, "hidden": 8, "learning_rate": 0.01, "steps": 80, "seed": 0}
_TREES: dict[str, list[float]] = {"max_depth": [3, 6], "learning_rate": [0.3, 0.1], "n_estimators": [100]}
DEFAULTS: dict[str, dict[str, Any]] = {
    "conceptlink": {"model": encoder.DEFAULT_MODEL, "texts": "pages", "drop": []},
    "model1": {**_MODEL1, "classifier": "xgboost", "grid": _TREES},
    "model1_mlp": {**_MODEL1, "classifier": "mlp", "grid": {"alpha": [0.01, 1]}, "outer_folds": 0},
    "model2": {**_MODEL2, "gcn": False},
    "model2_gcn": {**_MODEL2, "gcn": True},
    "occurrence": {},
    "closure": {},
    "popularity": {},
}
NO_SEARCH = {"outer_folds": 0, "grid": {name: values[:1] for name, values in _TREES.items()}}
"""Model 1 at the first point of its grid."""


@dataclass(frozen=True)
class PairRun(Run):
    """`settings` replace the method's `DEFAULTS`."""

    task = "prerequisites"
    tolerance = 0.06  # six of the smallest test's 99 pairs: trees and GRUs amplify a difference in rounding

    method: str
    scenario: str
    domain: str
    settings: dict[str, Any]

    @property
    def all_settings(self) -> dict[str, Any]:
        return DEFAULTS[self.method] | self.settings

    def identity(self) -> dict[str, Any]:
        settings = self.all_settings
        if settings.get("vectors", SPACY_MODEL) != SPACY_MODEL:
            settings["vectors"] = _checksum(settings["vectors"])
        sources = [prelearn.SOURCE, alcpl.SOURCE] if self.scenario == "alcpl" else [prelearn.SOURCE]
        return self.params | {
            "data": [download.checksum(source) for source in sources],
            "versions": [self.version, *(our_versions() if self.method == "conceptlink" else [])],
            "settings": settings,
        }

    def models(self) -> list[str]:
        return [self.all_settings["model"]] if self.method == "conceptlink" else []

    def rough_seconds(self) -> float:
        return 20 if self.all_settings.get("outer_folds") else 8 if self.method.startswith("model2") else 1

    def result(self) -> Result:
        gold, decisions, notes = [], [], []
        for course, asked in splits(self.scenario, self.domain):
            pairs = [row[:2] for row in asked]
            gold.append(labels(asked) == 1)
            if self.method == "conceptlink":
                left_out = None if self.scenario == "in" else self.domain
                decided, noted = _ours(course, pairs, left_out, **self.all_settings)
            else:
                taught = course if course.known else pooled(self.domain)
                scores, noted = _theirs(self.method, taught, pairs, self.all_settings)
                decided = {"even": np.asarray(scores) > 0.5}
            decisions.append(decided)
            notes.append(noted)
        truth = np.concatenate(gold)
        answers = {rule: np.concatenate([decided[rule] for decided in decisions]) for rule in decisions[0]}
        right = "".join(map(str, 1 * (answers["even"] == truth)))
        return {
            # True negatives, false positives, false negatives and true positives.
            "counts": {rule: np.bincount(2 * truth + said, minlength=4).tolist() for rule, said in answers.items()},
            # For paired comparisons. It says which answers were right, and not what they were.
            "right": right if self.scenario in ("in", "cross") else None,
            "notes": notes,
        }

    def headline(self, result: Result) -> dict[str, float]:
        tn, fp, fn, tp = result["counts"]["even"]
        return {"accuracy": (tn + tp) / (tn + fp + fn + tp)}


def grid(
    method: str, scenarios: Sequence[str], domains: Sequence[str], label: str | None = None, **settings: Any
) -> list[PairRun]:
    """A method's runs in each scenario and domain. `settings` replace its `DEFAULTS`."""
    if method not in DEFAULTS:
        raise InputError(f"there is no method {method!r}: choose from {', '.join(DEFAULTS)}")
    if unknown := settings.keys() - DEFAULTS[method].keys():
        raise InputError(f"{method} has no setting {min(unknown)!r}")
    if unknown := set(domains) - {*prelearn.DOMAINS, *syllabi()}:
        raise InputError(f"there is no domain {min(unknown)!r}: choose from {', '.join(prelearn.DOMAINS)}")
    return [
        PairRun(method, scenario, domain, settings, label=label or method)
        for scenario in scenarios
        for domain in domains
    ]


@cache
def our_versions() -> list[Any]:
    """All that decides what our model reads and learns, besides its settings and the public data."""
    written = [[course.concepts, course.texts, course.known] for course in syllabi().values()]
    return [our_model.VERSION, encoder.VERSION, digest(written)]


def _ours(
    course: Course, pairs: Sequence[Pair], left_out: str | None, model: str, texts: str, drop: Sequence[str]
) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """Each pair's answer at even odds, at the map's cut-off, and by whether the map draws it as an arrow."""
    fitted = our_model.PrerequisiteModel(model, weights(model, left_out, bool(course.known), tuple(drop)))
    fitted.fit(course.concepts, view(course, texts).descriptions, course.known)
    scores, graph, cutoff = fitted.scores(pairs)["score"].to_numpy(), fitted.concept_map(), fitted.cutoff()
    arrows = np.array([graph.has_edge(before, concept) for concept, before in pairs], dtype=bool)
    return {"even": scores > 0.5, "cutoff": scores > cutoff, "arrow": arrows}, {"cutoff": round(cutoff, 3)}


def _theirs(method: str, course: Course, pairs: Sequence[Pair], settings: dict[str, Any]) -> Answer:
    if method.startswith("model1"):
        return model1(course, pairs, **settings)
    if method.startswith("model2"):
        from lib.b4ds.model2 import model2

        return model2(course, pairs, **settings)
    return getattr(rules, method)(course, pairs)


@cache
def _checksum(vectors: str) -> list[str]:
    if not Path(vectors).is_file():
        raise InputError(f"the word vectors {vectors!r} are neither a file nor {SPACY_MODEL!r}")
    return list(download.local(Path(vectors)).values())
