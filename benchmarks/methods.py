"""Our taggers, the paper's methods and the plain baselines on one 1-shot episode of `ds408`, timed as in `tagging`."""

import argparse

from benchmarks.report import report
from benchmarks.tagging import cold
from lib.study.protocol import BASELINES

METHODS = ["fast", "best", "ptmltc", *BASELINES, "logistic", "tfidf"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a small input; the results are printed and not kept")
    quick = parser.parse_args().quick
    rows = [cold("ds408", method, 1, quick) for method in METHODS]
    if quick:
        print(*rows, sep="\n")
    else:
        report("methods", rows)


if __name__ == "__main__":
    main()
