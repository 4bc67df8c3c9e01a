"""One writer at a time. SQLite's lock works on every system and between threads, ends with its process, and is not
inherited by forks."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from lshsk.errors import InputError

LOCK_FILE = "lshsk-index.lock"
WAIT_SECONDS = 0.2


@contextmanager
def lock_on(folder: Path, name: str = LOCK_FILE, what: str = "the index") -> Iterator[Callable[[], bool]]:
    """Gives a function that tries for the lock for a moment. Once taken, it is held until the block ends."""
    with suppress(FileExistsError):  # To open and close a file that this process has locked would unlock it.
        (folder / name).touch(exist_ok=False)
    try:
        with closing(sqlite3.connect(folder / name, timeout=WAIT_SECONDS, isolation_level=None)) as database:
            yield lambda: _try_to_lock(database)
    except sqlite3.Error as error:
        cause = "it is read-only" if error.sqlite_errorcode == sqlite3.SQLITE_READONLY else error
        raise InputError(f"{folder}: cannot write to {what}: {name}: {cause}") from error


def _try_to_lock(database: sqlite3.Connection) -> bool:
    """The write, never committed, fails if the file is read-only."""
    try:
        database.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE; PRAGMA user_version = 1")
    except sqlite3.Error as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        return False
    return True
