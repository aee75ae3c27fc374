"""A notebook as a job: its parameters under a profile, the runs that it will ask for, and executing it."""

import re
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import nbformat
import papermill
import yaml

from conceptlink.errors import InputError
from conceptlink.files import write_atomically
from lib.study.folders import ROOT
from lib.study.run import Run

FOLDER = ROOT / "notebooks"


def read_profile(name: str) -> dict[str, Any]:
    """A parameter file, by name or path. A key that is a notebook's name holds parameters for that notebook alone."""
    path = Path(name) if name.endswith((".yaml", ".yml")) else FOLDER / "profiles" / f"{name}.yaml"
    try:
        return dict(yaml.safe_load(path.read_bytes()) or {})
    except (OSError, ValueError, TypeError, yaml.YAMLError) as error:
        raise InputError(f"the profile {name!r} cannot be read: {error}") from error


@dataclass(frozen=True)
class Notebook:
    path: Path

    @classmethod
    def all(cls) -> list["Notebook"]:
        return [cls(path) for path in sorted(FOLDER.glob("[0-9]*.ipynb"))]

    @property
    def name(self) -> str:
        return self.path.stem

    @cached_property
    def defaults(self) -> dict[str, Any]:
        """What the `parameters` cell sets."""
        return self._evaluate("parameters", {})

    def changes(self, profile: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
        """The parameters of this notebook that differ from its defaults."""
        given = {**profile, **profile.get(self.name, {}), **overrides}
        return {name: given[name] for name, default in self.defaults.items() if given.get(name, default) != default}

    def runs(self, changes: Mapping[str, Any]) -> list[Run]:
        """The runs that its cells tagged `grid` build."""
        return list(_runs_in(self._evaluate("grid", {**self.defaults, **changes})))

    def execute(self, changes: Mapping[str, Any], folder: Path) -> None:
        """Run it in a fresh kernel, and write it to `folder` if every cell succeeds."""
        with tempfile.TemporaryDirectory() as scratch:
            try:
                executed = papermill.execute_notebook(
                    self.path,
                    Path(scratch, self.path.name),
                    dict(changes),
                    progress_bar=False,
                    request_save_on_cell_execute=False,
                    # Progress then reaches the terminal, and stays out of the notebook.
                    extra_arguments=["--IPKernelApp.capture_fd_output=False", "--log-level=CRITICAL"],
                )
            except papermill.PapermillExecutionError as error:
                trace = "" if error.ename == "InputError" else re.sub(r"\x1b\[[\d;]*m", "", "\n".join(error.traceback))
                summary = f"{self.name} failed in cell {error.exec_count}: {error.ename}: {error.evalue}"
                raise InputError(f"{summary}\n{trace}".strip()) from error
        # Clock times and scratch paths would change the file on every run.
        executed.metadata.pop("papermill", None)
        for cell in executed.cells:
            cell.metadata = {"tags": cell.metadata["tags"]} if cell.metadata.get("tags") else {}
        write_atomically(folder / self.path.name, f"{nbformat.writes(executed)}\n".encode())

    def _evaluate(self, tag: str, names: dict[str, Any]) -> dict[str, Any]:
        for cell in nbformat.read(self.path, as_version=4).cells:
            if tag in cell.metadata.get("tags", ()):
                exec(compile(cell.source, self.name, "exec"), names)
        return {name: value for name, value in names.items() if not name.startswith("_")}


def _runs_in(value: Any) -> Iterator[Run]:
    if isinstance(value, Run):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _runs_in(item)
