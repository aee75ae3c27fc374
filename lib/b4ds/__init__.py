"""The models of B4DS at PRELEARN (Puccetti et al., EVALITA 2020).

Each is a function of a course, whose known pairs it trains on, and of the pairs to score. It returns their scores,
where above 0.5 means yes, and notes on what it chose.
"""

from typing import Any

from numpy.typing import ArrayLike

VERSION = 1
"""Raise it when a model or its features change."""

Answer = tuple[ArrayLike, dict[str, Any]]
