"""Where the cache is, and writing a file whole or not at all."""

import os
import stat
import uuid
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    """The home of downloads and embeddings."""
    return Path(os.environ.get("CONCEPTLINK_CACHE") or user_cache_path("conceptlink"))


def write_atomically(path: Path, content: bytes, like: Path | None = None) -> None:
    """Replace `path` in one step, so that neither a crash nor a second writer leaves half a file.

    It keeps its permissions, less any that the file `like` does not grant to others.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            mode = stat.S_IMODE((path if path.exists() else partial).stat().st_mode)
            if like and like.exists():
                mode &= like.stat().st_mode | stat.S_IRWXU
            if mode != stat.S_IMODE(partial.stat().st_mode):  # some file systems refuse any chmod
                partial.chmod(mode)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
