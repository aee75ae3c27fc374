"""Banks by name. The bank NAME is the module NAME of this package, which defines:

- `LANGUAGE`: "en" or "zh";
- `VERSION`: raised whenever the loaded bank changes, so that stored runs are computed again;
- `FILES`: a mapping from each path to its SHA-256, as `download.pins` and `download.local` give;
- `read(files) -> Bank`, where `files` maps those paths to checked copies.
"""

import hashlib
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from conceptlink.bank import Bank
from conceptlink.errors import InputError
from conceptlink.progress import progress
from lib.datasets.download import fetch


@cache
def load_bank(name: str) -> Bank:
    """The bank of that name. Its files are downloaded the first time."""
    source = _source(name)
    files = {path: fetch(path, sha256) for path, sha256 in progress(source.FILES.items(), f"Fetching {name}")}
    bank = source.read(files)
    bank.labels.setflags(write=False)  # every caller gets this same array
    return bank


def language(name: str) -> str:
    """The language of the bank's exercises: "en" or "zh"."""
    return _source(name).LANGUAGE


def fingerprint(name: str) -> str:
    """A short checksum of the bank's files and its reader's version. Nothing is downloaded."""
    source = _source(name)
    return hashlib.sha256(" ".join([name, str(source.VERSION), *source.FILES.values()]).encode()).hexdigest()[:16]


def _source(name: str) -> ModuleType:
    module = f"lib.datasets.{name}"
    if not (name.isidentifier() and find_spec(module) and hasattr(import_module(module), "FILES")):
        raise InputError(f"there is no bank {name!r}")
    return import_module(module)
