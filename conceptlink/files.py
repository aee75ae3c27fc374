"""Where the cache is, and writing a file whole or not at all."""

import os
import uuid
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    """The home of downloads and embeddings."""
    return Path(os.environ.get("CONCEPTLINK_CACHE") or user_cache_path("conceptlink"))


def write_atomically(path: Path, content: bytes) -> None:
    """Replace `path` in one step, so that neither a crash nor a second writer leaves half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
