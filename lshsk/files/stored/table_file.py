"""A secondary table that many sketches share, as an .npz file. docs/formats.md describes it.

It is a run of segments that only ever grows. Each holds what one sketch added, and names the earlier entries that it
points to, so that reading a sketch decodes only the segments that it needs.
"""

import os
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np

from lshsk.core.secondary import SecondaryTable
from lshsk.core.tree.boxes import Extent
from lshsk.core.tree.nodes import DIGEST_BYTES, Edge, Entry, Node
from lshsk.errors import DamagedError, InputError, LshskError, VersionError
from lshsk.files.stored import npz
from lshsk.files.stored.dag_codec import DagReader, DagWriter, Model, require
from lshsk.files.stored.range_coder import RangeCoder

KIND = "table"
MEMBER = f"{KIND}1"
SEGMENT = np.dtype([("root", f"V{DIGEST_BYTES}"), ("bytes", "<u4"), ("entries", "<u4")])


class TableFile:
    def __init__(self, data: bytes | None = None) -> None:
        self.segments: list[bytes] = []
        self.firsts = [0]
        """The number of each segment's first entry, and of the next one's."""
        self.by_root: dict[bytes, int] = {}
        self.roots: dict[int, Node] = {}
        self.entries: dict[int, Entry] = {}
        self.numbers: dict[Entry, int] = {}
        if data is not None:
            self.catch_up(data)

    def catch_up(self, data: bytes) -> None:
        """Take in the segments that have been added to the file. If it is another table now, start afresh."""
        arrays = npz.unpack(data)
        if MEMBER not in arrays:
            is_newer = any(name.startswith(KIND) and name[len(KIND) :].isdigit() for name in arrays)
            raise VersionError("it was written by a newer lshsk") if is_newer else InputError("it is not a table")
        coded, rows = arrays[MEMBER].tobytes(), arrays.get("segments")
        if rows is None or rows.dtype != SEGMENT or rows.ndim != 1 or rows["bytes"].sum() != len(coded):
            raise DamagedError("it is damaged")
        roots, stops = rows["root"].tolist(), rows["bytes"].cumsum().tolist()
        if len(set(roots)) < len(roots):
            raise DamagedError("it is damaged")
        if roots[: len(self.by_root)] != list(self.by_root):
            vars(self).update(vars(TableFile()))
        for number in range(len(self.segments), len(rows)):
            _, length, count = rows[number].tolist()
            self._append(roots[number], coded[stops[number] - length : stops[number]], count)

    def dumps(self) -> bytes:
        rows = zip(self.by_root, map(len, self.segments), np.diff(self.firsts).tolist(), strict=True)
        coded = np.frombuffer(b"".join(self.segments), np.uint8)
        return npz.pack({MEMBER: coded, "segments": np.array(list(rows), SEGMENT)})

    def root(self, digest: bytes) -> Node | None:
        if (segment := self.by_root.get(digest)) is None:
            return None
        needed, waiting = set(), {segment} - self.roots.keys()
        while waiting:
            needed.add(number := waiting.pop())
            owners = {bisect_right(self.firsts, known) - 1 for known in self._header(number)[2]}
            waiting |= {owner for owner in owners if owner not in needed and owner not in self.roots}
        for number in sorted(needed):
            self._decode(number)
        require(self.roots[segment].digest == digest)
        return self.roots[segment]

    def decode_all(self) -> None:
        for number in range(len(self.segments)):
            if number not in self.roots:
                self._decode(number)

    def add(self, root: Node, dimensions: int) -> None:
        """Store whatever the table lacks of this DAG."""
        if root.digest in self.by_root:
            return
        if len(self.roots) < len(self.segments):
            self.decode_all()
        known = sorted(set(self._known_under(root, set())))
        coder, local = RangeCoder(), self._local_table(known)
        coder.write(Model.HEADER, [dimensions, len(known)])
        coder.write(Model.PART, np.diff(known, prepend=0))
        writer = DagWriter(coder, local, dimensions)
        writer.edge(Edge(writer.zero, root), writer.zero, Extent(writer.zero, writer.zero))
        self._append(root.digest, coder.finish().tobytes(), len(local.entries) - len(known))
        self._keep(len(self.segments) - 1, root, local.entries[len(known) :])

    def _known_under(self, entry: Entry, seen: set[Entry]) -> Iterator[int]:
        if entry in self.numbers:
            yield self.numbers[entry]
        elif entry not in seen:
            seen.add(entry)
            for child in entry.children():
                yield from self._known_under(child, seen)

    def _local_table(self, known: list[int]) -> SecondaryTable[Entry]:
        local: SecondaryTable[Entry] = SecondaryTable()
        for number in known:
            local.add(self.entries[number])
        return local

    def _append(self, root: bytes, coded: bytes, count: int) -> None:
        self.by_root[root] = len(self.segments)
        self.segments.append(coded)
        self.firsts.append(self.firsts[-1] + count)

    def _keep(self, segment: int, root: Node, entries: list[Entry]) -> None:
        self.roots[segment] = root
        for number, entry in enumerate(entries, self.firsts[segment]):
            self.entries[number], self.numbers[entry] = entry, number

    def _header(self, segment: int) -> tuple[RangeCoder, int, list[int]]:
        coder = RangeCoder(np.frombuffer(self.segments[segment], np.uint8))
        dimensions, count = coder.read(Model.HEADER, 2).tolist()
        known = coder.read(Model.PART, count).cumsum().tolist()
        require(dimensions in (2, 3) and all(0 <= number < self.firsts[segment] for number in known))
        return coder, dimensions, known

    def _decode(self, segment: int) -> None:
        coder, dimensions, known = self._header(segment)
        reader = DagReader(coder, local := self._local_table(known), dimensions)
        root = reader.edge(reader.zero, Extent(reader.zero, reader.zero)).node
        require(len(local.entries) - len(known) == self.firsts[segment + 1] - self.firsts[segment])
        self._keep(segment, root, local.entries[len(known) :])


def name_from(sketch_path: str | os.PathLike[str], table_path: str | os.PathLike[str]) -> str:
    """How a sketch names its table: by the way from its own folder, so that the two can move together."""
    table, folder = Path(table_path).resolve(), Path(sketch_path).resolve().parent
    return (Path(os.path.relpath(table, folder)) if table.drive == folder.drive else table).as_posix()


def version_of(path: Path) -> tuple[int, ...] | None:
    """A table only grows, so its size tells of every change even where the clock is coarse."""
    with suppress(FileNotFoundError):
        status = path.stat()
        return status.st_ino, status.st_mtime_ns, status.st_size
    return None


def look_up(sketch_path: str | os.PathLike[str], name: str, digest: bytes) -> Node:
    path = Path(os.path.normpath(Path(sketch_path).resolve().parent / name))
    if not os.path.isfile(path):  # noqa: PTH113, since a Path raises for a name that is too long.
        raise InputError(f"its shared table {path} is missing")
    try:
        root = _opened(path, version_of(path)).root(digest)
    except LshskError as error:
        raise type(error)(f"cannot read its shared table {path}: {error}") from error
    except OSError as error:
        raise InputError(f"cannot read its shared table {path}: {error.strerror}") from error
    if root is None:
        raise InputError(f"{path} is not the shared table that this sketch was stored in, or is an older copy of it")
    return root


@lru_cache(2)
def _opened(path: Path, version: object) -> TableFile:
    """Kept for the next sketch of a batch, until the file changes."""
    return TableFile(path.read_bytes())
