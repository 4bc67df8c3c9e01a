"""Writing a file so that it appears whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from lshsk.errors import InputError

DRAFT_SUFFIX = ".draft"


class ExistsError(InputError):
    """A different file already has the output's name."""


def write_file(path: str | os.PathLike[str], data: bytes, replace: bool = True) -> None:
    """Make the folders on the way too. Without `replace`, an existing file must already hold the same bytes."""
    target = os.fspath(path)
    try:
        if replace and os.path.exists(target) and not os.path.isfile(target):
            _write(target, data)  # A pipe or a device must not be replaced by a file.
        else:
            _write_by_draft(os.path.realpath(target) if replace else target, data, replace)
    except OSError as error:
        raise InputError(f"cannot write {target}: {error.strerror}") from error


@contextmanager
def draft_in(folder: str | os.PathLike[str]) -> Iterator[str]:
    """A name to write under before renaming. What is left under it is deleted."""
    draft = os.path.join(folder, f".lshsk-{os.urandom(8).hex()}{DRAFT_SUFFIX}")
    try:
        yield draft
    finally:
        with suppress(OSError):
            os.unlink(draft)


def _write(name: str, data: bytes) -> None:
    with open(name, "wb") as file:
        file.write(data)


def _write_by_draft(target: str, data: bytes, replace: bool) -> None:
    folder = os.path.dirname(target)
    with draft_in(folder) as draft:
        try:
            _write(draft, data)
        except FileNotFoundError:
            os.makedirs(folder or ".", exist_ok=True)
            _write(draft, data)
        if replace:
            with suppress(FileNotFoundError):
                os.chmod(draft, os.stat(target).st_mode)
            os.replace(draft, target)
        elif not _claim(draft, target) and not _holds(target, data):
            raise ExistsError(f"{target} exists and differs")


def _claim(draft: str, target: str) -> bool:
    """Give the draft its name unless that is taken. Of two processes that link at once, only one succeeds."""
    try:
        os.link(draft, target)
    except OSError:  # The name is taken, or the file system has no hard links.
        if os.path.lexists(target):
            return False
        os.rename(draft, target)
    return True


def _holds(target: str, data: bytes) -> bool:
    if not os.path.isfile(target):
        return False
    with open(target, "rb") as file:
        return file.read(len(data) + 1) == data
