"""Group the images of a library that are copies of each other as wholes."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from lshsk.search.hunt import Goal, Hunt
from lshsk.search.library import Library
from lshsk.search.scoring import SURE, copy_score
from lshsk.search.tokens import whole_probes_of
from lshsk.search.views import why_unsearchable


def duplicate_groups(
    library: Library, images: NDArray[np.int64], min_score: float | None = None
) -> Iterator[list[int]]:
    """Each group is an image and the later `images` that are copies of it, in their order.

    Every member is compared with the group's first, so a chain of near matches cannot join unlike images.
    """
    waiting = {image: place for place, image in enumerate(images.tolist())}
    goal = Goal(len(images), SURE if min_score is None else min_score, score=copy_score, wanted=waiting, patience=0)
    for first in images.tolist():
        if waiting.pop(first, None) is None:
            continue
        outlines = library.outlines(np.array([first]))
        if why_unsearchable(outlines.curves):
            continue
        hunt = Hunt(library, outlines, goal)
        hunt.follow(whole_probes_of(hunt.shape))
        copies = {one.match.image for one in hunt.findings if one.match.score >= goal.min_score}
        if copies:
            yield [first, *sorted(copies, key=waiting.pop)]
