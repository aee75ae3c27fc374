"""The models of B4DS at PRELEARN (Puccetti et al., EVALITA 2020), and rules to measure them against.

Each is a function of a course, whose known pairs it trains on, and of the pairs to score. It returns their scores,
where above 0.5 means yes, and notes on what it chose.
"""

from typing import Any

from numpy.typing import ArrayLike

Answer = tuple[ArrayLike, dict[str, Any]]
