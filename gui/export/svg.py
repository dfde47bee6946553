"""Joining Qt's SVG documents into one, which looks the same on a computer that lacks our font."""

import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from PySide6.QtCore import QPoint, QPointF, QRect, QSize
from PySide6.QtGui import QColor, QFont, QPainterPath

from gui.widgets import theme

_SVG = "http://www.w3.org/2000/svg"
_COMMANDS = {
    QPainterPath.ElementType.MoveToElement: "M",
    QPainterPath.ElementType.LineToElement: "L",
    QPainterPath.ElementType.CurveToElement: "C",
    QPainterPath.ElementType.CurveToDataElement: " ",
}
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class SvgDrawing:
    """Text is drawn as outlines. It also stays as unpainted text, to be searched, copied and read aloud."""

    def __init__(self, room: QSize, size: QSize, background: QColor, title: str, caption: str) -> None:
        self._root = Element(_tag("svg"), width=str(size.width()), height=str(size.height()), version="1.1")
        self._root.set("viewBox", f"0 0 {room.width()} {room.height()}")
        for name, words in (("title", title), ("desc", caption)):
            SubElement(self._root, _tag(name)).text = _NOT_XML.sub(" ", words)
        SubElement(self._root, _tag("rect"), width="100%", height="100%", fill=background.name())

    def add(self, document: bytes, corner: QPoint, sight: QRect) -> None:
        """One of Qt's SVG documents, clipped to `sight` and then moved to `corner`."""
        name = f"part{len(self._root)}"
        part = ElementTree.fromstring(_NOT_XML.sub(" ", document.decode()))
        for element in part.iter():
            element.attrib = {key: _renamed(key, value, name) for key, value in element.attrib.items()}
        for group in reversed(list(part.iter(_tag("g")))):
            group[:] = [piece for child in group for piece in _rewritten(child)]
        if not any(map(_is_drawn, part.findall(_tag("g")))):
            return
        moved = SubElement(self._root, _tag("g"), transform=f"translate({corner.x()} {corner.y()})")
        box = {key: str(getattr(sight, key)()) for key in ("x", "y", "width", "height")}
        SubElement(SubElement(moved, _tag("clipPath"), id=name), _tag("rect"), box)
        clipped = SubElement(moved, _tag("g"), {"clip-path": f"url(#{name})"})
        clipped.extend(child for child in part if child.tag not in (_tag("title"), _tag("desc")))

    def finished(self) -> bytes:
        ElementTree.register_namespace("", _SVG)
        ElementTree.register_namespace("xlink", "http://www.w3.org/1999/xlink")
        return bytes(ElementTree.tostring(self._root, "utf-8", xml_declaration=True))


def _tag(name: str) -> str:
    return f"{{{_SVG}}}{name}"


def _renamed(attribute: str, value: str, part: str) -> str:
    """Every document numbers its clips and gradients from the start."""
    return f"{part}-{value}" if attribute == "id" else value.replace("url(#", f"url(#{part}-")


def _is_drawn(element: Element) -> bool:
    """Qt writes a group for every change of pen or brush, used or not."""
    return element.tag != _tag("g") or len(element) > 0


def _rewritten(element: Element) -> list[Element]:
    if element.tag != _tag("text"):
        return [element] * _is_drawn(element)
    paint = {name: element.get(name, "1") for name in ("fill", "fill-opacity")}
    shape = {"stroke": "none", "fill-rule": "nonzero", "d": _outline(element)}
    element.set("fill-opacity", "0")
    return [Element(_tag("path"), paint | shape), element]


def _outline(text: Element) -> str:
    font, path = theme.current().font(), QPainterPath()
    font.setFamily(text.attrib["font-family"])
    font.setPixelSize(max(1, round(float(text.attrib["font-size"]))))
    font.setWeight(QFont.Weight(int(text.attrib["font-weight"])))
    font.setItalic(text.get("font-style") == "italic")
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    path.addText(QPointF(float(text.attrib["x"]), float(text.attrib["y"])), font, text.text or "")
    steps = map(path.elementAt, range(path.elementCount()))
    return "".join(f"{_COMMANDS[step.type]}{step.x:.2f} {step.y:.2f}" for step in steps)
