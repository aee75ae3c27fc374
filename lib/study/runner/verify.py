"""Computing stored runs again, to see that their records hold."""

import random
from collections.abc import Sequence

from conceptlink.errors import InputError
from conceptlink.progress import say
from lib.study.run import Run
from lib.study.schedule import measured
from lib.study.store import Store


def verify(runs: Sequence[Run], store: Store, number: int, words: Sequence[str] = ()) -> bool:
    """Whether `number` stored runs, drawn at random from those whose description has all the `words`, repeat.

    Nothing is written.
    """
    wanted = {run.key: run for run in runs if set(words) <= set(str(run).split())}
    stored = {key: record for key, run in wanted.items() if (record := store.read(run))}
    if not 0 < number <= len(stored):
        raise InputError(f"cannot verify {number} runs: there are {len(stored)} stored runs to draw from")
    drawn = [wanted[key] for key in random.sample(sorted(stored), number)]
    say("Computing again:\n" + "\n".join(f"  {run}" for run in drawn))
    agreed = []
    for run, record in measured(drawn):
        before, after = (run.headline(r["result"]) for r in (stored[run.key], record))
        gaps = {name: abs(after.get(name, float("inf")) - value) for name, value in before.items()}
        apart = [name for name, gap in gaps.items() if not gap <= run.tolerance]
        verdict = "DISAGREES" if apart else "agrees"
        say(f"{run} {verdict}: largest gap {max(gaps.values()):.3g}, tolerance {run.tolerance}")
        for name in apart:
            say(f"  {name}: stored {before[name]}, now {after.get(name)}")
        agreed.append(not apart)
    return all(agreed)
