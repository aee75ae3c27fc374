"""Public files, pinned by `OWNER/REPO/COMMIT/PATH` and SHA-256."""

import hashlib
import os
from functools import cache
from pathlib import Path
from urllib.parse import quote

from conceptlink.errors import InputError
from conceptlink.files import cache_folder

GITHUB = "https://raw.githubusercontent.com"
TIMEOUT = (5, 30)
"""Seconds to wait for a connection, and for the next bytes."""


def pins(prefix: str) -> dict[str, str]:
    """The checksum of each file in `SHA256SUMS` whose path begins with `prefix`, in order of path."""
    if found := {path: sha256 for path, sha256 in _listed().items() if path.startswith(prefix)}:
        return found
    raise InputError(f"no file is pinned under {prefix!r} in lib/datasets/SHA256SUMS")


def pinned(prefix: str) -> list[str]:
    """The pinned paths that begin with `prefix`, sorted."""
    return list(pins(prefix))


def checksum(prefix: str) -> str:
    """One short checksum for all the files pinned under `prefix`. Nothing is downloaded."""
    return hashlib.sha256(" ".join(pins(prefix).values()).encode()).hexdigest()[:16]


def local(*files: Path) -> dict[str, str]:
    """Pins for files on this machine, as they are now."""
    return {str(file.resolve()): _sha256(file) for file in files}


def fetch(path: str, sha256: str | None = None) -> Path:
    """A checked copy of the file. `sha256` is needed only for a path that is not in `SHA256SUMS`."""
    sha256 = sha256 or _listed().get(path)
    if not sha256:
        raise InputError(f"{path} is not pinned in lib/datasets/SHA256SUMS")
    if Path(path).is_absolute():
        return _checked(Path(path), sha256)
    source = os.environ.get("CONCEPTLINK_MIRROR") or GITHUB
    try:
        if source.startswith(("http://", "https://")):
            return _download(source, path, sha256)
        return _checked(Path(source).expanduser() / path, sha256)
    except (OSError, ValueError) as error:  # the errors of requests are OSErrors; pooch reports a wrong hash by value
        raise InputError(
            f"{path} could not be had from {source}: {_cause(error)}. "
            "Set CONCEPTLINK_MIRROR to a folder or URL that holds the original file at this path."
        ) from None


def _download(source: str, path: str, sha256: str) -> Path:
    import pooch

    pooch.get_logger().setLevel("WARNING")
    file = cache_folder() / "data" / path
    url = f"{source.rstrip('/')}/{quote(path)}"
    return Path(pooch.retrieve(url, sha256, file.name, file.parent, downloader=pooch.HTTPDownloader(timeout=TIMEOUT)))


def _checked(file: Path, sha256: str) -> Path:
    if _sha256(file) != sha256:
        raise InputError(f"{file} has changed since it was pinned")
    return file


def _cause(error: OSError | ValueError) -> str:
    if hasattr(error, "response"):
        return "the server " + ("is unreachable" if error.response is None else f"said {error.response.status_code}")
    if isinstance(error, OSError):
        return error.strerror or str(error)
    return "it has been altered (its SHA-256 is not the pinned one)"


def _sha256(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


@cache
def _listed() -> dict[str, str]:
    lines = Path(__file__).with_name("SHA256SUMS").read_text(encoding="utf-8").splitlines()
    return dict(sorted((path, sha256) for sha256, path in (line.split(maxsplit=1) for line in lines if line)))
