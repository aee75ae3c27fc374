"""The task of describing a PRELEARN domain: its size, its leaks, and which way each feature points in training."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from conceptlink.prerequisites.course import labels
from conceptlink.prerequisites.mentions import first_mentions
from conceptlink.prerequisites.reading import Reading
from lib.datasets import download, prelearn
from lib.study.prerequisites.pairs import our_versions
from lib.study.run import Result, Run


@dataclass(frozen=True)
class StatisticsRun(Run):
    task = "prerequisite_statistics"
    tolerance = 0.03

    domain: str
    model: str

    def identity(self) -> dict[str, Any]:
        return self.params | {"data": download.checksum(prelearn.SOURCE), "versions": [self.version, *our_versions()]}

    def models(self) -> list[str]:
        return [self.model]

    def headline(self, result: Result) -> dict[str, float]:
        return {**result["sizes"], **result["direction"]}

    def result(self) -> Result:
        course, test = prelearn.load_domain(self.domain), prelearn.gold_pairs(self.domain)
        trained, positives = {row[:2] for row in course.known}, [row for row in course.known if row[2]]
        reading, (rows, columns) = Reading(course, self.model), course.places(positives)
        named = np.isfinite(first_mentions(reading.names, reading.words))
        lengths = np.array([len(concept) for concept in course.concepts])
        clues = {
            "names: shorter": lengths[:, None] - lengths,
            "mentions: named at all": 1 * named,
            **dict(reading.features()),
        }
        signs = {name: np.sign((clue - clue.T).round(9)[rows, columns]) for name, clue in clues.items()}
        hubs = Counter(before for _, before, _ in positives).most_common(3)
        return {
            "sizes": {
                "concepts": len(course.concepts),
                "training pairs": len(course.known),
                "positive in training": len(positives),
                "test pairs": len(test),
                "positive in the test": int(labels(test).sum()),
                "test pairs also in training": sum(row[:2] in trained for row in test),
                "training positives with their reverse in training": sum(row[1::-1] in trained for row in positives),
                "test positives with their reverse in training": sum(row[1::-1] in trained for row in test if row[2]),
            },
            "named": round(named[rows, columns].mean(), 3),
            "named_in_reverse": round(named[columns, rows].mean(), 3),
            "hubs": [concept for concept, _ in hubs],
            # The share of positive pairs in which a clue points the right way, a tie counting as half.
            "direction": {name: round((sign.mean() + 1) / 2, 3) for name, sign in signs.items() if sign.any()},
        }
