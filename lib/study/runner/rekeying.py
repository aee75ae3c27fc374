"""Linking records under an earlier key, which the store moves to today's when they are first asked for.

Only the very same computation moves, and its measurements are not touched.
"""

from lib.study.run import Record, Run, digest

SHARED_THEN = {"encoder": 2, "ngrams": 1, "space": 1, "head": 1, "trainer": 1}
"""The shared code's versions in release 0.1, whose keys named only the task's version and the method's own."""
SETTINGS_SINCE = {"fitted": None, "most_steps": 1000}
"""Settings that 0.1 lacked, with the values at which they change nothing."""
EPOCHS_THEN, EPOCHS_NOW = 5, 15
"""The fewest that a baseline trains before the stopping rule may end it."""


def former_key(run: Run) -> str | None:
    """The key under which the same computation may have been stored."""
    if run.task != "linking":
        return None
    identity = run.identity()
    settings, shared = identity["settings"], dict(identity["versions"])
    if settings.get("fitted") and settings["epochs"] == EPOCHS_NOW:
        return digest([run.task, identity | {"settings": settings | {"epochs": EPOCHS_THEN}}])
    versions = [shared.pop("task"), shared.pop("method")]
    if not shared.items() <= SHARED_THEN.items():
        return None
    settings = {name: value for name, value in settings.items() if (name, value) not in SETTINGS_SINCE.items()}
    return digest([run.task, identity | {"versions": versions, "settings": settings}])


def stopped_too_soon(record: Record) -> bool:
    """Whether the stopping rule ended this former run at an epoch where it no longer may."""
    return bool(record["identity"]["settings"].get("fitted")) and len(record["result"]["losses"]) < EPOCHS_NOW
