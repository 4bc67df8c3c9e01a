"""Search a library for a sketch."""

from typing import NamedTuple
import numpy as np

from lshsk.core.picture import Box
from lshsk.core.sketch import Sketch
from lshsk.search.align import Aligner
from lshsk.search.compare import Comparison
from lshsk.search.library import Library
from lshsk.search.lookup import Lookup
from lshsk.search.records import CANDIDATE, EVIDENCE
from lshsk.search.sampling import Sampler
from lshsk.search.scoring import SURE, score
from lshsk.search.shape import measure, outlines_of
from lshsk.search.template import Template
from lshsk.search.tokens import probes_of
from lshsk.search.views import padded
from lshsk.search.votes import Ballot, uncrowded

REACH, KEEP, FLIPS, BATCH, FINALISTS, PROMISING = 12, 6, 4, 100, 10, 0.7


class Match(NamedTuple):
    image: int
    score: float
    transform: tuple[tuple[float, float, float], tuple[float, float, float]]
    box: Box
    scale: float
    angle: float
    mirrored: bool


class Answer(NamedTuple):
    hits: list[Match]
    reason: str | None = None


LOG = None


def search(library, sketch, top=10, min_score=None, origin=(0, 0)):
    min_score = SURE if min_score is None else min_score
    outline = sketch.outline()
    if not len(outline):
        return Answer([], "the image is blank")
    found = []
    for view, curves in enumerate((outline, padded(sketch))):
        if curves is None:
            continue
        outlines = outlines_of(sketch, curves)
        shape = measure(outlines, centered=True)
        b, (ox, oy) = shape.bounds, shape.origin
        m = 0.04 * shape.radius
        window = [b.x - m, b.y - m, b.x + b.width + m, b.y + b.height + m]
        if not view:
            frame = [1 - ox, 1 - oy, sketch.size[0] - ox - 1, sketch.size[1] - oy - 1]
            if min(b.x - frame[0], b.y - frame[1], frame[2] - b.x - b.width, frame[3] - b.y - b.height) < shape.step:
                r = shape.radius
                window = [b.x - r, b.y - r, b.x + b.width + r, b.y + b.height + r]
            window = [max(window[0], frame[0]), max(window[1], frame[1]), min(window[2], frame[2]), min(window[3], frame[3])]
        template = Template(shape, tuple(window), sketch.precision)
        probes = probes_of(shape)
        settled = np.zeros(0, CANDIDATE)
        for depth in (1, 4, 16, 64, 256):
            pairs = Lookup(library.tables(), REACH * depth, KEEP * depth).pairs(*probes.keys(FLIPS))
            allc = Ballot(pairs, probes.frames, shape.radius).candidates()
            candidates = uncrowded(np.concatenate([settled, allc]), shape.radius, len(settled), BATCH * depth)
            if not len(candidates):
                break
            images, numbers = np.unique(candidates["image"], return_inverse=True)
            aligner = Aligner(template, Sampler(library.outlines(images)))
            aligner.align(candidates, numbers)
            order = np.argsort(-candidates["share"], kind="stable")
            order = order[: max(FINALISTS, min((candidates["share"] > PROMISING).sum(), 3 * top))]
            order = order[candidates["share"][order] > 0]
            finalists = candidates.take(order)
            evidence = Comparison(aligner, outlines.colors).measure(finalists, numbers[order])
            scores = score(finalists, evidence, shape.radius)
            if LOG is not None:
                LOG.append((view, depth, shape, allc[:2000], candidates, finalists, evidence, scores))
            for c, s in zip(finalists, scores):
                if s >= min_score:
                    found.append(_match(shape, c, s, origin))
            sure = finalists[scores >= SURE]
            before = len(settled)
            settled = np.concatenate([settled, sure])
            places = len(_distinct([f for f in found if f.score >= SURE]))
            if places >= top or (depth > 1 and len(settled) == before) or 0 < places < KEEP * depth / 2:
                break
    return Answer(_distinct(found)[:top])


def _match(shape, c, s, origin):
    a, b, x, y, flip = c["pose"].tolist()
    ox, oy = shape.origin[0] + origin[0], shape.origin[1] + origin[1]
    ex, ey = shape.edges["x"], shape.edges["y"]
    xs, ys = a * ex - b * flip * ey + x, b * ex + a * flip * ey + y
    box = Box(float(xs.min()), float(ys.min()), float(np.ptp(xs)), float(np.ptp(ys)))
    t = ((a, -b * flip, x - a * ox + b * flip * oy), (b, a * flip, y - b * ox - a * flip * oy))
    return Match(int(c["image"]), float(s), t, box, float(np.hypot(a, b)), float(np.degrees(np.arctan2(b, a))), flip < 0)


def _distinct(found):
    kept = []
    for m in sorted(found, key=lambda m: -m.score):
        if not any(k.image == m.image and _iou(k.box, m.box) >= 0.3 for k in kept):
            kept.append(m)
    return kept


def _iou(a, b):
    w = min(a.x + a.width, b.x + b.width) - max(a.x, b.x)
    h = min(a.y + a.height, b.y + b.height) - max(a.y, b.y)
    both = max(w, 0) * max(h, 0)
    return both / (a.width * a.height + b.width * b.height - both + 1e-9)
