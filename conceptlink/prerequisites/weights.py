"""The pretrained weights, and how they turn features into log-odds."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from conceptlink.errors import InputError
from conceptlink.files import write_atomically
from conceptlink.prerequisites.course import Matrix
from conceptlink.prerequisites.reading import standardised

FORMAT = 1
SHIPPED = Path(__file__).with_name("weights.json")
LICENCE = "Fitted to PRELEARN's training pairs (CC BY-NC-SA 4.0) and to conceptlink's model-written syllabi (MIT)."


@dataclass(frozen=True)
class Prior:
    """Log-odds from the texts alone: a weighted sum of `Reading.features`, standardised within the course."""

    coefficients: dict[str, float]
    slope: float = 1.0
    intercept: float = 0.0

    def __call__(self, features: Iterable[tuple[str, Matrix]]) -> Matrix:
        total = sum(self.coefficients.get(name, 0.0) * matrix for name, matrix in features)
        return self.slope * standardised(np.asarray(total)) + self.intercept


@dataclass(frozen=True)
class Network:
    """Log-odds given known pairs: one hidden layer of rectified units over `Evidence.features`."""

    hidden: list[list[float]]
    hidden_bias: list[float]
    output: list[float]
    output_bias: float

    def __call__(self, features: Iterable[Matrix]) -> Matrix:
        matrices = np.broadcast_arrays(*(np.asarray(matrix, dtype=np.float32) for matrix in features))
        hidden, bias, output = np.array(self.hidden), np.array(self.hidden_bias), np.array(self.output)
        rows = (np.maximum(np.stack(row, axis=1) @ hidden + bias, 0) @ output for row in zip(*matrices, strict=True))
        return np.stack(list(rows)) + self.output_bias


@dataclass(frozen=True)
class Weights:
    """A prior for each `Reading.kind`, and the network, which only a course with known pairs needs."""

    priors: dict[str, Prior]
    network: Network | None = None

    def save(self, path: Path) -> None:
        content = {"format": FORMAT, "licence": LICENCE, **asdict(self)}
        write_atomically(path, json.dumps(content, separators=(",", ":")).encode() + b"\n")

    @classmethod
    def load(cls, path: Path) -> Self:
        content: dict[str, Any] = json.loads(path.read_bytes())
        if content.get("format") != FORMAT:
            raise InputError(f"{path} has format {content.get('format')}, and this conceptlink reads format {FORMAT}")
        network = Network(**content["network"]) if content["network"] else None
        return cls({kind: Prior(**prior) for kind, prior in content["priors"].items()}, network)


@cache
def shipped() -> Weights:
    """The weights that `python -m lib.study.prerequisite_weights` rebuilds."""
    return Weights.load(SHIPPED)
