"""What sketches of every method have in common."""

from lshsk.core.picture import Box, Picture
from lshsk.core.simple.sketch import SimpleSketch
from lshsk.core.sketch.model import Sketch
from lshsk.core.tree.model import TreeSketch

AnySketch = Sketch | SimpleSketch | TreeSketch


def draw(sketch: AnySketch, size: tuple[int, int] | None = None, region: Box | None = None) -> Picture:
    if isinstance(sketch, SimpleSketch):
        from lshsk.core.simple.render import render_simple

        return render_simple(sketch, size, region)
    if isinstance(sketch, TreeSketch):
        from lshsk.core.tree.render import draw_tree

        return draw_tree(sketch, size, region)
    from lshsk.core.sketch.render import render

    return render(sketch, size, region)
