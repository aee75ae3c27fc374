"""The Common Core standards for mathematics, from Achieve the Core."""

import json
from functools import cache
from typing import Any

from lib.datasets.download import fetch, pins

STANDARDS = pins("zcsabbagh/cs293-mathfish/")


@cache
def standards() -> dict[str, dict[str, Any]]:
    """Each grade, domain, cluster, standard and sub-standard, by its code."""
    (path,) = STANDARDS
    return {row["id"]: row for row in map(json.loads, fetch(path).read_bytes().splitlines())}


def lineage(code: str) -> list[str]:
    """The code, its parent, and so on up to its grade."""
    return [code, *lineage(standards()[code]["parent"])] if code in standards() else []
