# cython kernel
"""Cores: the connected calm insides of regions. They give the palette, and label all but the pixels near edges."""

import numpy as np
from cython import address, cast, cfunc, declare, nogil
from cython.cimports.libc.math import sqrt
from cython.cimports.lshsk.core.trace.calm import RunPtr, Runs, find_runs, number_cores
from cython.cimports.lshsk.core.trace.canvas import (
    CORE,
    Canvas,
    Color,
)
from cython.cimports.lshsk.core.trace.cores import CorePtr, Cores
from cython.cimports.lshsk.core.types import (
    Bytes,
    Index,
    Longs,
    Real,
    Short,
    Void,
)

RUN = np.dtype([(name, "i4") for name in ("y", "start", "stop", "parent", "flat")])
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
        core_count = number_cores(address(runs[0]), run_count)
    if run_count <= 0:
        return bool(run_count == 0)
    table = np.zeros(core_count, CORE_SUMS)
    cores: Cores = table
    with nogil:
        add_up(canvas, address(runs[0]), run_count, address(cores[0]))
    largest_first: Longs = np.argsort(-table["area"], kind="stable")
    with nogil:
        for i in range(core_count):
            cores[largest_first[i]].paint = choose_paint(canvas, address(cores[largest_first[i]]))
        for i in range(run_count):
            if cores[runs[i].parent].paint >= 0:
                label_run(canvas, address(runs[i]), cores[runs[i].parent].paint)
    return True


@cfunc
@nogil
def add_up(canvas: Canvas, runs: RunPtr, count: Index, cores: CorePtr) -> Void:
    for i in range(count):
        core = cores + runs[i].parent
        length: Index = runs[i].stop - runs[i].start
        core.area += length
        core.runs += 1
        core.flat |= runs[i].flat
        samples: Index = 1 + length // (32 if canvas.noise == 0 else 3)
        for k in range(samples):
            color = canvas.color_at(runs[i].start + (2 * k + 1) * length // (2 * samples), runs[i].y)
            core.samples += 1
            for channel in range(4):
                core.sums[channel] += color.level[channel]
                core.squares[channel] += cast(Real, color.level[channel]) * color.level[channel]


@cfunc
@nogil
def choose_paint(canvas: Canvas, core: CorePtr) -> Index:
    """A flat core takes the paint of its color; a shaded one has its own. -1 for noise, or a soft edge's ramp."""
    if core.area < 3 * canvas.noise or (not core.flat and (core.runs < 4 or core.area < 4 * core.runs)):
        return -1
    mean = declare(Color)
    variance: Real = 0
    for i in range(4):
        mean.level[i] = core.sums[i] / core.samples
        variance = max(variance, core.squares[i] / core.samples - (core.sums[i] / core.samples) ** 2)
    if core.area >= 16 + 40 * canvas.noise and variance > (0.6 + 0.25 * canvas.noise) ** 2:
        return canvas.add_paint(mean, True)
    nearest = canvas.nearest_paint(mean, 1.2 + canvas.noise * (0.4 + 3 / sqrt(core.area)))
    return nearest if nearest >= 0 else canvas.add_paint(mean, False)


@cfunc
@nogil
def label_run(canvas: Canvas, run: RunPtr, paint: Index) -> Void:
    """A calm pixel vouches for its whole 3x3 window."""
    label: Short = paint | CORE
    for y in range(run.y - 1, run.y + 2):
        row = canvas.label + y * canvas.width
        for x in range(run.start - 1, run.stop + 1):
            row[x] = label
