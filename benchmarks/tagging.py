"""From raw text to tags on `gate`, at 1 and 5 shots, with each method's defaults.

Each case runs in a new process with an empty cache of embeddings. Its time covers the method's imports, loading its
models, fitting and tagging. SetFit is stopped at a budget of steps, so its time is a lower bound.
"""

import time
from typing import Any

from benchmarks.report import cold, is_quick, peak_gigabytes, report
from lib.baselines import linker
from lib.metrics import count, micro_f1
from lib.study.linking import episode_of

METHODS = ["fast", "best", "ptmltc", "setfit"]
SETFIT_STEPS = 85


def measure(bank: str, method: str, shots: int, quick: bool) -> dict[str, Any]:
    support, query = episode_of(bank, shots, 0, *((20, 3) if quick else ()))
    settings = {"most_steps": 2 if quick else SETFIT_STEPS} if method == "setfit" else {}
    start, cpu_start = time.perf_counter(), time.process_time()
    tagger = linker(method, **settings).fit(support, query.texts)
    chosen = tagger.labels(query.texts)
    return {
        "bank": bank,
        "method": method,
        "shots": shots,
        "seconds": round(time.perf_counter() - start, 1),
        "cpu_seconds": round(time.process_time() - cpu_start, 1),
        "micro_f1": round(micro_f1(count(query.labels, chosen)), 1),
        "peak_gigabytes": peak_gigabytes(),
        "stopped": f"after {settings['most_steps']} of {vars(tagger)['full_steps']} steps" if settings else "",
    }


def main() -> None:
    quick, rows = is_quick(__doc__), []
    for shots in [1] if quick else [1, 5]:
        cases = [cold(measure, "gate", method, shots, quick) for method in METHODS]
        rows += [case | {"times_fast": round(case["seconds"] / cases[0]["seconds"], 1)} for case in cases]
    report("tagging", rows, quick)


if __name__ == "__main__":
    main()
