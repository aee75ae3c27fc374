"""`python -m lib.study.mixers` learns the mixers that `fast` ships with, and writes its `mixers.json`."""

import json

from conceptlink.encoder import DEFAULT_MODEL
from conceptlink.files import write_atomically
from conceptlink.linking.fast.mixer import FORMAT, WEIGHTS
from lib.study.mixers import learn_mixers
from lib.study.mixers.practice import SHARES

if __name__ == "__main__":
    rounds = [mixer.to_json(digits=4) for mixer in learn_mixers(list(SHARES))]
    content = {"format": FORMAT, "banks": list(SHARES), "encoder": DEFAULT_MODEL, "rounds": rounds}
    write_atomically(WEIGHTS, json.dumps(content, separators=(",", ":")).encode() + b"\n")
