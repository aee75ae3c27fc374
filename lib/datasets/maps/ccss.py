"""The Common Core standards for mathematics, joined as in Achieve the Core's Coherence Map."""

from conceptlink.prerequisites.course import Course
from lib.datasets.standards import STANDARDS, lineage, standards

(SOURCE,) = STANDARDS
GRADES = ["K", *"12345678", "HS"]


def read() -> Course:
    """The order is the grade, with high school as one step. A unit is a domain, such as Geometry, across grades."""
    rows = {code: row for code, row in sorted(standards().items()) if row["level"] == "Standard"}
    edges = {(code, before) for code, row in rows.items() for before in row["connections"]["progress from"]}
    edges |= {(after, code) for code, row in rows.items() for after in row["connections"]["progress to"]}
    # A lineage is the standard, its cluster, its domain, in high school a category, and the grade.
    return Course(
        tuple(rows),
        {code: row["description"] for code, row in rows.items()},
        order={code: GRADES.index(lineage(code)[-1]) for code in rows},
        units={
            code: standards()[lineage(code)[-2 if "-" in code else 2]]["description"].partition(":")[0] for code in rows
        },
        edges=tuple(sorted(edge for edge in edges if rows.keys() >= set(edge))),
    )
