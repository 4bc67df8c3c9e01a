"""A file of named arrays, written once and then mapped.

    the columns, each at a multiple of 8 bytes
    (offset, rows) of each column, as uint64, ending on a block's end
    a uint32 checksum for each block of all the above

The file is named after its checksums, so the same contents get the same name, whoever writes them and however often.
"""

import hashlib
import mmap
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from lshsk.core.arrays import Lists
from lshsk.files.atomic import draft_in
from lshsk.store.checked import BLOCK_BYTES, Blocks, Column, checksums

SUFFIX = ".segment"
CHECKSUM_WINDOW = 1 << 24
Schema = Mapping[str, DTypeLike]


class ListColumn(NamedTuple):
    """Lists in a file, as the columns NAME and NAME_starts."""

    values: Column
    starts: Column

    def item(self, row: int) -> NDArray[Any]:
        return self.values.read(*self.starts.read(row, row + 2).tolist())

    def take(self, rows: NDArray[np.int64]) -> Lists:
        starts, stops = self.starts.gather(rows, rows + 2).reshape(-1, 2).T.astype(np.int64, order="C")
        return Lists.of(self.values.gather(starts, stops), stops - starts)


class ColumnFile:
    def __init__(self, path: Path, schema: Schema) -> None:
        with path.open("rb") as file:
            self.size = os.fstat(file.fileno()).st_size
            self._map = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if self.size else None
        count, surplus = divmod(self.size, BLOCK_BYTES + 4)
        contents, end = np.frombuffer(self._map or b"", np.uint8), count * BLOCK_BYTES
        blocks = Blocks(str(path), contents[:end], contents[end : end + 4 * count].view("u4"))
        self.damage = blocks.damage
        if surplus or not count:
            raise self.damage()
        self._whole = Column(blocks, np.dtype("u1"), 0, end)
        layout = Column(blocks, np.dtype("u8"), end - 16 * len(schema), 2 * len(schema)).read().reshape(-1, 2)
        self.columns = {
            name: Column(blocks, np.dtype(dtype), *place)
            for (name, dtype), place in zip(schema.items(), layout.tolist(), strict=True)
        }

    def lists(self, name: str) -> ListColumn:
        return ListColumn(self.columns[name], self.columns[f"{name}_starts"])

    def verify(self) -> None:
        for start in range(0, len(self._whole), CHECKSUM_WINDOW):
            self._whole.read(start, min(start + CHECKSUM_WINDOW, len(self._whole)))
            self.release()

    def release(self) -> None:
        """Let go of the pages read so far, so that one pass over a large file takes little memory."""
        if self._map and hasattr(mmap, "MADV_DONTNEED"):
            self._map.madvise(mmap.MADV_DONTNEED)


class ColumnWriter:
    """Writes every column of the schema, in any order, a piece at a time."""

    def __init__(self, file: IO[bytes], schema: Schema) -> None:
        self._file, self._schema = file, schema
        self._layout: dict[str, tuple[int, int]] = {}
        self._end = 0
        self.name = ""
        """The file's name, once it is whole."""

    def write(self, name: str, pieces: Iterable[NDArray[Any]]) -> None:
        self._file.seek(self._end)
        self._reserve(name, sum(self._put(name, piece) for piece in pieces))

    def write_lists(self, name: str, pieces: Iterable[Lists]) -> None:
        lengths = [np.zeros(1, np.int64)]
        self._file.seek(self._end)
        for piece in pieces:
            self._put(name, piece.values)
            lengths.append(piece.lengths)
        starts = np.concatenate(lengths).cumsum()
        self._reserve(name, int(starts[-1]))
        self.write(f"{name}_starts", [starts])

    def write_together(self, names: Sequence[str], rows: int, pieces: Iterable[Sequence[NDArray[Any]]]) -> None:
        """Several columns of `rows` rows, whose pieces come side by side."""
        cursors = {name: self._reserve(name, rows) for name in names}
        for side_by_side in pieces:
            for name, piece in zip(names, side_by_side, strict=True):
                self._file.seek(cursors[name])
                self._put(name, piece)
                cursors[name] = self._file.tell()

    def seal(self) -> None:
        layout = np.array([self._layout[name] for name in self._schema], "u8").tobytes()
        self._file.seek(self._end)
        self._file.write(bytes(-(self._end + len(layout)) % BLOCK_BYTES) + layout)
        self._file.seek(0)
        windows = iter(lambda: self._file.read(CHECKSUM_WINDOW), b"")
        sums = b"".join(checksums(window, i * CHECKSUM_WINDOW // BLOCK_BYTES).data for i, window in enumerate(windows))
        self._file.write(sums)
        self.name = hashlib.blake2b(sums, digest_size=12).hexdigest() + SUFFIX

    def _put(self, name: str, piece: NDArray[Any]) -> int:
        self._file.write(np.ascontiguousarray(piece, self._schema[name]).view(np.uint8).data)
        return len(piece)

    def _reserve(self, name: str, rows: int) -> int:
        offset, size = self._end, rows * np.dtype(self._schema[name]).itemsize
        self._layout[name] = offset, rows
        self._end += size + -size % 8
        return offset


@contextmanager
def new_column_file(folder: Path, schema: Schema) -> Iterator[ColumnWriter]:
    """The file appears under the writer's `name`, whole or not at all."""
    with draft_in(folder) as draft:
        with Path(draft).open("x+b") as file:
            writer = ColumnWriter(file, schema)
            yield writer
            writer.seal()
        Path(draft).replace(folder / writer.name)
