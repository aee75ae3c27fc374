"""Our taggers, the paper's methods and the plain baselines on one 1-shot episode of `ds408`, timed as in `tagging`."""

from benchmarks.report import cold, is_quick, report
from benchmarks.tagging import measure
from lib.study.protocol import BASELINES

METHODS = ["fast", "best", "ptmltc", *BASELINES, "logistic", "tfidf"]


def main() -> None:
    quick = is_quick(__doc__)
    rows = [cold(measure, "ds408", method, 1, quick) for method in METHODS]
    report("methods", rows, quick)


if __name__ == "__main__":
    main()
