"""Group the images of a library that are copies of each other as wholes."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from lshsk.search.describe.tokens import whole_probes_of
from lshsk.search.hunt import Goal, Hunt
from lshsk.search.library import Library
from lshsk.search.verify.scoring import SURE, copy_score
from lshsk.search.views import why_unsearchable


def duplicate_groups(
    library: Library, images: NDArray[np.int64], min_score: float | None = None
) -> Iterator[list[int]]:
    """Each group is an image and the later `images` that are copies of it, in their order.

    Every member is compared with the group's first, so a chain of near matches cannot join unlike images.
    """
    least = SURE if min_score is None else min_score
    waiting = {image: place for place, image in enumerate(images.tolist())}
    for first in images.tolist():
        if waiting.pop(first, None) is None:
            continue
        outlines = library.outlines(np.array([first]))
        if why_unsearchable(outlines.curves):
            continue
        score = partial(copy_score, colorful=len(outlines.colors) > 2)
        goal = Goal(len(images), least, score=score, wanted=waiting, patience=0, long_run=0.07)
        hunt = Hunt(library, outlines, goal)
        hunt.follow(whole_probes_of(hunt.edge_map))
        if copies := {one.match.image for one in hunt.findings if one.match.score >= least}:
            yield [first, *sorted(copies, key=waiting.__getitem__)]
            for image in copies:
                del waiting[image]
