"""Writing a file so that it appears whole or not at all."""

import os
from contextlib import suppress
from pathlib import Path

from lshsk.errors import InputError


class ExistsError(InputError):
    """A different file already has the output's name."""


def write_file(path: str | os.PathLike[str], data: bytes, replace: bool = True) -> None:
    """Make the folders on the way too. Without `replace`, an existing file must already hold the same bytes."""
    target = Path(path)
    try:
        if replace and target.exists() and not target.is_file():
            target.write_bytes(data)  # A pipe or a device must not be replaced by a file.
        else:
            _write_by_draft(target.resolve() if replace else target, data, replace)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def _write_by_draft(target: Path, data: bytes, replace: bool) -> None:
    draft = target.parent / f".lshsk-{os.urandom(8).hex()}.tmp"
    try:
        try:
            draft.write_bytes(data)
        except FileNotFoundError:
            target.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(data)
        if replace:
            with suppress(FileNotFoundError):
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        elif not _claim(draft, target) and not _holds(target, data):
            raise ExistsError(f"{target} exists and differs")
    finally:
        with suppress(OSError):
            draft.unlink()


def _claim(draft: Path, target: Path) -> bool:
    """Give the draft its name unless that is taken. Of two processes that link at once, only one succeeds."""
    try:
        os.link(draft, target)
    except OSError:  # The name is taken, or the file system has no hard links.
        if os.path.lexists(target):
            return False
        draft.rename(target)
    return True


def _holds(target: Path, data: bytes) -> bool:
    return target.is_file() and target.stat().st_size == len(data) and target.read_bytes() == data
