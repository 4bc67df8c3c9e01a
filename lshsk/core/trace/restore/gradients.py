"""A gradient is first restored as bands of flat paint. Borders at which the picture makes no step are dissolved."""

import math

import numpy as np
from numpy.typing import NDArray

from lshsk.core.groups import components
from lshsk.core.picture import premultiply
from lshsk.core.trace.regions import Floats, Integers, Regions
from lshsk.core.trace.restore.restorer import Restored

MAX_BAND_GAP = 48
"""In levels, between two bands' paints."""
NEAR, FAR = 3, 9
"""In cells, on either side of a border: where the picture is read."""
MAX_STEP = 0.52
"""At a true edge, the near pixels show more than this share of the change that the far ones or the paints do."""
MIN_LENGTH = 16
"""In cells. A shorter border says too little."""
MANY_GRADIENTS, MAX_SHARE_OF_MANY = 16, 0.1
"""In a drawing, the gradients after so many of the largest cover little."""
MAX_SMOOTH_ERROR = 0.9
"""Of its bands' squared error. A cubic takes a little of that from flat paints too, by following their ripples."""
MIN_TRIAL_SAMPLES, MIN_UNTRIED = 16, 1024
"""A gradient with fewer samples is not tried against its bands. It needs so many cells instead."""

MIN_TILT = 3
"""In levels, root mean square: what a plane must explain of a region's inside, for that to be a band by itself."""
SAMPLES, MIN_SAMPLES, DEPTH = 4096, 24, 5
"""Of the picture and of such a region, in which they lie so many cells deep."""


