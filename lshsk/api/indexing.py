"""An index of images: keep it up to date, and search it."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from lshsk.api.cropping import crop, whole_pixels
from lshsk.api.sources import Input, as_picture, least_score, read
from lshsk.core.geometry.curves import CurveArray
from lshsk.core.picture import Picture
from lshsk.core.sketch.model import Sketch
from lshsk.core.sketches import AnySketch
from lshsk.duplicates.thumbnails import flatten, thumbnail
from lshsk.errors import InputError
from lshsk.files.finding import PathLike, find_sources
from lshsk.files.kinds import INDEX_MARKER
from lshsk.files.pages import Pages
from lshsk.notices import notice
from lshsk.run.batch import Watcher
from lshsk.search.hits import Hit
from lshsk.search.library import Outlines
from lshsk.store.dictionary import Census, CommonPath
from lshsk.store.shards import open_shards
from lshsk.store.snapshot import Snapshot, find

if TYPE_CHECKING:
    from lshsk.api.duplicates import Duplicate
    from lshsk.store.update import Changes, Update

Paths = PathLike | Iterable[PathLike]


class Member(NamedTuple):
    """An image in an index."""

    path: str
    page: int | None


class Index:
    """An index, or several shards as one. Get one from `open` or `create`.

    It answers as of the moment it was opened, whatever other processes do, until it is refreshed or itself updated.
    One with an older version's tokens is upgraded as it is opened.
    """

    def __init__(self, *folders: PathLike) -> None:
        self.folders = [Path(folder).absolute() for folder in folders]
        self._snapshot: Snapshot | None = Snapshot(open_shards(list(map(Path, folders))))

    @classmethod
    def open(cls, folder: PathLike, *more_shards: PathLike) -> Self:
        return cls(folder, *more_shards)

    @classmethod
    def create(cls, folder: PathLike) -> Self:
        """Open the index, making it first if the folder is missing or empty."""
        from lshsk.store.writer import create

        with _writing_to(Path(folder)):
            create(Path(folder))
        return cls(folder)

    def refresh(self) -> None:
        """See what others have committed since."""
        self._snapshot = Snapshot(open_shards(self.folders))

    def close(self) -> None:
        self._snapshot = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[type[Self], tuple[Path, ...]]:
        """Another process opens the folders anew."""
        return type(self), tuple(self.folders)

    def __len__(self) -> int:
        return len(self._view)

    def __iter__(self) -> Iterator[Member]:
        """In the order of their paths."""
        return (Member(name, page or None) for name, page, _ in self._view.images())

    def add(
        self,
        inputs: Paths,
        *,
        sync: bool = False,
        dpi: float | None = None,
        pages: Pages | None = None,
        jobs: int | None = 1,
        scheduler: str | None = None,
        watcher: Watcher | None = None,
    ) -> "Changes":
        """Add new files, read changed ones again, search folders, and merge in other indexes.

        With `sync`, also remove the images under the given folders whose files are gone. `jobs=None` is every core.
        An input that fails is listed in the result's `failures`, and the rest go on.
        """
        paths = _strings(inputs)
        with self._update(watcher) as update:
            if sync:
                paths = list(paths)
                update.remove_gone(paths)
            update.read(
                update.file_tasks(find_sources(paths, dpi=dpi, pages=pages)), _outlines_and_thumbnail, jobs, scheduler
            )
        return update.changes

    def add_images(
        self, images: Mapping[str, Input] | Iterable[tuple[str, Input]], *, jobs: int | None = 1
    ) -> "Changes":
        """Add images that are not files, each under the name that its hits will have as their `path`."""
        named = images.items() if isinstance(images, Mapping) else images
        with self._update(None) as update:
            update.read(update.image_tasks(named), _outlines_and_thumbnail, jobs, None)
        return update.changes

    def remove(self, inputs: Paths, *, watcher: Watcher | None = None) -> "Changes":
        """Remove files, and everything under folders. They need not exist any more."""
        with self._update(watcher) as update:
            update.remove(_strings(inputs))
        return update.changes

    def search(
        self,
        image: Input,
        *,
        top: int | None = 10,
        min_score: float | None = None,
        region: Sequence[float] | None = None,
        exact: bool = False,
        upright: bool = False,
        same_color: bool = False,
        scale: tuple[float, float] | None = None,
    ) -> list[Hit]:
        """Where the image, or its `region` (x, y, width, height), and the indexed images show the same mark.

        Hits come best first, and by default only the sure ones. `top=None` gives all. `upright` allows no turn and no
        mirror, `same_color` no other colors, and `exact` neither those nor any other change but of size. `scale` is the
        least and the most of a hit's `scale`.
        """
        from lshsk.search.constraints import Constraints
        from lshsk.search.query import SURE, Request, search

        if top is not None and top < 1:
            raise InputError(f"top must be 1 or more, not {top}")
        view, constraints = self._view, Constraints(exact, upright, same_color, scale)
        found, origin = (read(image), (0.0, 0.0)) if region is None else _part(image, region)
        request = Request(top, least_score(min_score, SURE), constraints, origin)
        with view.checked():
            answer = search(view, _outlines(found), request, found if isinstance(found, Picture) else None)
        if answer.remark:
            notice(answer.remark)
        return answer.hits

    def duplicates(
        self,
        *,
        loose: bool = False,
        min_score: float | None = None,
        jobs: int | None = 1,
        watcher: Watcher | None = None,
    ) -> "list[list[Duplicate]]":
        """The groups of files that show the same picture, each with the one to keep first.

        `loose` also groups turned, mirrored, recolored and padded copies. Only files that are as indexed take part.
        """
        from lshsk.api.duplicates import duplicates_in

        return duplicates_in(self._view, loose, min_score, jobs, watcher)

    def outline(self, path: str, page: int | None = None) -> tuple[CurveArray, tuple[int, int]]:
        """The curves that the index holds for an image, and the image's width and height."""
        for image in find(self._view.segments, path):
            if image.page == (page or 0):
                found = image.segment.outlines(np.array([image.slot]))
                return found.curves, (int(found.sizes[0, 0]), int(found.sizes[0, 1]))
        raise InputError(f"{path}: not in the index")

    def summary(self) -> dict[str, int]:
        """`dictionary` counts the distinct paths, and `placements` the pointers to them."""
        segments = self._view.segments
        occurrences = Census(segments).occurrences
        catalogs = sum((folder / INDEX_MARKER).stat().st_size for folder in self.folders)
        return {
            "images": len(self),
            "bytes": catalogs + sum(segment.file.size for segment in segments),
            "dictionary": int(np.count_nonzero(occurrences)),
            "placements": int(occurrences.sum()),
            "segments": len(segments),
        }

    def common_shapes(self, count: int) -> list[CommonPath]:
        """The paths of the dictionary that occur most often, the commonest first."""
        return Census(self._view.segments).commonest(count)

    def verify(self) -> None:
        """Read every byte, and raise DamagedError if one is wrong. A search checks only what it reads."""
        for segment in self._view.segments:
            segment.file.verify()

    @property
    def _view(self) -> Snapshot:
        if self._snapshot is None:
            raise InputError("the index is closed")
        return self._snapshot

    @contextmanager
    def _update(self, watcher: Watcher | None) -> Iterator["Update"]:
        from lshsk.store.update import Update
        from lshsk.store.writer import writing

        if len(self.folders) > 1:
            raise InputError("shards are updated one at a time: open just one")
        try:
            with _writing_to(self.folders[0]), writing(self.folders[0]) as writer:
                yield Update(writer, watcher)
        finally:
            self.refresh()


