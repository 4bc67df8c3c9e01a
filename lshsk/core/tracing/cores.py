# cython kernel
"""Cores: the connected calm insides of regions. They give the palette, and label all but the pixels near edges."""

import numpy as np
from cython import address, cast, cfunc, declare, inline, nogil
from cython.cimports.libc.math import sqrt
from cython.cimports.libc.string import memcmp, memset
from cython.cimports.lshsk.core.tracing.canvas import CORE, UNSET, Canvas, Color, gap_between, mix_of
from cython.cimports.lshsk.core.tracing.cores import MOST_CLUSTERS, Clusters, ClustersPtr, CorePtr, Cores, RunPtr, Runs
from cython.cimports.lshsk.core.types import Byte, BytePtr, Bytes, Flag, Index, Longs, Real, Short, Small, Void

RUN = np.dtype([(name, "i4") for name in ("y", "start", "stop", "parent", "flat")])
CORE_SUMS = np.dtype(
    [(name, "f8") for name in ("area", "runs", "samples")]
    + [("sums", "f8", 4), ("squares", "f8", 4), ("flat", "i4"), ("paint", "i4")]
)
ROUGH = declare(Byte, 2)
SLOPED = declare(Byte, 1)
# Pixels graded at a time: a chunk of one color is passed over.
CHUNK = declare(Index, 32)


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
    i: Index
    with nogil:
        for i in range(core_count):
            cores[largest_first[i]].paint = choose_paint(canvas, address(cores[largest_first[i]]))
        for i in range(run_count):
            if cores[runs[i].parent].paint >= 0:
                label_run(canvas, address(runs[i]), cores[runs[i].parent].paint)
        if canvas.noise:
            paint_by_color(canvas, address(grades[0]))
    return True


def paint_exactly(canvas: Canvas, most: Index) -> bool:
    """If the image has at most this many colors, make each a paint and label every pixel."""
    x: Index
    y: Index = 0
    paint: Index = 0
    side = canvas.channels
    with nogil:
        for y in range(canvas.height):
            row, labels = canvas.data + y * canvas.width * side, canvas.label + y * canvas.width
            for x in range(canvas.width):
                if (
                    x == 0
                    or row[x * side] != row[x * side - side]
                    or (side > 1 and memcmp(row + x * side, row + x * side - side, side))
                ):
                    paint = canvas.nearest_paint(canvas.color_at(x, y), 1e-4)
                    if paint < 0:
                        paint = canvas.add_paint(canvas.color_at(x, y), False)
                labels[x] = paint
            if canvas.paint_count > most:
                break
    if canvas.paint_count <= most:
        return True
    canvas.labels[: y + 1], canvas.paint_count = UNSET, 0
    return False


@cfunc
@inline
@nogil
def size_of(step: Small) -> Small:
    return step if step > 0 else -step


