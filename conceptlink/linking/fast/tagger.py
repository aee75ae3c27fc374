"""The tagger: fitting, scoring, and deciding how many concepts to give."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from conceptlink.bank import Bank, Labels
from conceptlink.encoder import DEFAULT_MODEL
from conceptlink.linking.fast.evidence import Memory, Poll, Round
from conceptlink.linking.fast.learning import Learner
from conceptlink.linking.fast.mixer import Mixer, shipped_mixers, weigh
from conceptlink.linking.fast.space import Matrix, Points, Space
from conceptlink.linking.linker import Linker, Scores
from conceptlink.progress import progress

MOST_POOLED = 3000
TEXTS_AT_ONCE = 1000
USUAL_THRESHOLD = 0.33


@dataclass
class Fast(Linker):
    """Scores are probabilities. A text's score depends on what `fit` saw, never on the texts asked with it."""

    version: ClassVar[int] = 2
    """Raise it also when the encoder or the shipped weights change."""

    model: str = DEFAULT_MODEL

    def mixers(self) -> Sequence[Mixer]:
        """One network for each round."""
        return shipped_mixers()

    def decide(self, scores: Scores) -> Labels:
        """Each concept that reaches `threshold`, and the likeliest always, unless some tagged exercise had none."""
        chosen = scores >= self.threshold
        if self.memory.targets.shape[1] == len(self.concepts):
            chosen[np.arange(len(scores)), scores.argmax(axis=1)] = True
        return chosen & (scores > 0)

    def _fit(self, support: Bank, untagged: Sequence[str]) -> None:
        # Taken in the order of their checksums, the pool is a random sample that ignores the order of the bank.
        pool = sorted({text for text in untagged if text.strip()} - set(support.texts), key=_checksum)[:MOST_POOLED]
        learner = Learner(self.model, support, pool)
        self.memory = memory = learner.memory
        self.networks = self.mixers()
        first, (opening, *later) = memory.first_evidence(learner.reading), self.networks
        probabilities = weigh(opening, first, memory.cardinality)
        for mixer in later:
            cast = learner.add_round(probabilities)
            evidence = first + memory.later_evidence(memory.rounds[-1], cast, probabilities)
            probabilities = weigh(mixer, evidence, memory.cardinality)
        # The pool's exercises are in the memory. These scores are the only ones in which each was left out of it.
        self.pool_rows = {_checksum(text): row for row, text in enumerate(pool)}
        self.pool_scores = probabilities[:, : len(self.concepts)]
        self.threshold = f1_threshold(self.pool_scores)

    def _scores(self, texts: list[str]) -> Scores:
        scores = np.zeros((len(texts), len(self.concepts)), dtype=np.float32)
        new = []
        for row, text in enumerate(texts):
            if (pooled := self.pool_rows.get(_checksum(text))) is not None:
                scores[row] = self.pool_scores[pooled]
            elif text.strip():
                new.append(row)
        for start in progress(range(0, len(new), TEXTS_AT_ONCE), "Tagging"):
            rows = new[start : start + TEXTS_AT_ONCE]
            scores[rows] = self._probabilities([texts[row] for row in rows])[:, : len(self.concepts)]
        return scores

    def _probabilities(self, texts: list[str]) -> Matrix:
        memory, (opening, *later) = self.memory, self.networks
        reading = memory.read(texts)
        first, poll = memory.first_evidence(reading), Poll(memory, reading.similarity)
        probabilities = weigh(opening, first, memory.cardinality)
        for mixer, lesson in zip(later, memory.rounds, strict=True):
            evidence = first + memory.later_evidence(lesson, poll.votes(lesson), probabilities)
            probabilities = weigh(mixer, evidence, memory.cardinality)
        return probabilities

    def state(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """What `restore` needs: vectors and checksums of the exercises, but not their texts."""
        memory, wording = self.memory, self.memory.points.wording
        parts = {"memory": memory, "space": memory.space, "points": memory.points, "wording": wording}
        parts |= {f"round{number}": lesson for number, lesson in enumerate(memory.rounds)}
        arrays = {
            f"{part}.{name}": value
            for part, holder in parts.items()
            for name, value in vars(holder).items()
            if isinstance(value, np.ndarray) and name != "together"
        }
        # The mixers go with it, so that it scores the same after the shipped ones have changed.
        arrays |= {f"mixer{n}.{name}": value for n, mixer in enumerate(self.networks) for name, value in mixer.items()}
        facts = {
            "rounds": len(memory.rounds),
            "pool": list(self.pool_rows),
            "tagged": memory.tagged,
            "threshold": self.threshold,
        }
        return facts, {**arrays, "pool_scores": self.pool_scores}

    def restore(self, facts: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> None:
        """Take up a `state`. `concepts` is already set."""

        def part(prefix: str) -> dict[str, Any]:
            return {name.partition(".")[2]: array for name, array in arrays.items() if name.startswith(f"{prefix}.")}

        space, meaning = Space(self.model, **part("space")), arrays["points.meaning"]
        columns = tuple(part("wording")[name] for name in ("data", "indices", "indptr"))
        wording = sparse.csr_array(columns, shape=(len(meaning), len(space.ngrams)))
        wording.check_format()
        rounds = [Round(**part(f"round{number}")) for number in range(facts["rounds"])]
        self.networks = [part(f"mixer{number}") for number in range(len(rounds) + 1)]
        sizes = len(facts["pool"]), facts["tagged"]
        self.memory = Memory(
            space, Points(wording, meaning), list(self.concepts), *sizes, rounds=rounds, **part("memory")
        )
        self.pool_rows = {checksum: row for row, checksum in enumerate(facts["pool"])}
        self.pool_scores, self.threshold = arrays["pool_scores"], facts["threshold"]


def f1_threshold(probabilities: Scores) -> float:
    """The threshold of highest expected micro F1, which for calibrated probabilities is half of that F1.

    With few exercises it tends to the usual one.
    """
    correct = np.sort(probabilities, axis=None)[::-1].cumsum(dtype=np.float64)
    half_f1 = (correct / (np.arange(1, len(correct) + 1) + probabilities.sum(dtype=np.float64))).max(initial=0)
    return float((len(probabilities) * half_f1 + 10 * USUAL_THRESHOLD) / (len(probabilities) + 10))


def _checksum(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
