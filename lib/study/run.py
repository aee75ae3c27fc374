"""A run: one measurement, named by everything that decides its result.

A *task* is a module of `lib.study` that defines, for the JSON parameters of a run:

- `identity(**params)`: data checksums, versions and all settings, found without loading any data;
- `models(**params)`: the pretrained models that it needs;
- `rough_seconds(**params)`: its cost on two cores, for the estimate of time left;
- `measure(**params)`: the result as JSON values, with an optional array under "scores";
- `headline(result)` and `TOLERANCE`: the figures that a repeat must match, and how closely.
"""

import hashlib
import json
import os
import platform
import sys
import time
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib import import_module
from types import ModuleType
from typing import Any

from cpuinfo import get_cpu_info

from conceptlink.hub import revision

FORMAT = 1
LIBRARIES = [
    "numpy",
    "scipy",
    "sklearn",
    "torch",
    "transformers",
    "onnxruntime",
    "gensim",
    "spacy",
    "xgboost",
    "setfit",
]

Record = dict[str, Any]


@dataclass(frozen=True)
class Run:
    """A task and its parameters. `label` names the run in tables and is no part of its key."""

    task: str
    params: dict[str, Any]
    label: str = field(default="", compare=False)

    @property
    def module(self) -> ModuleType:
        return import_module(f"lib.study.{self.task}")

    @cached_property
    def identity(self) -> dict[str, Any]:
        return self.module.identity(**self.params)

    @cached_property
    def key(self) -> str:
        return digest([self.task, self.identity])

    def __str__(self) -> str:
        plain = (f"{name}={value}" for name, value in self.params.items() if isinstance(value, str | int | float))
        variant = [f"({self.label})"] if self.label and self.label != self.params.get("method") else []
        return " ".join([self.task, *plain, *variant])

    def measure(self) -> Record:
        """Compute the run, here and now."""
        start = time.perf_counter()
        result = self.module.measure(**self.params)
        return {
            "format": FORMAT,
            "task": self.task,
            "params": self.params,
            "identity": self.identity,
            "result": result,
            "seconds": round(time.perf_counter() - start, 2),
            "revisions": {model: revision(model) for model in self.module.models(**self.params)},
            **environment(),
        }


def digest(value: Any) -> str:
    """A short checksum of a JSON value."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]


def environment() -> dict[str, Any]:
    """The hardware, and the versions of the numerical libraries that this process has loaded."""
    hardware = {"cpu": _processor(), "cores": os.cpu_count(), "system": platform.system()}
    if torch := sys.modules.get("torch"):
        hardware["threads"] = torch.get_num_threads()
        hardware["gpu"] = torch.cuda.get_device_name() if torch.cuda.is_available() else None
    versions = {name: str(sys.modules[name].__version__) for name in LIBRARIES if name in sys.modules}
    return {"hardware": hardware, "libraries": {"python": platform.python_version(), **versions}}


@cache
def _processor() -> str:
    info = get_cpu_info()
    return f"{info.get('brand_raw', platform.machine())}, family {info.get('family', 'unknown')}"
