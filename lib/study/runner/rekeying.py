"""Linking records of conceptlink 0.1, whose keys named only the task's version and the method's own.

The store moves such a record to today's key when it is first asked for, if the code behind it behaves as it did.
Its measurements are not touched.
"""

from lib.study.run import Run, digest

SHARED_THEN = {"encoder": 2, "ngrams": 1, "space": 1, "head": 1, "trainer": 1}
"""The versions that the shared code had."""
SETTINGS_SINCE = {"fitted": None, "most_steps": 1000}
"""Settings that did not exist, with the values at which they change nothing."""


def former_key(run: Run) -> str | None:
    """The key under which the very same computation was stored, if it could be."""
    if run.task != "linking":
        return None
    identity = run.identity()
    shared = dict(identity["versions"])
    versions = [shared.pop("task"), shared.pop("method")]
    if not shared.items() <= SHARED_THEN.items():
        return None
    settings = {
        name: value for name, value in identity["settings"].items() if (name, value) not in SETTINGS_SINCE.items()
    }
    return digest([run.task, identity | {"versions": versions, "settings": settings}])
