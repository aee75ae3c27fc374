"""A fitted tagger in a folder: `tagger.json`, and its arrays in a safetensors file that it names."""

import hashlib
import json
from pathlib import Path

from safetensors import SafetensorError
from safetensors import numpy as safetensors

from conceptlink.errors import InputError
from conceptlink.files import write_atomically
from conceptlink.linking.linker import Linker, linker

FORMAT = 1


def save(tagger: Linker, folder: str | Path) -> None:
    """Write the tagger. One saved there before is replaced in one step, and other files are left alone."""
    method = type(tagger).__module__.removeprefix("conceptlink.linking.").partition(".")[0]
    if not hasattr(tagger, "state"):
        raise InputError(f"the method {method} cannot be saved")
    if not hasattr(tagger, "concepts"):
        raise InputError("call fit before saving")
    facts, arrays = tagger.state()
    content = safetensors.save({name: array.copy(order="C") for name, array in arrays.items()})
    description = {
        "format": FORMAT,
        "method": method,
        "version": tagger.version,
        "settings": tagger.settings(),
        "concepts": tagger.concepts,
        "arrays": _checksum(content),
        "state": facts,
    }
    folder = Path(folder)
    arrays_file = _arrays_file(folder, _checksum(content))
    try:
        write_atomically(arrays_file, content)
        write_atomically(folder / "tagger.json", json.dumps(description, ensure_ascii=False, default=str).encode())
        for earlier in set(folder.glob(_arrays_file(folder, "[0-9a-f]" * 16).name)) - {arrays_file}:
            earlier.unlink()
    except OSError as error:
        raise InputError(f"the tagger cannot be saved in {folder}: {error}") from error


def load(folder: str | Path) -> Linker:
    """The tagger that `save` wrote, ready to score."""
    try:
        description = json.loads(Path(folder, "tagger.json").read_bytes())
        if description["format"] != FORMAT:
            raise ValueError(f"it has format {description['format']}, and this conceptlink reads format {FORMAT}")
        tagger = linker(description["method"], **description["settings"])
        if description["version"] > tagger.version:
            raise ValueError(f"it has version {description['version']} of the method, from a later conceptlink")
        content = _arrays_file(Path(folder), description["arrays"]).read_bytes()
        if _checksum(content) != description["arrays"]:
            raise ValueError("its arrays have changed since it was saved")
        tagger.concepts, tagger.losses = tuple(description["concepts"]), []
        tagger.restore(description["state"], safetensors.load(content))  # type: ignore[attr-defined]
    except (OSError, ValueError, KeyError, TypeError, AttributeError, SafetensorError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"no tagger can be loaded from {folder}: {cause}") from error
    return tagger


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _arrays_file(folder: Path, checksum: str) -> Path:
    return folder / f"tagger-{checksum}.safetensors"
