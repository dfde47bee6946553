"""Redraws ν and γ in the bundled fonts. Inter's own are all but its v and y, and so all but each other.

The fonts in resources/fonts hold the result. It needs fontTools, which the program does not.
"""

from itertools import pairwise
from pathlib import Path

from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.ttLib import TTFont
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainterPath, QPainterPathStroker

FONTS = Path(__file__).parents[1] / "resources" / "fonts"
STEMS = {"Regular": 215, "SemiBold": 310}  # in font units, of which a small letter is 1,536 high
WIDTH = 1720
# The path of the pen: a start, and then three points for each curve.
STROKES = {
    # A flag at the top left, a point at the foot, and a bowl that curls back in.
    "ν": [
        [(150, 1400), (300, 1420), (420, 1430), (560, 1430)],
        [(560, 1430), (520, 1000), (470, 540), (420, 110)],
        [(420, 110), (1200, 330), (1640, 900), (1390, 1430)],
    ],
    # A hook, and a loop below the line.
    "γ": [
        [(130, 1190), (260, 1560), (600, 1520), (790, 950), (960, 450), (1230, -520), (810, -520)],
        [(810, -520), (330, -520), (900, 480), (1540, 1430)],
    ],
}


def outline(strokes: list[list[tuple[int, int]]], stem: int) -> QPainterPath:
    path, stroker = QPainterPath(), QPainterPathStroker()
    for start, *points in strokes:
        path.moveTo(*start)
        for at in range(0, len(points), 3):
            path.cubicTo(*(QPointF(*point) for point in points[at : at + 3]))
    stroker.setWidth(stem)
    stroker.setCapStyle(Qt.PenCapStyle.RoundCap)
    stroker.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    return stroker.createStroke(path).simplified()


def redraw(file: Path, stem: int) -> None:
    font = TTFont(file, recalcBBoxes=False, recalcTimestamp=False)
    shapes = font["CFF "].cff[0]
    for letter, strokes in STROKES.items():
        name, pen = (
            font.getBestCmap()[ord(letter)],
            T2CharStringPen(WIDTH - shapes.Private.nominalWidthX, None),
        )
        rings = sorted(
            outline(strokes, stem).toSubpathPolygons(), key=lambda ring: -ring.boundingRect().height()
        )
        for is_hole, ring in enumerate(rings):
            points = [point.toTuple() for point in ring]
            area = sum(a[0] * b[1] - a[1] * b[0] for a, b in pairwise(points))
            first, *others = points if (area < 0) == bool(is_hole) else points[::-1]  # a hole runs clockwise
            pen.moveTo(first)
            for point in others:
                pen.lineTo(point)
            pen.closePath()
        shapes.CharStrings[name] = pen.getCharString(shapes.Private, shapes.GlobalSubrs)
        font["hmtx"][name] = WIDTH, round(rings[0].boundingRect().left())
    font.save(file)


if __name__ == "__main__":
    for weight, stem in STEMS.items():
        redraw(FONTS / f"Inter-{weight}.otf", stem)
