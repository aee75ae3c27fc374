"""The task of describing a PRELEARN domain: its size, its leaks, and how often a page names its prerequisite."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from conceptlink.prerequisites.course import labels
from lib.datasets import download, prelearn
from lib.study.prerequisites import rules, shared_versions
from lib.study.run import Result, Run


@dataclass(frozen=True)
class StatisticsRun(Run):
    task = "prerequisite_statistics"
    version = 2

    domain: str

    def identity(self) -> dict[str, Any]:
        return super().identity() | {"data": download.checksum(prelearn.SOURCE), "shared": shared_versions()}

    def result(self) -> Result:
        course, test = prelearn.load_domain(self.domain), prelearn.gold_pairs(self.domain)
        trained, positives = {row[:2] for row in course.known}, [row[:2] for row in course.known if row[2]]
        return {
            "concepts": len(course.concepts),
            "training pairs": len(course.known),
            "positive in training": len(positives),
            "test pairs": len(test),
            "positive in the test": int(labels(test).sum()),
            "test pairs also in training": sum(row[:2] in trained for row in test),
            "training positives with their reverse in training": sum(pair[::-1] in trained for pair in positives),
            "test positives with their reverse in training": sum(row[1::-1] in trained for row in test if row[2]),
            "named": round(np.mean(np.asarray(rules.occurrence(course, positives))), 3),
            "hubs": [concept for concept, _ in Counter(before for _, before in positives).most_common(3)],
        }
