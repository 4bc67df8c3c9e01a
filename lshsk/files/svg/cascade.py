"""The CSS cascade. Each element ends with one plain `style`, and no sheet or variable is left."""

import re
from collections.abc import Iterable, Iterator
from typing import Any
from xml.etree.ElementTree import Element, SubElement

import cssselect2
import tinycss2

from lshsk.files.svg.document import HREFS, SVG, local_name
from lshsk.files.svg.values import COLOR_PROPERTIES, Tokens, Unusable, Variables, is_valid, plain_value

Declarations = dict[str, Tokens]
Declaration = tuple[str, Tokens, bool]
"""A property, its value, and whether that is important."""

GEOMETRY = ("x", "y", "width", "height", "r", "rx", "ry", "cx", "cy", "d")
"""Properties that resvg knows only as attributes."""
ALIASES = {"background": "background-color"}
UNMET = re.compile(r"\bnot\b|print|(?<!-)dark|max-|reduce\b|forced-colors:\s*active|high-contrast", re.IGNORECASE)
"""In a query, what does not hold on a wide screen with a light theme."""
LOSSES = {
    "import": "an imported style sheet or font is left out: an SVG may not read other files",
    "font-face": "the SVG's own fonts are replaced by installed ones",
    "keyframes": "an animation is drawn as it is at rest",
}


def with_styles_resolved(root: Element, remarks: list[str]) -> Element:
    matcher = cssselect2.Matcher()
    for sheet in [element for element in root.iter() if local_name(element.tag) == "style"]:
        if not UNMET.search(sheet.get("media", "")):
            _add_rules(matcher, tinycss2.parse_stylesheet("".join(sheet.itertext()), True, True), "", remarks)
    wrappers = cssselect2.ElementWrapper.from_xml_root(root).iter_subtree()
    styles = {each.etree_element: _cascaded(each.etree_element, matcher.match(each)) for each in wrappers}
    return _Resolver(root, styles, remarks).resolve(root, {})


def _add_rules(matcher: Any, rules: Iterable[Any], parent: str, remarks: list[str]) -> None:
    """`parent` is the selector that these are nested in."""
    for rule in rules:
        if rule.type not in ("at-rule", "qualified-rule"):
            continue
        prelude, content = tinycss2.serialize(rule.prelude).strip(), _contents(rule.content or [])
        if rule.type == "qualified-rule":
            nested = prelude if "&" in prelude else f"& {prelude}"
            selector = nested.replace("&", f":is({parent})") if parent else prelude
        elif rule.lower_at_keyword in ("media", "supports", "layer") and not UNMET.search(prelude):
            selector = parent
        else:
            remarks.extend(filter(None, [LOSSES.get(rule.lower_at_keyword)]))
            continue
        declarations = list(_declarations(content))
        for compiled in _selectors(selector) if selector and declarations else ():
            matcher.add_selector(compiled, declarations)
        _add_rules(matcher, content, selector, remarks)


def _selectors(text: str) -> list[Any]:
    try:
        return [each for each in cssselect2.compile_selector_list(text) if not each.pseudo_element]
    except cssselect2.SelectorError:  # A browser drops the rule too.
        return []


def _contents(css: str | Tokens) -> list[Any]:
    return list(tinycss2.parse_blocks_contents(css, skip_comments=True, skip_whitespace=True))


def _declarations(contents: list[Any]) -> Iterator[Declaration]:
    """Less those that a browser would drop, so that an earlier one holds."""
    for each in contents:
        if each.type == "declaration":
            name = each.name if each.name.startswith("--") else ALIASES.get(each.lower_name, each.lower_name)
            if is_valid(name, each.value):
                yield name, each.value, each.important


def _is_respelled(attribute: str, value: str) -> bool:
    return attribute in (*COLOR_PROPERTIES, "font-family") or (attribute != "style" and "var(" in value)


def _cascaded(element: Element, matches: list[Any]) -> Declarations:
    """From weakest to strongest: attributes, rules, the `style` attribute, and then whatever is important."""
    attributes = (f"{key}:{value}" for key, value in element.items() if _is_respelled(key, value))
    declarations = [
        *(declaration for attribute in attributes for declaration in _declarations(_contents(attribute))),
        *(declaration for *_, payload in matches for declaration in payload),
        *_declarations(_contents(element.get("style", ""))),
    ]
    return {name: value for name, value, _ in sorted(declarations, key=lambda declaration: declaration[2])}


class _Resolver:
    def __init__(self, root: Element, styles: dict[Element, Declarations], remarks: list[str]) -> None:
        self.root, self.styles, self.remarks = root, styles, remarks
        self.by_link = {f"#{element.get('id')}": element for element in root.iter() if "id" in element.attrib}
        self.being_used: list[Element] = []
        self.instances: list[Element] = []

    def resolve(self, element: Element, inherited: Variables) -> Element:
        """A copy."""
        declarations = self.styles[element]
        own = {name: value for name, value in declarations.items() if name.startswith("--")}
        variables = inherited | own if own else inherited
        kept = {key: value for key, value in element.items() if not _is_respelled(key, value)}
        copy = Element(element.tag, kept)
        copy.text, copy.tail = element.text, element.tail
        style = self._style(declarations, variables)
        if element is not self.root:
            copy.attrib.update((name, style.pop(name)) for name in GEOMETRY if name in style)
        copy.set("style", ";".join(f"{name}:{value}" for name, value in style.items()))
        copy.extend([self.resolve(child, variables) for child in element if local_name(child.tag) != "style"])
        if variables and local_name(element.tag) == "use":
            self._instantiate(copy, variables)
        if element is self.root:
            SubElement(copy, f"{SVG}defs").extend(self.instances)
        return copy

    def _style(self, declarations: Declarations, variables: Variables) -> dict[str, str]:
        style = {}
        for name, tokens in declarations.items():
            try:
                if not name.startswith("-"):
                    style[name] = plain_value(name, tokens, variables)
            except Unusable as loss:
                self.remarks.extend(loss.args)
        if style.get("transform-box", "view-box") != "view-box" and "transform" in style:
            self.remarks.append("a transform about a shape's own box is drawn about the drawing's")
        return style

    def _instantiate(self, use: Element, variables: Variables) -> None:
        """What a <use> shows takes its variables from there, so it needs a copy of its own."""
        for key in HREFS:
            target = self.by_link.get(use.get(key, ""))
            if target is not None and target is not self.root and target not in self.being_used:
                self.being_used.append(target)
                instance = self.resolve(target, variables)
                self.being_used.pop()
                instance.set("id", name := f"lshsk-instance-{len(self.instances)}")
                self.instances.append(instance)
                use.set(key, f"#{name}")
