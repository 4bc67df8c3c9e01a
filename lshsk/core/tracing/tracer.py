"""The tracing steps in order: a picture in, paints and placed curves out."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.core.curves import CURVE, CurveArray
from lshsk.core.picture import Picture
from lshsk.core.tracing.canvas import Canvas
from lshsk.core.tracing.chains import count_cracks, follow_cracks
from lshsk.core.tracing.cores import paint_cores
from lshsk.core.tracing.frame import close_frame, find_junctions, frame_paints
from lshsk.core.tracing.joints import LEEWAY, join_chains
from lshsk.core.tracing.labeling import label_edges
from lshsk.core.tracing.lighting import divide_by_light, find_light
from lshsk.core.tracing.marks import measure
from lshsk.core.tracing.merging import Draft
from lshsk.core.tracing.noise import Noise, from_luma_chroma, smooth, survey, to_luma_chroma

PAINT_BITS = 0x1FFF
import os

P = lambda k, v: float(os.environ.get(k, v))


class Tracing(NamedTuple):
    curves: CurveArray
    """In their places, with `path` numbering the chains."""
    paints: NDArray[np.float32]
    """Premultiplied. Paint 0 is the commonest along the frame."""
    hard: bool = False
    precision: float = 0.03
    noise: float = 0.0
    blur: float = 0.0
    labels: NDArray[np.uint16] | None = None
    shaded: dict[int, int] = {}  # noqa: RUF012
    """For each shaded paint, the label of its core's pixels."""


def trace_pixels(picture: Picture, degree: int) -> Tracing:
    pixels, size = picture.pixels, picture.size
    noise = Noise() if picture.labels else survey(pixels)
    lossy = noise.level > 0 and picture.channels == 3
    field = to_luma_chroma(pixels) if lossy else pixels
    sharp = field
    if noise.level:
        field = field.copy()
        for _ in range(1 + noise.grainy):
            smooth(field)
    light = find_light(field[..., 0], noise.level) if noise.grainy and picture.channels % 2 else None
    if light:
        divide_by_light(field, light)
    canvas = Canvas(field, noise.level * (P("NG", 0.5) if noise.grainy else P("NJ", 0.7)))
    nothing = Tracing(np.zeros(0, CURVE), np.zeros((1, picture.channels), np.float32))
    if not (paint_cores(canvas) and label_edges(canvas)):
        return nothing
    chains, cracks = follow_cracks(canvas, count_cracks(canvas))
    if not noise.grainy:
        canvas.look_at(sharp)
    soft = chains.copy()
    marks = measure(canvas, soft, cracks, False)
    hard = bool(soft["blended"].sum() <= 0.01 * len(marks))
    if hard:
        marks = measure(canvas, chains, cracks, True)
    else:
        chains = soft
    blur = _blur(chains)
    leeways = _leeways(chains, hard, canvas.noise, blur)
    junctions, ends = find_junctions(chains, size)
    spans, vertices = join_chains(chains, marks, leeways, junctions, ends, degree)
    draft = Draft(spans, vertices, marks, leeways, degree)
    draft.merge()
    draft.polish(8 if hard else int(P("PR", 1)))
    curves = draft.curves()
    curves["left"], curves["right"] = chains["left"][curves["path"]], chains["right"][curves["path"]]
    rim = frame_paints(canvas.labels) & PAINT_BITS
    outside = int(np.bincount(rim).argmax())
    if (rim != outside).any():
        frame = close_frame(rim, outside, size, junctions, vertices)
        frame["path"] = len(chains) + np.arange(len(frame))
        curves = np.concatenate([curves, frame])
    paints = from_luma_chroma(canvas.paints()) if lossy else canvas.paints()
    used = np.unique(np.concatenate([curves["left"], curves["right"]]))
    order = np.concatenate([[outside], used[used != outside]])
    number = np.zeros(len(paints), np.int32)
    number[order] = np.arange(len(order))
    curves["left"], curves["right"] = number[curves["left"]], number[curves["right"]]
    shaded = {
        int(number[paint]): paint | 0x2000
        for paint in (order.tolist() if light else canvas.shaded_paints())
        if paint in order
    }
    precision = float(np.average(leeways["jitter"], weights=chains["cracks"])) * 2 if len(chains) else 0.03
    return Tracing(
        curves, paints[order], hard, min(round(precision * 64), 24) / 64, noise.level, blur, canvas.labels, shaded
    )


def _blur(chains: NDArray[Any]) -> float:
    """The edges' blur beyond that of plain anti-aliasing, as a Gaussian's sigma in pixels."""
    steepness = (chains["steepness"].sum() + 1e-9) / ((chains["stop"] - chains["start"]).sum() + 1e-9)
    return float(np.sqrt(max(0.0, (0.4 / max(steepness, 0.1)) ** 2 - 0.4))) if steepness > 1e-6 else 0.0


def _leeways(chains: NDArray[Any], hard: bool, noise: float, blur: float) -> NDArray[Any]:
    leeways = np.zeros(len(chains), LEEWAY)
    if hard:
        leeways[:] = (0.36, P("HW", 0.2), 0.5, 0.25, True)
        return leeways
    contrast = (chains["contrast"] + 1) / (chains["stop"] - chains["start"] + 0.01)
    jitter = np.minimum(np.hypot(P("J", 0.015), (0.5 + P("JN", 2) * noise * (1 + blur)) / contrast), 0.3)
    leeways["jitter"], leeways["rms"] = jitter, np.hypot(P("R", 0.04), 1.3 * jitter)
    leeways["worst"] = P("W", 3) * leeways["rms"]
    leeways["rounding"] = P("RD", 0.22) + 0.55 * blur + jitter
    return leeways
