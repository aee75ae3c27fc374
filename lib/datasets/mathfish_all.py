"""All of `mathfish`, on all the standards: most have few exercises, and some have none."""

from collections.abc import Mapping
from pathlib import Path

from conceptlink.bank import Bank
from lib.datasets import mathfish
from lib.datasets.standards import standards

LANGUAGE, VERSION, FILES = mathfish.LANGUAGE, mathfish.VERSION, mathfish.FILES


def read(files: Mapping[str, Path]) -> Bank:
    bank = mathfish.read(files, least=1)
    descriptions = {code: row["description"] for code, row in sorted(standards().items()) if row["level"] == "Standard"}
    parents = {code: standards()[code]["parent"] for code in descriptions}
    return Bank.from_tags(bank.texts, bank.tags, list(descriptions), descriptions, parents=parents)
