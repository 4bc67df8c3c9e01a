"""What sketches of every method have in common."""

import sys
from typing import TYPE_CHECKING, Union

from lshsk.core.picture import Box, Picture
from lshsk.core.simple.sketch import SimpleSketch
from lshsk.core.sketch.model import Sketch

if TYPE_CHECKING:
    from typing_extensions import TypeIs

    from lshsk.core.tree.model import TreeSketch

AnySketch = Union[Sketch, SimpleSketch, "TreeSketch"]


def is_tree(found: object) -> "TypeIs[TreeSketch]":
    """Loading the tree's code would slow every start, and until it is loaded there can be no tree."""
    return isinstance(found, getattr(sys.modules.get("lshsk.core.tree.model"), "TreeSketch", ()))


def draw(sketch: AnySketch, size: tuple[int, int] | None = None, region: Box | None = None) -> Picture:
    if isinstance(sketch, SimpleSketch):
        from lshsk.core.simple.render import render_simple

        return render_simple(sketch, size, region)
    if is_tree(sketch):
        from lshsk.core.tree.render import draw_tree

        return draw_tree(sketch, size, region)
    from lshsk.core.sketch.render import render

    return render(sketch, size, region)
