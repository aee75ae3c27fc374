"""The pretrained weights, and how they turn named features into log-odds."""

import json
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy.special import expit

from conceptlink.errors import InputError
from conceptlink.files import write_atomically
from conceptlink.prerequisites.course import Features, Matrix
from conceptlink.prerequisites.edges import Neighbourhood
from conceptlink.prerequisites.reading import BRIEF_ONLY, standardised

FORMAT = 2
SHIPPED = Path(__file__).with_name("weights.json")
SHIPPED_MAP = Path(__file__).with_name("map_weights.json")
FORMAT_1_FEATURES = Path(__file__).with_name("format1_features.json")
"""Format 1 kept the network's weights by position. These are their names."""
PROBE = "prerequisite"
SAME_ENCODER = 0.95
"""Two encoders count as one if their embeddings of `PROBE` have this cosine."""


@dataclass(frozen=True)
class Linear:
    """A weighted sum of features. One that has no coefficient is not used."""

    coefficients: dict[str, float]
    intercept: float = 0.0

    def __call__(self, features: Features) -> Matrix:
        return self.total(features) + self.intercept

    def total(self, features: Features) -> Matrix:
        total, found = np.zeros(()), set(BRIEF_ONLY)
        for name, matrix in features:
            found.add(name)
            total = total + self.coefficients.get(name, 0.0) * matrix
        _refuse_unknown(self.coefficients, found)
        return total


@dataclass(frozen=True)
class Prior(Linear):
    """Log-odds from the texts alone: a weighted sum of `Reading.features`, standardised within the course."""

    slope: float = 1.0

    def __call__(self, features: Features) -> Matrix:
        return self.slope * standardised(self.total(features)) + self.intercept


@dataclass(frozen=True)
class Network:
    """Log-odds given known pairs: one hidden layer of rectified units over `Evidence.features`."""

    hidden: dict[str, list[float]]
    """Each feature's weight in each unit."""
    hidden_bias: list[float]
    output: list[float]
    output_bias: float

    def __call__(self, features: Mapping[str, np.ndarray]) -> Matrix:
        """The features have one shape, or broadcast to it: (concepts, concepts), or (1, pairs)."""
        _refuse_unknown(self.hidden, features)
        matrices = np.broadcast_arrays(*(features[name] for name in self.hidden))
        hidden = np.array(list(self.hidden.values()), dtype=np.float32)  # (features, units)
        bias, output = np.array([self.hidden_bias, self.output], dtype=np.float32)
        rows = (np.maximum(np.stack(row).T @ hidden + bias, 0) @ output for row in zip(*matrices, strict=True))
        return np.stack(list(rows)).astype(float) + self.output_bias


@dataclass(frozen=True)
class Stored(ABC):
    """Weights as a JSON file."""

    def save(self, path: str | Path) -> None:
        content = {"format": FORMAT, **asdict(self)}
        write_atomically(Path(path), json.dumps(content, separators=(",", ":")).encode() + b"\n")

    @classmethod
    def load(cls, path: str | Path) -> Self:
        try:
            content = json.loads(Path(path).read_bytes())
            if (version := content.pop("format")) in (1, FORMAT):
                return cls._from(content, version)
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(f"{path} cannot be read as {cls.__name__}: {error!r}") from error
        raise InputError(f"{path} has format {version}, and this conceptlink reads up to format {FORMAT}")

    @classmethod
    @abstractmethod
    def _from(cls, content: dict[str, Any], version: int) -> Self:
        """The weights in a file's content."""


@dataclass(frozen=True)
class Weights(Stored):
    """For pairs' scores: a prior for each `Reading.kind`, and the network, which only known pairs need."""

    priors: dict[str, Prior]
    network: Network | None = None
    refit: bool = True
    """Whether a course with enough known pairs also gets trees fitted to them."""
    licence: str = ""

    @classmethod
    def _from(cls, content: dict[str, Any], version: int) -> Self:
        network = content["network"]
        if network and version == 1:
            network["hidden"] = dict(zip(json.loads(FORMAT_1_FEATURES.read_bytes()), network["hidden"], strict=True))
        priors = {kind: Prior(**content["priors"][kind]) for kind in ("pages", "brief")}
        return cls(
            priors, Network(**network) if network else None, version > 1 and content["refit"], content["licence"]
        )


@dataclass(frozen=True)
class MapWeights(Stored):
    """For the map: which of two concepts comes first, and whether an edge joins them."""

    direction: Linear
    edge: Linear
    axis: list[float]
    """The direction in which embeddings run from late concepts to early ones."""
    probe: list[float]
    """The embedding of `PROBE` by the encoder whose space the axis lies in."""
    licence: str = ""

    def directions(self, around: Neighbourhood) -> Matrix:
        """The log-odds that the candidate comes first, if the two are linked. Another encoder goes without the axis."""
        (probe,) = around.reading.encoder.encode([PROBE])
        same = len(probe) == len(self.probe) and probe @ self.probe > SAME_ENCODER
        return self.direction(around.direction_features(np.array(self.axis) if same else np.zeros(len(probe))))

    def chances(self, around: Neighbourhood, direction: Matrix, positions: np.ndarray) -> Matrix:
        """The probability that each pair is a direct edge. It is 0 against the order."""
        chances = expit(self.edge(around.edge_features(direction, positions)))
        chances[positions[:, None] < positions] = 0
        np.fill_diagonal(chances, 0)
        return chances

    @classmethod
    def _from(cls, content: dict[str, Any], version: int) -> Self:
        direction, edge = Linear(**content["direction"]), Linear(**content["edge"])
        return cls(direction, edge, content["axis"], content["probe"], content["licence"])


@cache
def shipped() -> Weights:
    """The weights that `python -m lib.study.prerequisite_weights` rebuilds."""
    return Weights.load(SHIPPED)


@cache
def shipped_map() -> MapWeights:
    """Likewise. They are a file of their own, since their data's licence does not agree with that of the others'."""
    return MapWeights.load(SHIPPED_MAP)


def _refuse_unknown(weighted: Collection[str], features: Collection[str]) -> None:
    if unknown := [name for name in weighted if name not in features]:
        raise InputError(f"the weights name a feature that this conceptlink does not have: {unknown[0]!r}")
