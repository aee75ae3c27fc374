"""Embeddings on disk, under a checksum of the model and the text. No text is stored."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager

from conceptlink.errors import InputError
from conceptlink.files import cache_folder


def read(keys: Iterable[bytes]) -> dict[bytes, bytes]:
    """The vectors that the cache holds, of those asked for."""
    with _database() as database:
        rows = (database.execute("SELECT key, vector FROM vectors WHERE key = ?", [key]).fetchone() for key in keys)
        return dict(filter(None, rows))


def write(vectors: Mapping[bytes, bytes]) -> None:
    """Keep these vectors: all of them, or after a crash none."""
    with _database() as database:
        database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", vectors.items())


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    path = cache_folder() / "embeddings-1.sqlite"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=60)) as database, database:
            database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
            yield database
    except (OSError, sqlite3.DatabaseError) as error:
        raise InputError(
            f"the embedding cache {path} cannot be used ({error}): delete it, or name another folder in "
            "CONCEPTLINK_CACHE"
        ) from error
