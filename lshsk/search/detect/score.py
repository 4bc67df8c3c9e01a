"""From a claim's evidence to the log odds that the mark is there. `benchmarks/fit_detect.py` fits the weights."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from lshsk.search.detect.evidence import MEASURES
from lshsk.search.detect.poses import Reals
from lshsk.search.verify.network import Network

WEIGHTS = Path(__file__).with_name("score.npy")
TERMS = (
    *MEASURES,
    "stretch",
    "slant",
    "turned",
    "size",
    "is_cut",
    "resized",
    "worst_edge_over_peers",
    "sharp_ink_over_peers",
)


def inputs_of(evidence: Mapping[str, Reals]) -> Reals:
    """A column for each of TERMS. The first little disagreement tells most, so it comes as its square root."""
    columns = [
        -np.sqrt(abs(1 - evidence[term])) if term.endswith("fit") else np.log1p(np.sqrt(abs(evidence[term])))
        for term in TERMS
    ]
    return np.column_stack(columns)


def log_odds(evidence: Mapping[str, Reals]) -> Reals:
    return _network().logits(inputs_of(evidence))


@cache
def _network() -> Network:
    return Network.load(WEIGHTS)
