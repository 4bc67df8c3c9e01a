"""The fitted score, and the fit."""

import monotone
import numpy as np
from fit_score import signs_of
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from lshsk.search.records import EVIDENCE
from lshsk.search.verify.score import TERMS, probability

SHARES = arrays(np.float32, len(TERMS), elements=st.floats(0.015625, 0.5, width=32))


@given(SHARES)
def test_more_disagreement_or_coarseness_never_raises_the_score(terms):
    signs = np.array(signs_of(TERMS))
    worse = terms - np.diag(signs * np.float32(0.01)).astype(np.float32)
    before, after = probability(terms.view(EVIDENCE)), probability(worse.view(EVIDENCE).ravel())
    assert signs[TERMS.index("coarseness")] == -1
    assert ((after >= 0) & (after <= before + 1e-12) & (before <= 1)).all()


def test_the_fit_is_calibrated_keeps_its_signs_and_repeats():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(4000, 3))
    chances = 1 / (1 + np.exp(-2 * np.tanh(2 * inputs[:, 0]) + inputs[:, 1]))
    labels = rng.random(4000) < chances
    network, again = (monotone.fit(inputs, labels, [1, -1, 1], units=6, steps=200) for _ in range(2))
    assert np.array_equal(network.weights, again.weights)
    assert np.abs(1 / (1 + np.exp(-network.logits(inputs))) - chances).mean() < 0.05
    assert (network.logits(inputs + np.array([0, 0, 1])) >= network.logits(inputs)).all()
