# cython kernel
"""Cores: the connected calm insides of regions. They give the palette, and label all but the pixels near edges."""

import numpy as np
from cython import address, cast, cfunc, declare, nogil
from cython.cimports.lshsk.core.trace.calm import find_runs
from cython.cimports.lshsk.core.trace.canvas import Canvas
from cython.cimports.lshsk.core.trace.colors import Color
from cython.cimports.lshsk.core.trace.cores import CorePtr, Cores
from cython.cimports.lshsk.core.trace.labeling import CORE
from cython.cimports.lshsk.core.trace.runs import RunPtr, Runs
from cython.cimports.lshsk.core.types import Bytes, Index, Longs, Real, Short, Void

from lshsk.core.trace.runs import RUN, group_runs

# Pixels along a run for each color that is read.
SAMPLE_STEP = declare(Index, 32)
# A core with no flat pixel is a soft edge's ramp, unless it is this many pixels wide and high.
MIN_GRADIENT_SIDE = declare(Index, 4)
# In levels: a core that varies by more than rounding does is shaded.
MAX_FLAT_DEVIATION = declare(Real, 0.6)
CORE_SUMS = np.dtype(
    [(name, "f8") for name in ("area", "runs", "samples")]
    + [("sums", "f8", 4), ("squares", "f8", 4), ("flat", "i4"), ("paint", "i4")]
)


def paint_cores(canvas: Canvas) -> bool:
    """Label the cores and fill the palette, largest core first. False if the image is no flat graphic."""
    area = canvas.width * canvas.height
    runs: Runs = np.empty(min(area // 2 + 1, 2**21 + area // 24), RUN)
    grades: Bytes = np.empty(canvas.width * canvas.channels, np.uint8)
    with nogil:
        run_count = find_runs(canvas, address(grades[0]), address(runs[0]), runs.shape[0])
    if run_count <= 0:
        return bool(run_count == 0)
    core_count: Index = group_runs(runs[:run_count], False)
    table = np.zeros(core_count, CORE_SUMS)
    cores: Cores = table
    with nogil:
        add_up(canvas, address(runs[0]), run_count, address(cores[0]))
    largest_first: Longs = np.argsort(-table["area"], kind="stable")
    with nogil:
        for i in range(core_count):
            cores[largest_first[i]].paint = choose_paint(canvas, address(cores[largest_first[i]]))
        for i in range(run_count):
            if cores[runs[i].group].paint >= 0:
                label_run(canvas, address(runs[i]), cores[runs[i].group].paint)
    return True


@cfunc
@nogil
def add_up(canvas: Canvas, runs: RunPtr, count: Index, cores: CorePtr) -> Void:
    for i in range(count):
        core = cores + runs[i].group
        length: Index = runs[i].stop - runs[i].start
        core.area += length
        core.runs += 1
        core.flat |= runs[i].kind
        samples: Index = 1 + length // SAMPLE_STEP
        for k in range(samples):
            color = canvas.color_at(runs[i].start + (2 * k + 1) * length // (2 * samples), runs[i].y)
            core.samples += 1
            for channel in range(4):
                core.sums[channel] += color.level[channel]
                core.squares[channel] += cast(Real, color.level[channel]) * color.level[channel]


@cfunc
@nogil
def choose_paint(canvas: Canvas, core: CorePtr) -> Index:
    """A flat core takes the paint of its color; a shaded one has its own. -1 for a soft edge's ramp."""
    if not core.flat and (core.runs < MIN_GRADIENT_SIDE or core.area < MIN_GRADIENT_SIDE * core.runs):
        return -1
    mean = declare(Color)
    variance: Real = 0
    for i in range(4):
        mean.level[i] = core.sums[i] / core.samples
        variance = max(variance, core.squares[i] / core.samples - (core.sums[i] / core.samples) ** 2)
    if core.area >= MIN_GRADIENT_SIDE**2 and variance > MAX_FLAT_DEVIATION**2:
        return canvas.add_paint(mean, True)
    return canvas.paint_of(mean)


@cfunc
@nogil
def label_run(canvas: Canvas, run: RunPtr, paint: Index) -> Void:
    """A calm pixel vouches for its whole 3x3 window."""
    label: Short = paint | CORE
    width: Index = canvas.width
    start: Index = run.start - 1
    stop: Index = run.stop + 1
    above = canvas.label + (run.y - 1) * width
    if stop - start < 8:
        for x in range(start, stop):
            above[x] = above[x + width] = above[x + 2 * width] = label
        return
    # Eight at a time, with the last eight overlapping: a loop for the rest would cost more than all of these.
    while start < stop:
        eight = above + min(start, stop - 8)
        for y in range(3):
            for x in range(8):
                eight[y * width + x] = label
        start += 8