@contextmanager
def _writing_to(folder: Path) -> Iterator[None]:
    """Errors of the file system as our own."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        if error.filename and not Path(error.filename).absolute().is_relative_to(folder.absolute()):
            raise InputError(f"{error.filename}: {error.strerror}") from error
        raise InputError(f"{folder}: cannot write to the index: {error.strerror}") from error


def _outlines(found: Picture | AnySketch) -> Outlines:
    """What a sketch keeps as pixels has contours but no curves."""
    from lshsk.search.describe.edge_map import outlines_of
    from lshsk.search.describe.pictures import outlines_in

    return outlines_of(found) if isinstance(found, Sketch) and not found.insets else outlines_in(as_picture(found))


def _outlines_and_thumbnail(image: Input) -> tuple[Outlines, bytes]:
    found = read(image)
    return _outlines(found), thumbnail(flatten(found)).tobytes() if isinstance(found, Picture) else b""


def _strings(paths: Paths) -> Iterable[str]:
    return (os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths))


def _part(image: Input, region: Sequence[float]) -> tuple[Picture | Sketch, tuple[float, float]]:
    """A region, and where its corner lies in the whole."""
    found = read(image)
    box = whole_pixels(region, found.size)
    if isinstance(found, Sketch):
        from lshsk.core.sketch.cut import cut

        return cut(found, box), (box.x, box.y)
    return crop(as_picture(found), box), (box.x, box.y)
