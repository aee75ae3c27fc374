"""LectureBank (Li et al.): the names of topics in three domains, with labelled pairs in five published folds."""

import re

from conceptlink.prerequisites.course import Course, Labelled
from lib.datasets.download import fetch

SOURCE = "Yale-LILY/LectureBank/b237565ded5b112295fd5bc39035f53b0dd4286b/LB-Paper/"
DOMAINS, FOLDS = ["NLP", "CV", "BIO"], 5


def load_fold(domain: str, fold: int) -> tuple[Course, list[Labelled]]:
    """The course with the fold's training rows, and its test rows. The validation rows are not used.

    NLP's training negatives are left out: they touch only half of its topics, unlike those of its test.
    """
    if domain == "NLP":
        names = [name for _, name in _rows("LectureBank2/data/322topics_final.tsv")]

        def part(name: str, label: int) -> list[Labelled]:
            rows = _rows(f"LectureBank2/data/split/{name}_{fold}.txt")
            return [(names[int(after)], names[int(before)], label) for before, after in rows]

        train, test = part("train_edges_positive", 1), part("test_edges_positive", 1) + part("test_edges_negative", 0)
    else:
        topics = dict(_rows(f"LectureBankCD/data/{domain}.topics.tsv"))
        files = (_rows(f"LectureBankCD/BenchmarkData/{domain}/{name}.{fold}.csv") for name in ("train", "test"))
        train, test = ([(topics[after], topics[before], int(label)) for before, after, label in rows] for rows in files)
        names = list(topics.values())
    return Course(tuple(sorted(set(names))), {}, tuple(sorted(set(train)))), sorted(test)


def _rows(name: str) -> list[list[str]]:
    separator = r"[|\t]" if name.endswith(".tsv") else ","
    lines = fetch(SOURCE + name).read_text(encoding="utf-8").splitlines()
    return [re.split(separator, line.strip()) for line in lines if line.strip()]
