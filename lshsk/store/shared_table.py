"""Adding to a shared table, so that neither a crash nor another writer loses what is in it."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from lshsk.core.tree.model import TreeSketch
from lshsk.core.tree.nodes import Surface
from lshsk.errors import InputError, LshskError
from lshsk.files.atomic import draft_in, write_file
from lshsk.files.stored import tree_file
from lshsk.files.stored.table_file import TableFile, name_from, version_of
from lshsk.store.catalog import flush_to_disk
from lshsk.store.lock import lock_on


class SharedTable:
    """One dictionary of nodes for many tree sketches. The file is made when the first is added."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path, self._file = Path(path), TableFile()
        self._version: tuple[int, ...] | None = None
        if self.path.suffix.lower() != ".npz":
            raise InputError(f"a shared table is an .npz file, not {path}")
        with self._naming():
            self._catch_up()

    def add(self, sketches: Iterable[TreeSketch]) -> None:
        """They are on the disk when this returns. Each call rewrites the file, so add many at a time."""
        sketches, target = list(sketches), self.path.resolve()
        if not sketches:
            return
        with self._naming():
            target.parent.mkdir(parents=True, exist_ok=True)
            with lock_on(target.parent, f".{target.name}.lock", "the table") as try_to_lock:
                while not try_to_lock():
                    continue
                self._catch_up()
                # Until the write is done, what is in memory is ahead of the disk and is not to be trusted.
                stored, version, self._version = len(self._file.segments), self._version, ()
                for sketch in sketches:
                    self._file.add(sketch.root.node, len(sketch.shape))
                if len(self._file.segments) > stored:
                    _replace_durably(target, self._file.dumps())
                    version = version_of(target)
                self._version = version

    def save(self, sketch: TreeSketch, path: str | os.PathLike[str]) -> None:
        """As `lshsk.save`, but the file holds only a pointer into the table."""
        write_file(path, self.pointer(sketch, path))

    def pointer(self, sketch: TreeSketch, path: str | os.PathLike[str]) -> bytes:
        """The bytes that `save` would write. The sketch is added if need be."""
        if Path(path).resolve() == self.path.resolve():
            raise InputError(f"{path} is the shared table: choose another name for the sketch")
        if sketch.root.node.digest not in self._file.by_root or self._version != version_of(self.path):
            self.add([sketch])
        return tree_file.dumps(sketch, name_from(path, self.path))

    def summary(self) -> dict[str, Any]:
        with self._naming():
            self._file.decode_all()
        surfaces = sum(isinstance(entry, Surface) for entry in self._file.numbers)
        return {"sketches": len(self._file.segments), "nodes": len(self._file.numbers) - surfaces, "surfaces": surfaces}

    def _catch_up(self) -> None:
        if (version := version_of(self.path)) is None:
            self._file = TableFile()
        elif version != self._version:
            self._file.catch_up(self.path.read_bytes())
        self._version = version

    @contextmanager
    def _naming(self) -> Iterator[None]:
        try:
            yield
        except LshskError as error:
            raise type(error)(f"cannot use {self.path} as a shared table: {error}") from error
        except OSError as error:
            raise InputError(f"cannot use {self.path} as a shared table: {error.strerror}") from error


def _replace_durably(target: Path, data: bytes) -> None:
    with draft_in(target.parent) as draft:
        Path(draft).write_bytes(data)
        with suppress(FileNotFoundError):
            Path(draft).chmod(target.stat().st_mode)
        flush_to_disk(Path(draft))
        Path(draft).replace(target)
    flush_to_disk(target.parent)
