"""The task of linking exercises to concepts: one method on one episode of one bank."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from conceptlink.linking.linker import near_top
from lib import datasets
from lib.baselines import linker
from lib.episodes import Episode, sample_episode
from lib.metrics import best_threshold, count, macro_f1, micro_f1
from lib.study.run import Run

VERSION = 1
TOLERANCE = 3.0
FINE_GRID = [round(0.02 * step, 2) for step in range(1, 50)]
RATIOS = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 1.0]
COARSE_GRID = [0.1, 0.3, 0.5, 0.7, 0.9]


def grid(
    banks: Sequence[str],
    method: str,
    shots: Sequence[int],
    episodes: int,
    label: str | None = None,
    queries: int | None = None,
    ways: int | None = None,
    **settings: Any,
) -> list[Run]:
    """A method's runs on each bank, number of shots and episode.

    A setting may be a mapping from the bank's language to its value. `queries` scores a random sample of that many
    query exercises, and `ways` narrows the bank to that many random concepts; both are the same for every method.
    """
    runs = []
    for bank in banks:
        language = datasets.language(bank)
        chosen = {name: value[language] if isinstance(value, Mapping) else value for name, value in settings.items()}
        for k in shots:
            for episode in range(episodes):
                params = {"bank": bank, "method": method, "shots": k, "episode": episode}
                params |= {"queries": queries, "ways": ways, "settings": chosen}
                runs.append(Run("linking", params, label or method))
    return runs


def identity(bank: str, method: str, episode: int, settings: dict[str, Any], **rest: Any) -> dict[str, Any]:
    model = linker(method, seed=episode, **settings)
    return {
        "bank": bank,
        "data": datasets.fingerprint(bank),
        "method": method,
        "versions": [VERSION, model.version],
        "episode": episode,
        "settings": model.settings(),
        **rest,
    }


def models(method: str, settings: dict[str, Any], **_: Any) -> list[str]:
    return linker(method, **settings).models()


def rough_seconds(bank: str, method: str, shots: int, settings: dict[str, Any], **_: Any) -> float:
    size = 4 if bank.startswith(("gate", "tal")) else 1
    return size * (10 + 15 * shots if linker(method, **settings).fine_tuned else 1)


def episode_of(bank: str, shots: int, episode: int, queries: int | None = None, ways: int | None = None) -> Episode:
    """The support and query sets of a run."""
    whole = datasets.load_bank(bank)
    if ways:
        whole = whole.about([whole.concepts[j] for j in _sample(len(whole.concepts), ways, episode)])
    support, query = sample_episode(whole, shots, seed=episode)
    return Episode(support, query.take(_sample(len(query), queries, episode)) if queries else query)


def _sample(items: int, size: int, seed: int) -> np.ndarray:
    return np.sort(np.random.RandomState(seed).permutation(items)[:size])


def measure(
    bank: str, method: str, shots: int, episode: int, queries: int | None, ways: int | None, settings: dict[str, Any]
) -> dict[str, Any]:
    support, query = episode_of(bank, shots, episode, queries, ways)
    start = time.perf_counter()
    model = linker(method, seed=episode, **settings).fit(support, query.texts)
    fitted = time.perf_counter()
    scores = model.scores(query.texts).to_numpy()
    decisions = {"support": model.decide(scores)}
    scored = time.perf_counter()

    thresholds = {"oracle": best_threshold(query.labels, scores)}
    if shots in model.paper_thresholds:
        thresholds["paper"] = model.paper_thresholds[shots]
    decisions |= {rule: scores > threshold for rule, threshold in thresholds.items()}
    sweep = FINE_GRID if model.paper_thresholds else COARSE_GRID
    return {
        "support": len(support),
        "query": len(query),
        "thresholds": thresholds,
        "counts": {rule: count(query.labels, chosen).tolist() for rule, chosen in decisions.items()},
        "sweep": {str(t): count(query.labels, scores > t).tolist() for t in sweep},
        "ratios": {str(r): count(query.labels, near_top(scores, r)).tolist() for r in RATIOS if model.fine_tuned},
        "losses": [round(loss, 4) for loss in model.losses],
        "precision": getattr(model, "precision", None),
        "fit_seconds": round(fitted - start, 2),
        "score_seconds": round(scored - fitted, 2),
        "scores": scores if model.fine_tuned else None,
    }


def headline(result: dict[str, Any]) -> dict[str, float]:
    return {
        f"{rule} {f1.__name__}": f1(counts) for rule, counts in result["counts"].items() for f1 in (micro_f1, macro_f1)
    }
