"""An SVG's elements: links to other files are cut, embedded images are made readable, and losses are named."""

import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from lshsk.errors import InputError, LimitError

MAX_DEPTH = 200
HREFS = ("href", "{http://www.w3.org/1999/xlink}href")
SVG = "{http://www.w3.org/2000/svg}"
LOSSES = {
    "flowRoot": "flowed text is left out, as in a browser: convert it to text in Inkscape",
    "meshgradient": "a mesh gradient is left out",
    **dict.fromkeys(("animate", "animateTransform", "animateMotion", "set"), "an animation is drawn as it is at rest"),
}
PLAIN_FUNCTION = re.compile(r"url\([^)%]*\)|rgba?\([\d\s,.]*\)")
PLAIN_SHEET = re.compile(r"([\w\s.#,>*-]+\{[^{}]*\})*\s*")
MODERN_CSS = re.compile(
    r"[(@!\\]|/\*|--|rebecca|Canvas|Current|currentc"
    r"|(^|[;{\s])([A-Z-]+|[rdxy]|[cr][xy]|width|height|background|rotate|scale|translate)\s*:"
)
LEADING_BLANKS = rb"(\xef\xbb\xbf)?\s*"


def local_name(tag: str) -> str:
    return tag.rpartition("}")[2]


def parse(data: bytes) -> Element:
    try:
        root = ElementTree.fromstring(re.sub(rb"\A" + LEADING_BLANKS + rb"(?=<)", b"", data, count=1))
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"the SVG is cut short or is not valid XML ({error})") from None
    if local_name(root.tag) != "svg":
        raise InputError(f"not an SVG: it starts with <{local_name(root.tag)}>")
    level = [root]
    for _ in range(MAX_DEPTH):
        if not (level := [child for element in level for child in element]):
            return root
    raise LimitError(f"the SVG is nested more than {MAX_DEPTH} deep")


class Respelling:
    """Rewrites a document and those embedded in it, and keeps what it learns of them."""

    def __init__(self, is_thorough: bool) -> None:
        """If it is thorough, even styles that look plain go through the cascade."""
        self.is_thorough, self.has_text = is_thorough, False
        self.remarks: list[str] = []
        self.raster_sizes: list[tuple[int, int]] = []

    def __call__(self, root: Element) -> Element:
        is_plain = not self.is_thorough
        for element in root.iter():
            name = local_name(element.tag)
            self._respell(element, name)
            is_plain = is_plain and _is_plain(element, name)
        if is_plain:
            return root
        from lshsk.files.svg.cascade import with_styles_resolved

        return with_styles_resolved(root, self.remarks)

    def _respell(self, element: Element, name: str) -> None:
        element.attrib.pop("requiredFeatures", None)  # Browsers pass it over, and draw.io counts on that.
        if element.tag == name:
            element.tag = SVG + name
        if name in ("image", "feImage", "use"):
            for key in [key for key in element.attrib if local_name(key) == "href"]:
                if link := self._safe_link(name, element.attrib.pop(key).strip()):
                    element.set(key, link)
        elif name == "foreignObject" and _shows_html(element):
            self.remarks.append("HTML in a foreignObject is left out; any plain text that stands in for it is drawn")
        elif name in LOSSES:
            self.remarks.append(LOSSES[name])
        self.has_text |= name == "text"

    def _safe_link(self, name: str, link: str) -> str | None:
        """resvg opens any file that an image names."""
        if not link or (name != "image" and re.fullmatch(r"#[^/\\]*", link)):
            return link
        if name == "use" or link[:5].lower() != "data:":
            self.remarks.append(f"the linked file {link[:80]} is left out: an SVG may not read other files")
            return None
        from lshsk.files.svg import images

        try:
            data = images.from_link(link)
            if re.match(LEADING_BLANKS + rb"<", data):
                return images.to_link("svg+xml", ElementTree.tostring(self(parse(data))))
            link, size = images.readable_raster(data)
        except Exception:  # Decoders raise many kinds for bad bytes.
            self.remarks.append("an embedded image is damaged or of an unknown format, and is left out")
            return None
        self.raster_sizes.append(size)
        return link


def _is_plain(element: Element, name: str) -> bool:
    """Whether resvg can take its styles as they are, which saves importing a CSS engine."""
    if name == "style":
        sheet = PLAIN_FUNCTION.sub("", "".join(element.itertext()))
        return bool(PLAIN_SHEET.fullmatch(sheet)) and not MODERN_CSS.search(sheet)
    return name != "text" and not any(
        MODERN_CSS.search(PLAIN_FUNCTION.sub("", value))
        if key in ("style", "stroke")
        else "var(" in value or "(#%" in value
        for key, value in element.items()
    )


def _shows_html(element: Element) -> bool:
    """Illustrator keeps its private data in one, and Figma blurs a backdrop with one."""
    if "adobe" in element.get("requiredExtensions", ""):
        return False
    has_picture = any("background" in part.get("style", "") or "src" in part.attrib for part in element.iter())
    return has_picture or bool("".join(element.itertext()).strip())