def dissolve_bands(labels: NDArray[np.uint16], restored: Restored, most: int) -> NDArray[np.float32] | None:
    """Give each gradient one new label, in place, up to `most` of them. Their mean colors; None for a photograph."""
    paints, pixels = restored.paints, restored.pixels
    gaps = np.linalg.norm(paints[:, None] - paints, axis=2)
    if np.count_nonzero(gaps < MAX_BAND_GAP) == len(paints) and restored.model.grains.max() < MIN_TILT:
        return paints[:0]
    regions = Regions(labels)
    small, large, lengths = regions.borders
    is_near = gaps[regions.paints[small], regions.paints[large]] < MAX_BAND_GAP
    is_tilted = _are_tilted(regions, pixels)
    is_near |= is_tilted[small] & is_tilted[large]
    is_candidate = is_near & (lengths >= MIN_LENGTH)
    chosen = is_candidate[regions.border_of]
    contacts, borders = regions.contacts[chosen], regions.border_of[chosen]
    ways = paints[regions.paints[contacts["second"]]] - paints[regions.paints[contacts["first"]]]

    def change(reach: int) -> Floats:
        down, across = reach * contacts["is_above"], reach * (1 - contacts["is_above"])
        before, after = (
            premultiply(pixels[(y // 2).clip(0, pixels.shape[0] - 1), (x // 2).clip(0, pixels.shape[1] - 1)])
            for y, x in (
                (contacts["y"] - down, contacts["x"] - across),
                (contacts["y"] + down - contacts["is_above"], contacts["x"] + across - 1 + contacts["is_above"]),
            )
        )
        return np.bincount(borders, ((after - before) * ways).sum(axis=1) * contacts["length"], len(lengths))

    expected = lengths * gaps[regions.paints[small], regions.paints[large]] ** 2
    is_wide = regions.areas[small] > lengths
    is_band = is_candidate & is_wide & (change(NEAR) < MAX_STEP * np.maximum(change(FAR), expected))
    if not is_band.any() and not is_tilted.any():
        return paints[:0]
    # A crumb of a band goes with the gradient around it.
    in_gradient = np.bincount(np.append(small[is_band], large[is_band]), minlength=len(regions.areas)) > 0
    is_band |= is_near & in_gradient[large] & (regions.areas[small] < MIN_LENGTH)
    groups = components(len(regions.areas), small[is_band], large[is_band])
    areas = np.bincount(groups, regions.areas) * (np.bincount(groups, 1 + is_tilted) > 1)
    shaded = np.argsort(-areas, kind="stable")[: min(np.count_nonzero(areas), most)]
    if areas[shaded[MANY_GRADIENTS:]].sum() > MAX_SHARE_OF_MANY * labels.size:
        return None
    shaded = shaded[_are_smooth(regions, groups, shaded, restored)]
    numbers = np.full(len(areas), -1)
    numbers[shaded] = len(paints) + np.arange(len(shaded))
    sums = np.stack([np.bincount(groups, regions.areas * levels) for levels in paints[regions.paints].T], axis=1)
    regions.repaint(np.where(numbers[groups] < 0, regions.paints, numbers[groups]))
    return np.asarray(sums[shaded] / areas[shaded, None], np.float32)


def _are_smooth(regions: Regions, groups: Integers, tried: Integers, restored: Restored) -> NDArray[np.bool_]:
    """For each of these groups of regions, whether one polynomial explains its inside better than their paints do."""
    pixels = restored.pixels
    step = 2 * math.ceil(math.sqrt(pixels.shape[0] * pixels.shape[1] / SAMPLES))
    ys, xs = np.mgrid[NEAR : regions.labels.shape[0] - NEAR : step, NEAR : regions.labels.shape[1] - NEAR : step]
    is_tried = np.isin(groups[owners := regions.at(ys, xs)], tried)
    ys, xs, owners = ys[is_tried], xs[is_tried], owners[is_tried]
    around = [groups[regions.at(ys + down, xs + across)] for down in (-NEAR, NEAR) for across in (-NEAR, NEAR)]
    is_smooth: NDArray[np.bool_] = np.bincount(groups, regions.areas)[tried] >= MIN_UNTRIED
    for number, group in enumerate(tried.tolist()):
        inside = np.flatnonzero(np.equal(around, group).all(axis=0) & (groups[owners] == group))
        if len(inside) >= MIN_TRIAL_SAMPLES:
            levels = premultiply(pixels[ys[inside] // 2, xs[inside] // 2]).astype(float)
            u, v = ((along[inside] - along[inside].mean()) / step for along in (xs, ys))
            terms = np.column_stack([u**across * v**down for across in range(4) for down in range(4 - across)])
            smooth = ((levels - terms @ np.linalg.lstsq(terms, levels)[0]) ** 2).sum() / (len(inside) - terms.shape[1])
            banded = ((levels - restored.paints[regions.paints[owners[inside]]]) ** 2).sum() / len(inside)
            is_smooth[number] = smooth < MAX_SMOOTH_ERROR * banded
    return is_smooth


def _are_tilted(regions: Regions, pixels: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """For each region, whether a plane explains most of how its inside varies. Weak borders within it are gone."""
    stride = math.ceil(math.sqrt(pixels.shape[0] * pixels.shape[1] / SAMPLES))
    ys, xs = (np.arange(DEPTH, side - DEPTH, 2 * stride) for side in regions.labels.shape)
    own, *around = (
        regions.labels[DEPTH + down :: 2 * stride, DEPTH + across :: 2 * stride][: len(ys), : len(xs)]
        for down, across in ((0, 0), (-DEPTH, -DEPTH), (-DEPTH, DEPTH), (DEPTH, -DEPTH), (DEPTH, DEPTH))
    )
    rows, columns = np.nonzero((own == around).all(axis=0))
    ys, xs = ys[rows], xs[columns]
    owners, table = regions.at(ys, xs), np.column_stack([xs, ys, premultiply(pixels[ys // 2, xs // 2])])
    is_tilted = np.bincount(owners, minlength=len(regions.areas)) >= MIN_SAMPLES
    for region in np.flatnonzero(is_tilted):
        inside = table.compress(owners == region, axis=0)
        inside -= np.ones(len(inside)) @ inside / len(inside)
        moments = inside.T @ inside / len(inside)
        explained = (np.linalg.solve(moments[:2, :2] + np.eye(2), moments[:2, 2:]) * moments[:2, 2:]).sum()
        is_tilted[region] = explained > max(MIN_TILT**2 * pixels.shape[2], np.trace(moments[2:, 2:]) / 2)
    return is_tilted
