"""Whether an input belongs to any of the labels, judged by its likeness to the nearest example.

Likeness is the dot product of the encoder's vectors, over their squared length. Each example stands in twice: with
only itself left out, as a known input, and with its whole label left out, as a stranger.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from lshsk.classification.features.dictionary import Matrix
from lshsk.classification.learning.projection import Projection, Short

SHORTLIST = 4
"""The nearest example is sought among this many, those nearest by their short vectors."""
STRANGER_SHARE = 0.1
THOROUGH = 20
"""Strangers are expected to be STRANGER_SHARE of all inputs, and fewer past THOROUGH examples a label."""
IMAGINED = 10
"""So many more known inputs are imagined, of any likeness, since new inputs vary more than a few examples do."""
MAX_REFUSED = 0.002
"""The share of the examples that would have been labeled right and may be refused."""
TIGHTENING = 0.12
"""With many examples, the least likeness for a label may rise this share of the way from `unrelated` to 1."""
MAX_SLOPE = 40.0


@dataclass(frozen=True)
class Familiarity:
    least: float
    """An input with less likeness than this gets no label."""
    slope: float
    offset: float
    min_confidence: float = 0
    """Nor does one that is likelier unknown than known, if no label has this probability."""

    def chances(self, likenesses: Matrix) -> Matrix:
        """That each input belongs to some label."""
        return np.asarray((1 + np.tanh((self.slope * likenesses + self.offset) / 2)) / 2)

    def accepts(self, likenesses: Matrix, chances: Matrix) -> NDArray[np.bool]:
        """`chances` has each input's probability of each label."""
        is_likely = (chances.sum(axis=1) >= 1 / 2) | (chances.max(axis=1) >= self.min_confidence)
        return np.asarray(is_likely & (likenesses >= self.least))

    @classmethod
    def fit(cls, known: Matrix, is_right: NDArray[np.bool], strange: Matrix, unrelated: float, each: float) -> Self:
        """`is_right` says which of the `known` were labeled right, and `each` is the number of examples a label."""
        from scipy.optimize import minimize

        ceiling = unrelated + TIGHTENING * (1 - unrelated) * len(known) / (len(known) + IMAGINED)
        least = float(np.quantile(np.append(known[is_right], 1), MAX_REFUSED, method="lower"))
        least = min(ceiling, least) if len(known) else unrelated
        known = np.append(known, np.linspace(least, 1, IMAGINED))
        share = STRANGER_SHARE * min(1, THOROUGH / each)

        def surprise(line: NDArray[np.float64]) -> float:
            at_known, at_strange = (np.polyval(line, likenesses) for likenesses in (known, strange))
            return float((1 - share) * np.logaddexp(0, -at_known).mean() + share * np.logaddexp(0, at_strange).mean())

        slope, offset = minimize(surprise, [0, 0], bounds=[(0, MAX_SLOPE), (None, None)]).x.tolist()
        return cls(least, slope, offset)


def likenesses(inputs: Short, examples: Short, products: Matrix, projection: Projection, energy: float) -> Matrix:
    """Of each input to its nearest example. `products` has their rows' dot products, and is overwritten.

    An example is passed over where its product is -inf.
    """
    least = np.full(len(products), 2.0 * energy)
    for _ in range(SHORTLIST):
        at = np.arange(len(products)), products.argmax(axis=1)
        squares = projection.squared_distances(inputs, examples.take(at[1]))
        least = np.minimum(least, squares, out=least, where=products[at] > -np.inf)
        products[at] = -np.inf
    return np.asarray(1 - least / (2 * energy), np.float32)
