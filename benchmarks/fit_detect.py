"""Fit detect's score on drawn schematics and screens, and write its weights into the package. It takes a few minutes.

    python benchmarks/fit_detect.py

Nothing depends on the weights that are there, and all is seeded, so the same code gives the same weights again.
"""

import monotone
import numpy as np
from detect_pairs import labeled_claims, schematic_case, screen_case

from lshsk.search.detect.score import TERMS, WEIGHTS, inputs_of
from lshsk.search.verify.network import Network

SCHEMATICS, SCREENS = 260, 28
BAGS = 5
RISING = ["fit", "bent_fit", "clean_fit", "whole_fit", "complexity", "side"]
FREE = ["size", "loose_share", "is_cut", "slanted", "contrast", "grain", "pen", "mean_ink", "mean_edge"]
"""The score falls with every other term."""


def fitted(inputs, labels, weights, **options):
    """The mean of several fits under random weights, as one network: a single fit varies too much on real sheets."""
    signs = [1 if term in RISING else 0 if term in FREE else -1 for term in TERMS]
    draws = np.random.default_rng(0).exponential(size=(BAGS, len(labels)))
    tables = [monotone.fit(inputs, labels, signs, weights * draw, **options).weights for draw in draws]
    linear = np.append(np.mean([table[:-1, 0] * table[-1, 0] for table in tables], axis=0), 1)
    others = np.hstack([table[:, 1:] for table in tables])
    others[-1] /= BAGS
    return Network(np.column_stack([linear, others]))


def main():
    cases = [(schematic_case, seed) for seed in range(SCHEMATICS)] + [(screen_case, seed) for seed in range(SCREENS)]
    evidence, labels, weights = zip(*(labeled_claims(*draw(seed)) for draw, seed in cases), strict=True)
    inputs, labels = np.vstack([inputs_of(part) for part in evidence]), np.concatenate(labels)
    network = fitted(inputs, labels.astype(float), np.concatenate(weights))
    network.save(WEIGHTS)
    is_sure = network.logits(inputs) > 0
    print(f"sure: {is_sure[labels].mean():.1%} of {labels.sum()} right claims, ", end="")
    print(f"and {is_sure[~labels].mean():.2%} of {np.count_nonzero(~labels)} wrong ones")


if __name__ == "__main__":
    main()
