"""From raw text to tags on `gate`, at 1 and 5 shots, with each method's defaults.

Each case runs in a new process with an empty cache of embeddings. Its time covers the method's imports, loading its
models, fitting and tagging. SetFit is stopped at a budget of steps, so its time is a lower bound.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from typing import Any

from benchmarks.report import argument_parser, peak_gigabytes, report
from lib.linking import linker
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


def cold(bank: str, method: str, shots: int, quick: bool) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, "-m", "benchmarks.tagging", "--case", bank, method, str(shots)]
        command += ["--quick"] * quick
        return json.loads(subprocess.check_output(command, env=os.environ | {"CONCEPTLINK_CACHE": cache}))


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--case", nargs=3, metavar=("BANK", "METHOD", "SHOTS"), help="run one case in this process")
    options = parser.parse_args()
    if options.case:
        bank, method, shots = options.case
        print(json.dumps(measure(bank, method, int(shots), options.quick)))
        return
    rows = []
    for shots in [1] if options.quick else [1, 5]:
        cases = [cold("gate", method, shots, options.quick) for method in METHODS]
        rows += [case | {"times_fast": round(case["seconds"] / cases[0]["seconds"], 1)} for case in cases]
    report("tagging", rows, options.quick)


if __name__ == "__main__":
    main()
