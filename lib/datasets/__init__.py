"""Banks by name. The bank NAME is the module NAME of this package, which defines:

- `LANGUAGE`: a code such as "en" or "zh";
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
from conceptlink.language import language_of
from conceptlink.progress import progress
from lib.datasets.download import fetch
from lib.datasets.own import own_bank

REPORTING = ["ds408", "baidu_history", "theoremqa", "patente", "oab"]
"""Scored only with a frozen design. Settings are chosen on the other banks."""
DEVELOPMENT = ["arc", "mathfish", "afu", "dbe_kt22", "baidu_biology", "gate", "tal", "exercism"]


def load_bank(name: str) -> Bank:
    """The bank of that name. Its files are downloaded the first time."""
    return own_bank(name) or _published(name)


def language(name: str) -> str:
    """The language of the bank's exercises. For the reader's own, it is found as "en", "zh" or "other"."""
    return language_of(own.texts) if (own := own_bank(name)) else _source(name).LANGUAGE


def fingerprint(name: str) -> str:
    """A short checksum of the bank's files and its reader's version. Nothing is downloaded."""
    if own := own_bank(name):
        parts = [repr([own.texts, own.tags, own.descriptions, *own.parents.items()])]
    else:
        parts = [name, str(_source(name).VERSION), *_source(name).FILES.values()]
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:16]


@cache
def _published(name: str) -> Bank:
    source = _source(name)
    files = {path: fetch(path, sha256) for path, sha256 in progress(source.FILES.items(), f"Fetching {name}")}
    bank = source.read(files)
    bank.labels.setflags(write=False)  # every caller gets this same array
    return bank


def _source(name: str) -> ModuleType:
    module = f"lib.datasets.{name}"
    if not (name.isidentifier() and find_spec(module) and hasattr(import_module(module), "FILES")):
        raise InputError(f"there is no bank {name!r}")
    return import_module(module)
