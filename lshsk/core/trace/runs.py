# cython kernel
"""Connected groups of pixels, as runs along the rows."""

from typing import Any

import numpy as np
from cython import address, cfunc, nogil
from cython.cimports.libc.string import memcmp
from cython.cimports.lshsk.core.trace.runs import Contact, Contacts, Run, RunPtr, Runs
from cython.cimports.lshsk.core.types import Index, Longs, Short, Shorts2D, Void
from numpy.typing import NDArray

RUN = np.dtype([(name, "i4") for name in ("y", "start", "stop", "parent", "kind")])
CONTACT = np.dtype([(name, "i4") for name in ("first", "second", "length", "x", "y", "is_above")])


@cfunc
@nogil
def join(runs: RunPtr, first: Index, second: Index) -> Void:
    first, second = root_of(runs, first), root_of(runs, second)
    runs[max(first, second)].parent = min(first, second)


@cfunc
@nogil
def root_of(runs: RunPtr, run: Index) -> Index:
    while runs[run].parent != run:
        runs[run].parent = runs[runs[run].parent].parent
        run = runs[run].parent
    return run


@cfunc
@nogil
def number_groups(runs: RunPtr, count: Index) -> Index:
    """Replace each run's parent, which always comes before it, by the number of its group."""
    groups: Index = 0
    for i in range(count):
        if runs[i].parent == i:
            runs[i].parent = groups
            groups += 1
        else:
            runs[i].parent = runs[runs[i].parent].parent
    return groups


def label_runs(labels: Shorts2D) -> NDArray[Any]:
    """RUN records, with the label as `kind`. Runs of one label that touch, if only at a corner, are one group."""
    height, width = labels.shape[0], labels.shape[1]
    table = np.empty(width + height * width // 16, RUN)
    runs: Runs = table
    count: Index = 0
    above: Index = 0
    for y in range(height):
        if count + width > runs.shape[0]:
            runs = table = np.concatenate([table, np.empty_like(table)], dtype=RUN)
        row, first = address(labels[y, 0]), count
        x: Index = 0
        while x < width:
            start = x
            while x + 4 < width and not memcmp(row + x, row + x + 1, 8):
                x += 4
            while x < width and row[x] == row[start]:
                x += 1
            runs[count] = Run(y, start, x, count, row[start])
            while above < first and runs[above].stop < start:
                above += 1
            i = above
            while i < first and runs[i].start <= x:
                if runs[i].kind == row[start]:
                    join(address(runs[0]), i, count)
                i += 1
            count += 1
        above = first
    number_groups(address(runs[0]), count)
    return table[:count]


def find_contacts(runs: Runs) -> NDArray[Any]:
    """CONTACT records between the groups of `label_runs`."""
    table = np.empty(3 * runs.shape[0], CONTACT)
    contacts: Contacts = table
    count: Index = 0
    above: Index = 0
    with nogil:
        for i in range(runs.shape[0]):
            run = runs[i]
            if run.start:
                contacts[count] = Contact(runs[i - 1].parent, run.parent, 1, run.start, run.y, False)
                count += 1
            while runs[above].y < run.y and runs[above].start < run.stop:
                start, stop = max(runs[above].start, run.start), min(runs[above].stop, run.stop)
                if runs[above].parent != run.parent:
                    contacts[count] = Contact(
                        runs[above].parent, run.parent, stop - start, (start + stop) // 2, run.y, True
                    )
                    count += 1
                if runs[above].stop > run.stop:
                    break
                above += 1
    return table[:count]


def relabel(labels: Shorts2D, runs: Runs, numbers: Longs) -> None:
    """Give each group the label that `numbers` has for it."""
    with nogil:
        for i in range(runs.shape[0]):
            label: Short = numbers[runs[i].parent]
            if label != runs[i].kind:
                row = address(labels[runs[i].y, 0])
                for x in range(runs[i].start, runs[i].stop):
                    row[x] = label
