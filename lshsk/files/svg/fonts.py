"""Fonts for text. resvg draws none of it unless it finds the very family that it expects."""

import re
from functools import cache
from typing import Any

import resvg_py

from lshsk.run import isolation

CANDIDATES = {
    "sans_serif": ("Arial", "Liberation Sans", "Helvetica", "Arimo", "DejaVu Sans", "Noto Sans"),
    "serif": ("Times New Roman", "Liberation Serif", "Times", "Tinos", "DejaVu Serif", "Noto Serif"),
    "monospace": (
        "Courier New",
        "Liberation Mono",
        "Menlo",
        "Cousine",
        "DejaVu Sans Mono",
        "Noto Sans Mono",
        "FreeMono",
    ),
}
LOOKS_LIKE = {
    "monospace": r"mono|courier|consol|menlo",
    "sans-serif": r"sans|arial|helvetica|verdana|tahoma|segoe|calibri|roboto|inter\b|myriad|system",
}


def with_generic_family(families: str) -> str:
    """Where Arial is missing, a browser shows a font like it."""
    generic = next((name for name, sign in LOOKS_LIKE.items() if re.search(sign, families, re.IGNORECASE)), None)
    return f"{families},{generic}" if generic else families


@cache
def font_options() -> dict[str, Any]:
    """resvg's arguments for the generic families. On a machine with none of the usual fonts, Pillow's own serves."""
    names = [name for candidates in CANDIDATES.values() for name in candidates]
    texts = "".join(f'<text font-family="{name}">a</text>' for name in names)
    probe = f'<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1">{texts}</svg>'
    resvg_py.svg_to_bytes(probe, log_information=True, serif_family="")
    missing = re.findall(r"""No match for '"(.*)"'""", isolation.printed())
    installed = [name for name in names if name not in missing]
    options: dict[str, Any] = {}
    if not installed:
        family, file = _pillows_font()
        installed, options["font_files"] = [family], [file.name]
    for generic, candidates in CANDIDATES.items():
        options[f"{generic}_family"] = next((name for name in candidates if name in installed), installed[0])
    return options | dict.fromkeys(("font_family", "cursive_family", "fantasy_family"), options["serif_family"])


@cache
def _pillows_font() -> tuple[str, Any]:
    """Its family, and a file that holds it."""
    import tempfile

    from PIL import ImageFont

    font: Any = ImageFont.load_default(16)
    file = tempfile.NamedTemporaryFile()  # noqa: SIM115
    file.write(font.font_bytes)
    file.flush()
    return font.getname()[0], file
