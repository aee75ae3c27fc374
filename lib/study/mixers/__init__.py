"""Learning the networks that `fast` ships with: `python -m lib.study.mixers` writes its `mixers.json`."""

import json
import math
from collections.abc import Sequence
from itertools import islice

import numpy as np
import torch

from conceptlink.encoder import DEFAULT_MODEL
from conceptlink.files import write_atomically
from conceptlink.linking.fast.evidence import Poll
from conceptlink.linking.fast.learning import Learner
from conceptlink.linking.fast.mixer import FORMAT, WEIGHTS, Mixer, log_odds, stack, weigh
from conceptlink.progress import progress
from lib.study.mixers.practice import SHARES, Practice, practice_episodes

ROUNDS = 4
EPISODES = 400
STEPS = 2500
HIDDEN, CALIBRATING = 24, 16
ROWS_AN_EPISODE, ROWS_A_STEP, EPISODES_A_STEP = 200, 24, 3


class Rehearsal:
    """A practice episode, taken through the rounds. It is scored on its pool, or on new exercises if that is small."""

    def __init__(self, practice: Practice) -> None:
        support, query, pooled = practice
        self.learner = Learner(DEFAULT_MODEL, support, query.texts[:pooled])
        self.memory = self.learner.memory
        self.readings = [self.learner.reading]
        if pooled < len(query):
            query = query.take(np.arange(pooled, len(query))[:ROWS_AN_EPISODE])
            self.readings.append(self.memory.read(query.texts))
        self.gold = np.c_[query.labels, ~query.labels.any(axis=1)][:, : self.memory.targets.shape[1]]
        self.later: list[list[np.ndarray]] = [[] for _ in self.readings]

    def evidence(self, part: int) -> list[np.ndarray]:
        return self.memory.first_evidence(self.readings[part]) + self.later[part]

    def lesson(self) -> tuple[torch.Tensor, torch.Tensor, float]:
        evidence = np.ascontiguousarray(stack(self.evidence(-1), slice(ROWS_AN_EPISODE)))
        return torch.from_numpy(evidence), torch.tensor(self.gold[:ROWS_AN_EPISODE]).float(), self.memory.cardinality

    def advance(self, mixer: Mixer) -> None:
        before = [weigh(mixer, self.evidence(part), self.memory.cardinality) for part in range(len(self.readings))]
        casts = [self.learner.add_round(before[0])]
        lesson = self.memory.rounds.pop()
        casts += [Poll(self.memory, reading.similarity).votes(lesson) for reading in self.readings[1:]]
        self.later = [self.memory.later_evidence(lesson, *pair) for pair in zip(casts, before, strict=True)]


def learn_mixers(banks: Sequence[str], episodes: int = EPISODES, steps: int = STEPS) -> list[Mixer]:
    """A network for each round, each learned on what the one before it made of the practice episodes."""
    practices = progress(islice(practice_episodes(banks), episodes), "Rehearsing", episodes)
    rehearsals = [Rehearsal(practice) for practice in practices]
    mixers: list[Mixer] = []
    for _ in range(ROUNDS):
        for rehearsal in rehearsals if mixers else []:
            rehearsal.advance(mixers[-1])
        mixers.append(learn_mixer([rehearsal.lesson() for rehearsal in rehearsals], steps))
    return mixers


def learn_mixer(lessons: Sequence[tuple[torch.Tensor, torch.Tensor, float]], steps: int, seed: int = 0) -> Mixer:
    """Minimise the cross-entropy of the tags, with a little of that of the shares to steady the ranking."""
    random, kinds = np.random.RandomState(seed), lessons[0][0].shape[-1]
    shapes = {
        "hidden": (kinds, HIDDEN),
        "hidden_bias": (HIDDEN,),
        "output": (HIDDEN, 2),
        "direct": (kinds, 2),
        "calibration": (7, CALIBRATING),
        "calibration_bias": (CALIBRATING,),
        "correction": (CALIBRATING,),
    }
    mixer = {
        name: torch.tensor(random.uniform(-1, 1, shape) / shape[0] ** 0.5, dtype=torch.float32, requires_grad=True)
        for name, shape in shapes.items()
    }
    optimiser = torch.optim.AdamW(mixer.values(), lr=0.01, weight_decay=0.2, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, steps)
    for _ in progress(range(steps), "Learning"):
        optimiser.zero_grad()
        for number in random.randint(len(lessons), size=EPISODES_A_STEP):
            evidence, gold, cardinality = lessons[number]
            rows = torch.from_numpy(random.randint(len(gold), size=ROWS_A_STEP))
            odds, log_share = log_odds(mixer, evidence[rows], math.log(cardinality), torch)
            loss = torch.nn.functional.binary_cross_entropy_with_logits(odds, gold[rows], reduction="sum")
            ((loss - 0.3 * (log_share * gold[rows]).sum()) / (ROWS_A_STEP * cardinality)).backward()
        torch.nn.utils.clip_grad_norm_(mixer.values(), 3, foreach=True)
        optimiser.step()
        schedule.step()
    return {name: weights.detach().numpy() for name, weights in mixer.items()}


def main() -> None:
    rounds = [
        {name: weights.astype(float).round(4).tolist() for name, weights in mixer.items()}
        for mixer in learn_mixers(list(SHARES))
    ]
    content = {"format": FORMAT, "banks": list(SHARES), "encoder": DEFAULT_MODEL, "rounds": rounds}
    write_atomically(WEIGHTS, json.dumps(content, separators=(",", ":")).encode() + b"\n")


if __name__ == "__main__":
    main()
