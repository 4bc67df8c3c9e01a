"""Sketch flat graphics as polynomial curves: enlarge them, search them, classify them.

A name is imported when it is first used, so that a program pays only for what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from lshsk.api.classifying import classify as classify
    from lshsk.api.classifying import classify_all as classify_all
    from lshsk.api.classifying import discover as discover
    from lshsk.api.classifying import load_model as load_model
    from lshsk.api.classifying import save_model as save_model
    from lshsk.api.classifying import train as train
    from lshsk.api.indexing import Hit as Hit
    from lshsk.api.indexing import Index as Index
    from lshsk.api.inspection import describe as describe
    from lshsk.api.inspection import plot as plot
    from lshsk.api.rendering import render as render
    from lshsk.api.rendering import render_svg as render_svg
    from lshsk.api.research import coefficients as coefficients
    from lshsk.api.research import stable_sketch as stable_sketch
    from lshsk.api.research import tile_map as tile_map
    from lshsk.api.sketching import dumps as dumps
    from lshsk.api.sketching import save as save
    from lshsk.api.sketching import simple_sketch as simple_sketch
    from lshsk.api.sketching import sketch as sketch
    from lshsk.api.sources import load as load
    from lshsk.core.picture import Box as Box
    from lshsk.core.simple.sketch import SimpleSketch as SimpleSketch
    from lshsk.core.sketch.model import Sketch as Sketch
    from lshsk.errors import DamagedError as DamagedError
    from lshsk.errors import InputError as InputError
    from lshsk.errors import LimitError as LimitError
    from lshsk.errors import LshskError as LshskError
    from lshsk.errors import VersionError as VersionError
else:
    EXPORTS = {
        "api.classifying": ["classify", "classify_all", "discover", "load_model", "save_model", "train"],
        "api.indexing": ["Hit", "Index"],
        "api.inspection": ["describe", "plot"],
        "api.rendering": ["render", "render_svg"],
        "api.research": ["coefficients", "stable_sketch", "tile_map"],
        "api.sketching": ["dumps", "save", "simple_sketch", "sketch"],
        "api.sources": ["load"],
        "core.picture": ["Box"],
        "core.simple.sketch": ["SimpleSketch"],
        "core.sketch.model": ["Sketch"],
        "errors": ["DamagedError", "InputError", "LimitError", "LshskError", "VersionError"],
    }
    __all__ = sorted(name for names in EXPORTS.values() for name in names)

    def __getattr__(name):
        for module, names in EXPORTS.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return __all__
