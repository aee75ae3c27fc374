"""Progress goes to the process's own terminal, so none of it ends up in a saved notebook."""

import sys
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def progress(items: Iterable[T], doing: str, total: int | None = None) -> Iterable[T]:
    """Iterate over `items`, showing a bar with the time left once the work has taken two seconds."""
    on_terminal = sys.__stderr__ is not None and sys.__stderr__.isatty()
    interval = 0.2 if on_terminal else 30  # a log gets an occasional line
    return tqdm(items, doing, total, leave=False, file=sys.__stderr__, delay=2, mininterval=interval, maxinterval=30)


def say(message: str) -> None:
    """Show one line of progress."""
    tqdm.write(message, file=sys.__stderr__)
