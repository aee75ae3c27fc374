"""The concepts of Exercism's C# track, by name alone, with the prerequisites that its maintainers set."""

import json

from conceptlink.prerequisites.course import Course
from lib.datasets.download import fetch, pinned

SOURCE = next(path for path in pinned("exercism/csharp/") if path.split("/", 3)[3] == "config.json")


def read() -> Course:
    """What a concept exercise requires comes before each concept that it teaches."""
    edges = {
        (after.replace("-", " "), before.replace("-", " "))
        for exercise in json.loads(fetch(SOURCE).read_bytes())["exercises"]["concept"]
        if exercise.get("status") not in ("deprecated", "wip")
        for after in exercise["concepts"]
        for before in exercise["prerequisites"]
    }
    return Course(tuple(sorted({concept for edge in edges for concept in edge})), {}, edges=tuple(sorted(edges)))
