"""Which families of features suit the examples, judged from the examples alone.

The more a family ignores (pose, color, place), the better it carries over to new inputs. So the choice starts from one
that ignores much, and moves only when another is clearly right more often.
"""

import math
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.classification.features import drawing
from lshsk.classification.features.dictionary import Matrix
from lshsk.classification.features.families import FAMILIES, weight_of
from lshsk.classification.learning.ridge import Classes, solve_exactly
from lshsk.classification.specimen import Specimen
from lshsk.core.geometry.curves import lengths
from lshsk.core.picture import premultiply

Choice = tuple[str, ...]

DRAWINGS: Choice = ("drawing",)
SILHOUETTES: Choice = ("silhouette",)
OUTLINES: Choice = ("silhouette", "detail")
PICTURES: Choice = ("picture",)
CHALLENGERS = (SILHOUETTES, OUTLINES, ("detail",), DRAWINGS, PICTURES, (*DRAWINGS, *PICTURES), (*OUTLINES, *PICTURES))
EXTRAS = ("color", "layout")
PILOT_RANGE = 250, 1_500
"""How many examples the choice is made on."""
MIN_SHARES = {PICTURES: 0.55, SILHOUETTES: 0.45}
"""The shares of the first guesses that decide. Some symbols pass for photographs, and thin silhouettes for drawings."""
MIN_FOR_BOTH = 3
"""With this many examples a label, some silhouette is near enough in pose for `drawing` to help."""
MIN_GAIN = 0.02
STANDARD_ERRORS = 1.6
MAX_FLAT_PAINTS = 48
MAX_UNEXPLAINED = 0.08
"""In a photograph, more than this share of the variance is shading and texture, which outlines do not explain."""
MAX_PEN = 0.12
MIN_PAPER = 0.35
"""In a line drawing the mean stroke is within MAX_PEN of the drawing's size, and MIN_PAPER of its box is bare."""
MIN_BOLDNESS = 0.38
"""Its ink has this share of the full contrast on average, where a texture fades into its paper."""
MIN_ROUGHNESS = 0.012
"""In a photograph, most pixels differ from the next by this share of the contrast."""
MIN_BOUNDARY_SHARE = 0.8
"""In a silhouette, this share of all edges is the outer boundary."""


class _Trial(NamedTuple):
    choice: Choice
    is_wrong: NDArray[np.bool]
    """For each example, when it is left out."""
    blind: float
    """The share of the labels whose every example has a twin under another label."""

    def beats(self, other: "_Trial") -> bool:
        gain = int(other.is_wrong.sum() - self.is_wrong.sum())
        # Twins need no statistics, so they decide even with one example a label. A few twins call only for an addition.
        if self.blind < other.blind and (other.blind > 1 / 2 or set(self.choice) > set(other.choice)):
            return gain >= 0
        chance = math.sqrt((self.is_wrong != other.is_wrong).sum())
        return gain > max(MIN_GAIN * len(self.is_wrong), STANDARD_ERRORS * chance)


def first_guess(specimen: Specimen) -> Choice:
    """By the look of one example: lines, a photograph, a bare outline, or something with more inside."""
    if _is_line_drawing(specimen.drawing):
        return DRAWINGS
    if _is_textured(specimen.ink.amounts):
        return PICTURES
    figure = specimen.figure
    levels, redrawn = premultiply(specimen.pixels), premultiply(Specimen(figure.sketch).pixels)
    if not figure.parts or figure.sketch.insets or len(figure.sketch.paints) > MAX_FLAT_PAINTS:
        return PICTURES
    if ((levels - redrawn) ** 2).mean() > MAX_UNEXPLAINED * levels.var(axis=(0, 1)).mean():
        return PICTURES
    boundary = abs(np.diff(figure.parts[0].outer.polygon)).sum()
    return SILHOUETTES if boundary > MIN_BOUNDARY_SHARE * lengths(figure.edges).sum() else DRAWINGS


