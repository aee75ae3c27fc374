"""Runs that watch a fine-tuned method as it trains. The stopping rule and the tie-break were chosen on them."""

from dataclasses import dataclass
from itertools import islice
from typing import ClassVar

import numpy as np

from conceptlink.linking.tuning.trainer import FineTuned
from lib.metrics import best_thresholds, count, micro_f1
from lib.study.linking import Linking
from lib.study.run import Result

TIE_BREAKS = {"lowest": 0.0, "middle": 0.5, "highest": 1.0}


@dataclass(frozen=True)
class Training(Linking):
    """Trains past the stopping rule, and scores the queries after each of the `checkpoints`, which are epochs."""

    task: ClassVar[str] = "training"

    checkpoints: list[int]

    def identity(self) -> dict[str, object]:
        """The stopping rule and the tie-break play no part in it."""
        identity = super().identity()
        unused = {"epochs", "fitted", "most_steps", "tie_break", "ratio"}
        return identity | {
            "settings": {name: value for name, value in identity["settings"].items() if name not in unused}
        }

    def result(self) -> Result:
        support, query = self.split()
        model = self.model()
        assert isinstance(model, FineTuned)
        model.epochs = 0
        model.fit(support, query.texts)
        excess, checkpoints = [], []
        for epoch, loss in enumerate(islice(model.training(support), max(self.checkpoints)), 1):
            excess.append(round(model.excess(loss, support.labels), 3))
            if epoch in self.checkpoints:
                own, asked = (model.score_matrix(part.texts) for part in (support, query))
                tied = best_thresholds(support.labels, own)
                thresholds = {name: np.interp(share, [0, 1], tied) for name, share in TIE_BREAKS.items()}
                thresholds["oracle"] = best_thresholds(query.labels, asked)[1]
                f1 = {name: round(micro_f1(count(query.labels, asked > t)), 2) for name, t in thresholds.items()}
                f1["on_support"] = round(micro_f1(count(support.labels, own > tied[1])), 2)
                checkpoints.append({"steps": epoch * model.steps_an_epoch(support), "excess": excess[-1], **f1})
        return {"excess": excess, "checkpoints": checkpoints}

    def headline(self, result: Result) -> dict[str, float]:
        return {name: result["checkpoints"][-1][name] for name in TIE_BREAKS}
