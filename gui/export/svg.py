"""Making Qt's SVG look the same on a computer that lacks our font."""

import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from PySide6.QtCore import QPointF, QSize
from PySide6.QtGui import QFont, QPainterPath

_SVG = "http://www.w3.org/2000/svg"
_COMMANDS = {
    QPainterPath.ElementType.MoveToElement: "M",
    QPainterPath.ElementType.LineToElement: "L",
    QPainterPath.ElementType.CurveToElement: "C",
    QPainterPath.ElementType.CurveToDataElement: " ",
}
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def portable(document: bytes, size: QSize, title: str, caption: str) -> bytes:
    """Text is drawn as outlines. It also stays as unpainted text, to be searched, copied and read aloud."""
    ElementTree.register_namespace("", _SVG)
    ElementTree.register_namespace("xlink", "http://www.w3.org/1999/xlink")
    root = ElementTree.fromstring(_NOT_XML.sub(" ", document.decode()))
    root.attrib |= {"width": str(size.width()), "height": str(size.height())}
    for name, words in (("title", title), ("desc", caption)):
        for element in root.findall(f"{{{_SVG}}}{name}"):
            element.text = _NOT_XML.sub(" ", words)
    for group in reversed(list(root.iter(f"{{{_SVG}}}g"))):
        group[:] = [part for child in group for part in _rewritten(child)]
    root[:] = [child for child in root if _is_drawn(child)]
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))


def _is_drawn(element: Element) -> bool:
    """Qt writes a group for every change of pen or brush, used or not."""
    return element.tag != f"{{{_SVG}}}g" or len(element) > 0


def _rewritten(element: Element) -> list[Element]:
    if element.tag != f"{{{_SVG}}}text":
        return [element] * _is_drawn(element)
    paint = {name: element.get(name, "1") for name in ("fill", "fill-opacity")}
    shape = {"stroke": "none", "fill-rule": "nonzero", "d": _outline(element)}
    element.set("fill-opacity", "0")
    return [Element(f"{{{_SVG}}}path", paint | shape), element]


def _outline(text: Element) -> str:
    font, path = QFont(text.attrib["font-family"]), QPainterPath()
    font.setPixelSize(max(1, round(float(text.attrib["font-size"]))))
    font.setWeight(QFont.Weight(int(text.attrib["font-weight"])))
    font.setItalic(text.get("font-style") == "italic")
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    path.addText(QPointF(float(text.attrib["x"]), float(text.attrib["y"])), font, text.text or "")
    steps = map(path.elementAt, range(path.elementCount()))
    return "".join(f"{_COMMANDS[step.type]}{step.x:.2f} {step.y:.2f}" for step in steps)  # type: ignore[attr-defined]
