"""From outlines to a new segment."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.core.arrays import Lists, join
from lshsk.core.geometry.curves import CurveArray
from lshsk.search.describe.tokens import tokens_of
from lshsk.search.library import Outlines, posting_order, rank_of
from lshsk.store.columns import ColumnWriter, new_column_file
from lshsk.store.path_codec import PLACE, encode
from lshsk.store.segment import IMAGE, POSTINGS, SCHEMA, THUMBNAIL, digest_of
from lshsk.store.stamps import Stamp

Postings = tuple[NDArray[np.uint64], NDArray[np.uint64], NDArray[np.uint32]]


class Entry(NamedTuple):
    """All that an index keeps of one image."""

    name: bytes
    row: tuple[float, ...]
    """As IMAGE lays it out."""
    rank: int
    tokens: NDArray[Any]
    colors: NDArray[np.uint32]
    places: NDArray[Any]
    paths: list[bytes]
    """One for each place."""
    thumbnail: bytes = b""


def entry_of(name: str, page: int, stamp: Stamp, outlines: Outlines, thumbnail: bytes = b"") -> Entry:
    """`outlines` are of one image."""
    tokens, encoded_name = tokens_of(outlines), os.fsencode(name)
    row = (page, len(tokens), *outlines.sizes[0].tolist(), outlines.precisions.item(), *stamp)
    rank = rank_of(len(tokens), digest_of(b"%s\0%d" % (encoded_name, page)))
    return Entry(
        encoded_name,
        row,
        rank,
        tokens,
        outlines.colors.view(np.uint32).ravel(),
        *_placed_paths(outlines.curves),
        thumbnail,
    )


def _placed_paths(curves: CurveArray) -> tuple[NDArray[Any], list[bytes]]:
    starts = np.flatnonzero(np.diff(curves["path"], prepend=-1))
    places = np.zeros(len(starts), PLACE)
    places["x"], places["y"] = np.floor(curves["x0"][starts]), np.floor(curves["y0"][starts])
    places["left"], places["right"] = curves["left"][starts], curves["right"][starts]
    return places, encode(curves, np.append(starts, len(curves)), places)


def write_segment(folder: Path, entries: Sequence[Entry]) -> str:
    """Give the new file's name."""
    images = np.array([entry.row for entry in entries], IMAGE)
    ranks = np.array([entry.rank for entry in entries], np.uint64)
    tokens = join([entry.tokens for entry in entries])
    slots = np.arange(len(entries), dtype=np.uint32).repeat(images["tokens"])
    dictionary: dict[bytes, int] = {}
    places = Lists.of_arrays([entry.places for entry in entries])
    places.values["path"] = [dictionary.setdefault(s, len(dictionary)) for entry in entries for s in entry.paths]
    with new_column_file(folder, SCHEMA) as out:
        out.write_together(POSTINGS, len(tokens), [sort_postings((tokens["code"], tokens["keypoint"], slots), ranks)])
        out.write("images", [images])
        out.write("ranks", [ranks])
        out.write("thumbnails", [np.array([entry.thumbnail for entry in entries], THUMBNAIL)])
        out.write_lists("names", [Lists.of_bytes([entry.name for entry in entries])])
        out.write_lists("colors", [Lists.of_arrays([entry.colors for entry in entries])])
        out.write_lists("places", [places])
        write_keys(out, np.array([digest_of(entry.name) for entry in entries], np.uint64))
        out.write_lists("paths", [Lists.of_bytes(list(dictionary))])
        out.write("path_digests", [np.array(list(map(digest_of, dictionary)), np.uint64)])
    return out.name


def write_keys(out: ColumnWriter, keys_by_slot: NDArray[np.uint64]) -> None:
    order = keys_by_slot.argsort(kind="stable")
    out.write("keys", [keys_by_slot[order]])
    out.write("key_slots", [order])


def sort_postings(postings: Postings, ranks: NDArray[np.uint64]) -> Postings:
    """Most codes differ, so only the ties pay for a sort on all three keys."""
    codes, keypoints, slots = postings
    order = codes.argsort()
    codes = codes[order]
    is_tied = np.zeros(len(codes), bool)
    is_tied[1:] = codes[1:] == codes[:-1]
    is_tied[:-1] |= is_tied[1:]
    tied = order[is_tied]
    order[is_tied] = tied[posting_order(codes[is_tied], ranks[slots[tied]], keypoints[tied])]
    return codes, keypoints[order], slots[order]