def _is_line_drawing(ink: Matrix) -> bool:
    if not ink.size or (ink == 0).mean() < MIN_PAPER or ink[ink > 0].mean() < MIN_BOLDNESS:
        return False
    edges = np.hypot(*np.gradient(np.pad(ink, 2))).sum()
    return bool(2 * ink.sum() / edges < MAX_PEN * max(ink.shape))


def _is_textured(amounts: Matrix) -> bool:
    """Whether the ink is rough where the ground is smooth. A scan's grain is on both."""
    lows, highs = np.minimum(amounts[1:], amounts[:-1]), np.maximum(amounts[1:], amounts[:-1])
    ink, ground = (np.median(np.append((highs - lows)[where], 0)) for where in (lows > 1 / 4, highs < 1 / 4))
    return bool(ink > MIN_ROUGHNESS + 3 * ground)


def plan(guesses: Collection[Choice], labels: int, examples: int) -> Choice:
    """Where to start, from the first guesses. `drawing` compares with examples that it keeps, one or more a label."""
    start = next((start for start, share in MIN_SHARES.items() if [*guesses].count(start) > share * len(guesses)), None)
    if start == SILHOUETTES and MIN_FOR_BOTH * labels <= examples <= drawing.MAX_EXAMPLES and labels <= PILOT_RANGE[0]:
        return *OUTLINES, *DRAWINGS
    return start or (DRAWINGS if labels <= drawing.MAX_EXAMPLES else OUTLINES)


def worth_trying(start: Choice, labels: int) -> Choice:
    """Photographs have no outlines to go by, and to `drawing` outlines add little but the cost of tracing."""
    if start in (PICTURES, DRAWINGS):
        return tuple(dict.fromkeys((*start, *PICTURES, *EXTRAS)))
    return tuple(name for name in FAMILIES if name != "drawing" or labels <= PILOT_RANGE[0])


def choose(vectors: Mapping[str, Matrix], classes: Classes, start: Choice) -> Choice:
    """`vectors` has each family's encoding of the same examples."""
    products = _products(vectors)
    best = _try(start, products, classes)

    def challenge(choice: Choice) -> _Trial:
        trial = _try(choice, products, classes)
        return trial if trial.beats(best) else best

    for choice in CHALLENGERS:
        if set(choice) <= set(vectors):
            best = challenge(choice)
    for extra in EXTRAS:
        best = challenge((extra,))
        if extra not in best.choice:
            best = challenge((*best.choice, extra))
    # A family in which all labels look alike could add only noise.
    return tuple(name for name in best.choice if _blind((name,), products, classes) < 1) or best.choice


def has_twins(vectors: Mapping[str, Matrix], classes: Classes) -> bool:
    """Whether some label looks like another to all of these families."""
    return _blind(tuple(vectors), _products(vectors), classes) > 0


def _products(vectors: Mapping[str, Matrix]) -> dict[str, Matrix]:
    return {name: (centered := rows - rows.mean(axis=0)) @ centered.T for name, rows in vectors.items()}


def _try(choice: Choice, products: Mapping[str, Matrix], classes: Classes) -> _Trial:
    joined = np.sum([weight_of(name, choice) ** 2 * products[name] for name in choice], axis=0)
    norms = np.sqrt(joined.diagonal() + 1e-6)
    _, scores = solve_exactly(joined / norms / norms[:, None], classes)
    is_wrong = scores.argmax(axis=1) != classes
    return _Trial(choice, is_wrong[np.bincount(classes)[classes] > 1], _blind(choice, products, classes))


def _blind(choice: Choice, products: Mapping[str, Matrix], classes: Classes) -> float:
    are_twins = classes[:, None] != classes
    for name in choice:
        squares = products[name].diagonal()
        are_twins &= squares[:, None] + squares - 2 * products[name] < FAMILIES[name].twins ** 2
    counts = np.bincount(classes)
    return float((np.bincount(classes, are_twins.any(axis=1)) == counts)[counts > 0].mean())