@cfunc
@nogil
def grade_row(canvas: Canvas, y: Index, noise: Real, grades: BytePtr) -> Void:
    """Grade each pixel by its 3x3 window: 0 if flat, SLOPED if it lies on a plane, else ROUGH."""
    allowance: Small = cast(Small, 1 + 0.4 * noise)
    steepest: Small = 24 if noise == 0 else cast(Small, 3 + 0.42 * noise)
    # A gradient may curve by some eighths of its slope.
    curving: Small = 3 if noise == 0 else 0
    side = canvas.channels
    length = canvas.width * side
    start: Index = 1
    i: Index
    while start < canvas.width - 1:
        count = min(CHUNK, canvas.width - 1 - start)
        row, out = canvas.data + y * length + start * side, grades + start
        above, below = row - length, row + length
        start += count
        differences: Byte = 0
        for i in range(-side, (count + 1) * side):
            differences |= (row[i] ^ above[i]) | (row[i] ^ below[i])
        if not differences and not memcmp(row - side, row, (count + 1) * side):
            memset(out, 0, count)
            continue
        for i in range(count * side):
            twice: Small = 2 * row[i]
            bend: Small = max(size_of(row[i - side] + row[i + side] - twice), size_of(above[i] + below[i] - twice))
            bend = max(bend, size_of(above[i - side] + below[i + side] - twice))
            bend = max(bend, size_of(above[i + side] + below[i - side] - twice))
            slope: Small = max(size_of(row[i - side] - row[i + side]), size_of(above[i] - below[i]))
            allowed: Small = allowance + (cast(Small, slope * curving) >> 3)
            out[i] = 2 * ((bend > allowed) | (slope > steepest)) + (slope > allowance)
        for i in range(count if side > 1 else 0):
            out[i] = out[i * side] | out[i * side + 1] | out[i * side + side // 2] | out[i * side + side - 1]


@cfunc
@nogil
def find_runs(canvas: Canvas, grades: BytePtr, runs: RunPtr, capacity: Index) -> Index:
    """List each row's runs of calm pixels, joined to those that they touch in the row above; -1 if too many."""
    count: Index = 0
    above: Index = 0
    x: Index
    y: Index
    i: Index
    for y in range(1, canvas.height - 1):
        grade_row(canvas, y, canvas.noise, grades)
        first = count
        x = 1
        while x < canvas.width - 1:
            if grades[x] < ROUGH:
                if count == capacity:
                    return -1
                start = x
                sloped: Byte = SLOPED
                while x < canvas.width - 1 and grades[x] < ROUGH:
                    sloped &= grades[x]
                    x += 1
                runs[count].y, runs[count].start, runs[count].stop = y, start, x
                runs[count].parent, runs[count].flat = count, not sloped
                count += 1
            x += 1
        for i in range(first, count):
            while above < first and runs[above].start < runs[i].stop:
                if runs[above].stop > runs[i].start:
                    join(runs, above, i)
                if runs[above].stop > runs[i].stop:
                    break
                above += 1
        above = first
    return count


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
def number_cores(runs: RunPtr, count: Index) -> Index:
    """Replace each run's parent, which always comes before it, by the number of its core."""
    cores: Index = 0
    i: Index
    for i in range(count):
        if runs[i].parent == i:
            runs[i].parent = cores
            cores += 1
        else:
            runs[i].parent = runs[runs[i].parent].parent
    return cores


@cfunc
@nogil
def add_up(canvas: Canvas, runs: RunPtr, count: Index, cores: CorePtr) -> Void:
    i: Index
    k: Index
    channel: Index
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
    i: Index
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
    x: Index
    y: Index
    for y in range(run.y - 1, run.y + 2):
        row = canvas.label + y * canvas.width
        for x in range(run.start - 1, run.stop + 1):
            row[x] = label


@cfunc
@nogil
def paint_by_color(canvas: Canvas, grades: BytePtr) -> Void:
    """Noise breaks narrow regions up. Their fairly calm pixels are gathered by color instead of by touch."""
    clusters = declare(Clusters)
    clusters.count = 0
    near: Real = 1 + 1.2 * canvas.noise
    x: Index
    y: Index
    i: Index
    for sweep in range(2):
        for y in range(1, canvas.height - 1):
            grade_row(canvas, y, 2.5 * canvas.noise, grades)
            for x in range(1, canvas.width - 1):
                if grades[x] < ROUGH and not canvas.label[y * canvas.width + x] & CORE:
                    paint = canvas.nearest_paint(canvas.color_at(x, y), near)
                    if paint >= 0:
                        canvas.label[y * canvas.width + x] = paint | CORE
                    elif sweep == 0:
                        gather(address(clusters), canvas.color_at(x, y), near)
        known = canvas.paint_count
        while clusters.count:
            largest: Index = 0
            for i in range(clusters.count):
                largest = i if clusters.size[i] > clusters.size[largest] else largest
            if clusters.size[largest] < 2.6 * canvas.noise:
                break
            if is_new_paint(canvas, clusters.mean[largest], near):
                canvas.add_paint(clusters.mean[largest], False)
            clusters.size[largest] = 0
        if canvas.paint_count == known:
            return


@cfunc
@nogil
def is_new_paint(canvas: Canvas, color: Color, near: Real) -> Flag:
    """Not a known paint, nor the ramp of a faint edge between two, which is calm too."""
    i: Index
    j: Index
    for i in range(min(canvas.paint_count, MOST_CLUSTERS)):
        for j in range(i):
            mix = mix_of(color, canvas.paint[i], canvas.paint[j])
            if mix.contrast < 6 * near and mix.miss < 0.5 * near:
                return False
    return canvas.nearest_paint(color, 1.5 * near) < 0


@cfunc
@nogil
def gather(clusters: ClustersPtr, color: Color, near: Real) -> Void:
    i: Index = 0
    channel: Index
    while i < clusters.count and gap_between(color, clusters.mean[i]) > near:
        i += 1
    if i == MOST_CLUSTERS:
        return
    if i == clusters.count:
        clusters.count += 1
        clusters.size[i], clusters.mean[i] = 0, color
    clusters.size[i] += 1
    for channel in range(4):
        clusters.mean[i].level[channel] += (color.level[channel] - clusters.mean[i].level[channel]) / clusters.size[i]
