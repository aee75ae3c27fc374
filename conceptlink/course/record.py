"""The record: every exercise of the bank, and what the user has decided about it.

It is the one source of truth in an output folder. `tags.csv`, `tags.xlsx` and `tagged.xml` are views of it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from conceptlink.formats.names import fold_all
from conceptlink.formats.sheet import Stamp

Tags = Sequence[str]


def same(first: Tags | None, second: Tags | None) -> bool:
    """Whether two lists name the same concepts. None, which is no word at all, differs from no concept."""
    return first is second if first is None or second is None else fold_all(first) == fold_all(second)


@dataclass
class Decision:
    """Tags that the user changed or confirmed. None takes their word back, so that the exercise is predicted."""

    tags: Tags | None
    place: str
    """The file and row in which it was made."""


@dataclass
class Entry:
    """An exercise and its history."""

    key: str
    id: str
    text: str
    others: Sequence[str] = ()
    plain: str | None = None
    """`text` without its markup, if it has any."""
    content: dict[str, str] = field(default_factory=dict)
    """Checksums of its parts, by which it is known in the bank."""
    present: bool = True
    """Whether the bank still has it."""
    place: str = ""

    bank: Tags | None = None
    """The tags that the original bank gave it when last read."""
    bank_version: int = 0
    """How many decisions there were then."""
    by_file: dict[str, Tags] = field(default_factory=dict)
    """The tags that each bank file, by its name, last gave it."""
    decisions: list[Decision] = field(default_factory=list)
    mark: str = ""
    suggested: Tags | None = None
    """The prediction that the first decision answered; None if the exercise came tagged."""

    past: list[Tags] = field(default_factory=list)
    """All the tags that the user ever gave it."""
    offered: list[Tags] = field(default_factory=list)
    """All that was ever predicted for it, the latest last."""
    unmarked: list[Tags] = field(default_factory=list)
    """Predictions that format 1 sent to Moodle, where nothing marks them."""
    taken: list[str] = field(default_factory=list)
    """Checksums of the edits that have been read, which are no news when an older copy brings them again."""

    @property
    def given(self) -> Tags | None:
        """The user's word: the last decision, or else the bank's tags."""
        return self.decisions[-1].tags if self.decisions else self.bank

    @property
    def tagged_in_bank(self) -> bool:
        """Whether it came tagged, as opposed to being checked later or not at all."""
        return self.given is not None and self.suggested is None

    @property
    def tagged_at(self) -> str:
        return self.decisions[-1].place if self.decisions else self.place

    @property
    def readable(self) -> str:
        """What the tagger reads."""
        return str(self.text if self.plain is None else self.plain)

    def had(self, tags: Tags | None) -> bool:
        return any(same(tags, old) for old in self.past)

    def set_bank(self, tags: Tags | None) -> None:
        self.bank, self.bank_version = tags, len(self.decisions)
        self._keep(tags)

    def decide(self, tags: Tags | None, place: str) -> None:
        self.decisions.append(Decision(tags, place))
        self._keep(tags)

    def show(self, tags: Tags) -> None:
        """Note the tags that the views get: a prediction, or the user's word as the concept list spells it."""
        if self.given is None:
            self.offer(tags)
        elif self.decisions:
            self.decisions[-1].tags = tags
        else:
            self.bank = tags
        self._keep(self.given)

    def offer(self, tags: Tags) -> None:
        self.offered = [*(old for old in self.offered if not same(old, tags)), tags]

    def stamp(self, tags: Tags) -> Stamp:
        """The stamp of a row that shows these tags."""
        return Stamp.of(self.key, self.given is None, len(self.decisions), tags)

    def _keep(self, tags: Tags | None) -> None:
        if tags is not None and not self.had(tags):
            self.past.append(tags)


@dataclass
class Record:
    """The entries, in the order of the bank, and what a run on a view needs of the last run."""

    entries: list[Entry] = field(default_factory=list)
    others: list[str] = field(default_factory=list)
    """The titles of the carried columns."""
    concepts: Sequence[str] = ()
    syllabus: list[list[str]] | None = None
    """The header and rows of the concept list, if there was one."""
    banks: list[str] = field(default_factory=list)
    """Checksums of the bank files that have been read."""

    @property
    def present(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.present]

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        entries = [
            Entry(**entry | {"decisions": [Decision(**decision) for decision in entry.get("decisions", [])]})
            for entry in stored["entries"]
        ]
        return cls(entries, **{name: value for name, value in stored.items() if name != "entries"})

    def to_json(self) -> dict[str, Any]:
        """Without the fields that have their default, and the entries that have neither a row nor a word on them."""
        blank = vars(Entry("", "", "")) | {"key": None, "id": None, "text": None}
        entries = []
        for entry in self.entries:
            if entry.present or entry.past:
                fields = vars(entry) | {"decisions": list(map(vars, entry.decisions))}
                entries.append({name: value for name, value in fields.items() if value != blank[name]})
        return vars(self) | {"entries": entries}
