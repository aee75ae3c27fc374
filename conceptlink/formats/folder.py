"""The output folder. Nothing in it that conceptlink did not write itself is ever lost."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from conceptlink.errors import InputError
from conceptlink.files import write_atomically

FORMAT = 2
MEMORY = ".conceptlink.json"
TEXTS = "tags.csv"
"""The memory holds the same texts as this file, so it is kept as private."""


def read_memory(folder: Path) -> dict[str, Any]:
    """What earlier runs noted in the folder. Without it, every file there counts as the user's own work."""
    try:
        memory = json.loads((folder / MEMORY).read_bytes())
        newer = memory["format"] > FORMAT
    except (OSError, ValueError, KeyError, TypeError):
        return {}
    if newer:
        raise InputError(f"{folder} was written by a later conceptlink: upgrade, or choose another --out")
    return memory


class Folder:
    """A folder about to receive the files `names`, as it was when the run began."""

    def __init__(self, path: Path, names: Iterable[str]) -> None:
        if any(part.exists() and not part.is_dir() for part in [path, *path.parents]):
            raise InputError(f"--out {path} is a file, or lies under one: name a folder")
        self.path = path
        self.memory = read_memory(path)
        self._found = {name: file_checksum(path / name) for name in names}

    def has(self, name: str) -> bool:
        return self._found[name] is not None

    def edited(self, name: str) -> bool:
        """Whether the file is there and is not as conceptlink left it."""
        return self.has(name) and self._found[name] != self.memory.get("files", {}).get(name)

    def name_of(self, file: Path) -> str | None:
        """Which of the outputs `file` is, if any."""
        return next((name for name in self._found if self.has(name) and _same(file, self.path / name)), None)

    def protect(self, inputs: Iterable[Path | None]) -> None:
        """Refuse to run if an output would replace one of these."""
        for file in filter(None, inputs):
            if self.name_of(file):
                raise InputError(f"{file} would be overwritten by the output: rename it, or choose another --out")

    def write(self, files: Mapping[str, bytes], **memory: Any) -> list[Path]:
        """Replace each file in one step. Those that were edited are first copied to `backup/`; returns the copies.

        `memory` is stored before any file is replaced, and the checksums after: a crash leaves files that count as
        edited, which is safe.
        """
        for name in files:
            if file_checksum(self.path / name) != self._found[name]:
                raise InputError(f"{self.path / name} was saved during the run, so nothing was written: run again")
        copies = [self._back_up(name) for name in files if self.edited(name)]
        if not self.memory and (self.path / MEMORY).exists() and not read_memory(self.path):
            copies.append(self._back_up(MEMORY))
        if memory:
            self._remember({}, memory)
        for name, content in files.items():
            try:
                write_atomically(self.path / name, content)
            except PermissionError as error:
                raise InputError(f"{self.path / name} is read-only, or open in another program: close it") from error
        self._remember({name: hashlib.sha256(content).hexdigest() for name, content in files.items()}, {})
        return copies

    def discard(self, names: Iterable[str]) -> None:
        """Remove those of these files that an earlier run wrote and nobody has edited."""
        for name in names:
            if self.has(name) and not self.edited(name):
                (self.path / name).unlink(missing_ok=True)

    def _remember(self, checksums: dict[str, str], memory: dict[str, Any]) -> None:
        """Add to the memory. A key whose value is None is dropped."""
        latest = read_memory(self.path)  # the other command may have written here meanwhile
        memory = {**latest, **memory, "format": FORMAT, "files": latest.get("files", {}) | checksums}
        content = json.dumps({key: value for key, value in memory.items() if value is not None}).encode()
        write_atomically(self.path / MEMORY, content, like=self.path / TEXTS)

    def _back_up(self, name: str) -> Path:
        file = self.path / name
        saved = datetime.fromtimestamp(file.stat().st_mtime)
        copy = self.path / "backup" / f"{file.stem}.{saved:%Y%m%d-%H%M%S}.{str(file_checksum(file))[:6]}{file.suffix}"
        write_atomically(copy, file.read_bytes(), like=file)
        return copy


def file_checksum(file: Path) -> str | None:
    """The SHA-256 of a file, or None if there is none."""
    if not file.exists():
        return None
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _same(first: Path, second: Path) -> bool:
    return first.exists() and first.samefile(second)
