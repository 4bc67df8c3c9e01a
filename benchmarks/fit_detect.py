"""Fit detect's score on drawn schematics and screens, and write its weights into the package: 16 minutes of one core.

    python benchmarks/fit_detect.py

It needs PyTorch, and takes over an hour on a processor without bfloat16. Nothing depends on the weights that are there,
and all is seeded.
"""

import convolutions
import monotone
import numpy as np
from detect_pairs import Pairs, pairs_of, schematic_case, screen_case
from symbols import amplifier, block, ground, instrument, source

from lshsk.search.detect.score import LOOKING, TERMS, WEIGHING

SCHEMATICS, SCREENS, LEGENDS = 1300, 110, 170
LETTERED = instrument, instrument, instrument, block, block, amplifier, source, ground
"""A drawn legend shows these blank, and a sheet has text in most of them."""
REDRAWN = 0.7
"""The share of those legends' entries that are drawn, not cut from the sheet."""
EPOCHS, BAGS = 9, 4
RISING = ["fit", "bent_fit", "clean_fit", "whole_fit", "complexity", "side"]
FREE = ["size", "loose_share", "is_cut", "slanted", "contrast", "mean_edge"]
"""The score falls with every other term."""


def drawn():
    cases = [(schematic_case, seed, 2) for seed in range(SCHEMATICS)]
    cases += [(screen_case, seed, 150 if seed % 5 else 20) for seed in range(SCREENS)]
    cases += [(schematic_case, SCHEMATICS + seed, 2, LETTERED, REDRAWN) for seed in range(LEGENDS)]
    parts = [pairs_of(*draw(seed, *how), np.random.default_rng(seed)) for draw, seed, *how in cases]
    return Pairs(*map(np.concatenate, zip(*parts, strict=True)))


def weighing(pairs):
    """The mean of fits to separate shares of the pairs: a single fit varies too much on real sheets."""
    signs = [1 if term in RISING else 0 if term in FREE else -1 for term in TERMS]
    shares = [Pairs(*(column[bag::BAGS] for column in pairs)) for bag in range(BAGS)]
    return monotone.mean_of([monotone.fit(one.inputs, one.labels * 1.0, signs, one.weights) for one in shares])


def looking(pairs):
    return convolutions.fit(pairs.overlays, pairs.labels, EPOCHS)


def main():
    pairs = drawn()
    print(f"{len(pairs.labels)} claims, of which {pairs.labels.sum()} are right")
    weighing(pairs).save(WEIGHING)
    looking(pairs).save(LOOKING)


if __name__ == "__main__":
    main()
