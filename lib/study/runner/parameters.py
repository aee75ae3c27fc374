"""Profiles and `-p`: reading them, and refusing a wrong value before anything runs."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from string import Template
from typing import Any

import yaml

from conceptlink.errors import InputError
from lib.study.folders import ROOT

PROFILES = ROOT / "notebooks" / "profiles"
KINDS = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    list: "a list",
    dict: "a mapping",
}


def read_profile(name: str, **values: Any) -> dict[str, Any]:
    """A parameter file, by name or path, with `values` in place of its $words.

    A key that is a notebook's name holds parameters for that notebook alone.
    """
    path = Path(name) if name.endswith((".yaml", ".yml")) else PROFILES / f"{name}.yaml"
    try:
        text = Template(path.read_text(encoding="utf-8-sig"))
        return dict(yaml.safe_load(text.safe_substitute({k: json.dumps(v) for k, v in values.items()})) or {})
    except (OSError, ValueError, TypeError, yaml.YAMLError) as error:
        raise InputError(f"the profile {name!r} cannot be read: {error}") from error


def check(name: str, value: Any, default: Any, annotation: Any = None) -> None:
    """A value must be shaped like its default and not be empty, unless the parameters cell annotates its type."""
    if annotation is None:
        _check_shape(name, value, default)
    elif not isinstance(value, annotation) or isinstance(value, bool):
        raise InputError(f"the parameter {name} must be {getattr(annotation, '__name__', annotation)}, not {value!r}")
    elif value and default:
        _check_shape(name, value, default)
    least = 0 if name.endswith(("shots", "sizes")) else 1
    for number in _numbers(value):
        if number < 0 or (number < least and isinstance(number, int)):
            raise InputError(f"the parameter {name} must be at least {least}, not {number}")


def _check_shape(name: str, value: Any, default: Any) -> None:
    kind = type(default)
    if default is None or (kind is float and type(value) is int):
        return
    if type(value) is not kind:
        raise InputError(f"the parameter {name} needs {KINDS.get(kind, kind)} such as {default!r}, not {value!r}")
    if examples := _items(default):
        if not value:
            raise InputError(f"the parameter {name} cannot be empty")
        example = next((item for item in examples if isinstance(item, float)), examples[0])
        for item in _items(value):
            _check_shape(name, item, example)


def _items(value: Any) -> list[Any]:
    return list(value.values()) if isinstance(value, Mapping) else value if isinstance(value, list) else []


def _numbers(value: Any) -> Iterator[float]:
    if type(value) in (int, float):
        yield value
    for item in _items(value):
        yield from _numbers(item)
