"""A notebook as a job: its parameters under a profile, the runs that it will ask for, and executing it."""

import logging
import re
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

import nbformat
import papermill

from conceptlink.errors import InputError
from conceptlink.files import write_atomically
from lib.study.folders import ROOT
from lib.study.run import Run
from lib.study.runner.parameters import check

FOLDER = ROOT / "notebooks"
logging.getLogger("papermill").setLevel(logging.ERROR)  # it takes an annotated parameter for an unknown one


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
    def parameters_cell(self) -> dict[str, Any]:
        return self._evaluate("parameters", {})

    @cached_property
    def defaults(self) -> dict[str, Any]:
        """What the `parameters` cell sets."""
        names = self.parameters_cell.items()
        return {name: value for name, value in names if name[0] != "_" and not isinstance(value, ModuleType)}

    def changes(self, *profiles: Mapping[str, Any]) -> dict[str, Any]:
        """The parameters of this notebook that differ from its defaults, checked. A later profile overrules."""
        given: dict[str, Any] = {}
        for profile in profiles:
            own = profile.get(self.name, {})
            if not isinstance(own, Mapping) or not own.keys() <= self.defaults.keys():
                raise InputError(
                    f"under {self.name}, a profile may set only {', '.join(self.defaults)}; it has {own!r}"
                )
            given |= {name: value for name, value in {**profile, **own}.items() if name in self.defaults}
        for name, value in given.items():
            check(name, value, self.defaults[name], self.parameters_cell.get("__annotations__", {}).get(name))
        return {name: value for name, value in given.items() if value != self.defaults[name]}

    def runs(self, changes: Mapping[str, Any]) -> list[Run]:
        """The runs that its cells tagged `grid` build."""
        names = self._evaluate("grid", {**self.parameters_cell, **changes})
        return list(_runs_in([value for name, value in names.items() if name[0] != "_"]))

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
        return names


def _runs_in(value: Any) -> Iterator[Run]:
    if isinstance(value, Run):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _runs_in(item)
