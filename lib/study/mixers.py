"""`python -m lib.study.mixers` learns the mixers that `fast` ships with, and writes its `mixers.json`."""

import json
from collections.abc import Sequence
from itertools import islice
from typing import Any

from conceptlink.encoder import DEFAULT_MODEL
from conceptlink.files import write_atomically
from conceptlink.linking.fast.mixer import FORMAT, WEIGHTS
from conceptlink.linking.fast.training import learn_mixers
from lib.study.practice import SHARES, practice_episodes

EPISODES = 400


def learned_on(banks: Sequence[str]) -> list[dict[str, Any]]:
    """A mixer for each round, as JSON."""
    return [mixer.to_json(digits=4) for mixer in learn_mixers(islice(practice_episodes(banks), EPISODES))]


if __name__ == "__main__":
    content = {"format": FORMAT, "banks": list(SHARES), "encoder": DEFAULT_MODEL, "rounds": learned_on(list(SHARES))}
    write_atomically(WEIGHTS, json.dumps(content, separators=(",", ":")).encode() + b"\n")
