"""Fit the odds that a sketch's range coder starts from, on icons, and write them into the package.

Every stored sketch depends on them: new ones need a new format. Remix Icon is under Apache 2.0.
"""

import random

import numpy as np
import resvg_py
from icon_packs import EMOJI, LUCIDE, icons_of
from marks import placed

import lshsk
from lshsk.files.stored.range_coder import RangeCoder
from lshsk.files.stored.sketch_columns import ODDS
from lshsk.files.stored.sketch_curves import MODELS
from lshsk.files.stored.sketch_writer import write_sketch

PACKS = {"ri@1.2.10": 1200, LUCIDE: 300, EMOJI: 300}
SIDES = 64, 128, 200, 256, 400, 512
MAX_COUNT, DISCOUNT = 60, 4
"""A coder's counts stop at the first. So many answers in other pictures are worth one in its own."""


def sketches():
    rng = random.Random(0)
    for pack, count in PACKS.items():
        for icon in rng.sample(list(icons_of(pack).values()), count):
            side = rng.choice(SIDES)
            markup = placed(icon, side / 2, side / 2, side * rng.uniform(0.8, 1))
            page = f'<svg xmlns="http://www.w3.org/2000/svg" width="{side}" height="{side}">{markup}</svg>'
            yield lshsk.sketch(bytes(resvg_py.svg_to_bytes(svg_string=page, background=rng.choice(["white", None]))))


def fit(sketches):
    """Each question's odds and count. Since counts stop, no large sketch outweighs the rest."""
    zeros, counts = np.zeros((2, MODELS, 256))
    unlearned = as_prior(zeros, counts)
    for sketch in sketches:
        write_sketch(coder := RangeCoder(None, unlearned), sketch)
        odds, asked = np.asarray(coder.odds) / 2**16, np.asarray(coder.counts)
        zeros += odds * (asked + 1.5) - 0.75  # Less the even odds that it started from.
        counts += asked
    return as_prior(zeros, counts)


def as_prior(zeros, counts):
    odds = ((zeros + 0.75) / (counts + 1.5) * 256).round().clip(2, 254) * 256
    return np.stack([odds, np.minimum(counts // DISCOUNT, MAX_COUNT)]).astype(np.uint16)


if __name__ == "__main__":
    np.savez_compressed(ODDS, prior=fit(sketches()))
