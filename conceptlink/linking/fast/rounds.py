"""The loop over rounds. Fitting, scoring and learning the mixers all go through it."""

from collections.abc import Callable, Sequence

from conceptlink.linking.fast.features import first_features, later_features
from conceptlink.linking.fast.memory import Comparison, Features, Memory
from conceptlink.linking.fast.mixer import Mixer
from conceptlink.linking.fast.space import Matrix
from conceptlink.linking.fast.votes import Votes

Relabel = Callable[[Matrix], Features]
"""Adds a round to the memory from the pool's probabilities, and gives the votes on the pool."""


class Rounds:
    """Some exercises on their way through the rounds. `features` are those of the round that they have reached.

    The pool makes the rounds as it goes, through `relabel`. Any other exercise follows those that the memory has.
    """

    def __init__(self, memory: Memory, comparison: Comparison, relabel: Relabel | None = None) -> None:
        self.memory, self.number = memory, 0
        self.features = first_features(memory, comparison)
        if relabel is None:
            votes = Votes(memory, comparison)
            self.vote: Relabel = lambda _: votes.cast(memory.rounds[self.number])
        else:
            self.vote = relabel

    def advance(self, mixer: Mixer) -> None:
        """End this round with its mixer, and begin the next."""
        probabilities = mixer.probabilities(self.features, self.memory.cardinality)
        votes = self.vote(probabilities)
        self.features |= later_features(self.memory, self.memory.rounds[self.number], votes, probabilities)
        self.number += 1

    def finish(self, mixers: Sequence[Mixer]) -> Matrix:
        """[exercise, concept]: the probabilities after a round with each mixer."""
        for mixer in mixers[:-1]:
            self.advance(mixer)
        return mixers[-1].probabilities(self.features, self.memory.cardinality)
