"""Outlines on a picture: the regions that answer a sketch, and the box that picks a part of a frame.

A sharp picture gets them in its pixels. Block glyphs would blur such lines, so they get braille dots instead.
"""

import math
import unicodedata
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from rich.segment import Segment
from textual.geometry import Region, Size

from shotfind.engine import Answer, Box, Centroid, Color, Detail, Edge, Pixels, Point, part_of
from shotfind.tui.widgets.drawing.canvas import braille, cell_at
from shotfind.tui.widgets.drawing.theme import colored

WHITE, _BLACK = (255, 255, 255), (0, 0, 0)
_OUTSIDE = 0.4  # of the light, outside a box that is being drawn
_TURN = [2 * math.pi * step / 40 for step in range(41)]


class Outline(NamedTuple):
    shape: Literal["region", "miss", "zone", "detail"]
    box: Box
    color: Color | None = None  # of the centroid that it answers
    text: str = ""  # or the words

    @property
    def center(self) -> Point:
        return (self.box[0] + self.box[2]) / 2, (self.box[1] + self.box[3]) / 2

    @property
    def line(self) -> Edge:
        (left, top, right, bottom), (x, y) = self.box, self.center
        if self.shape == "region":
            return tuple((x + (right - x) * math.cos(angle), y + (bottom - y) * math.sin(angle)) for angle in _TURN)
        return () if self.shape == "miss" else ((left, top), (right, top), (right, bottom), (left, bottom), (left, top))


def outline_of(answer: Answer) -> Outline:
    part, box = answer.part, answer.box
    if isinstance(part, Detail):
        return Outline("zone", box or part.box)
    place = box or (part.x, part.y, part.x, part.y)
    if isinstance(part, Centroid):
        return Outline("region" if box else "miss", place, part.color)
    return Outline("zone" if box else "miss", place, text=part.text if box else f"× {part.text}")


def dimmed(picture: Pixels, outlines: Sequence[Outline]) -> Pixels:
    """All but the detail, if there is one."""
    for box in (outline.box for outline in outlines if outline.shape == "detail"):
        lit, picture = part_of(picture, box), (picture * np.float32(_OUTSIDE)).astype(np.uint8)
        part_of(picture, box)[:] = lit
    return picture


def in_pixels(picture: Pixels, outlines: Sequence[Outline], columns: int) -> Pixels:
    """For a picture that is that many cells wide."""
    if not outlines:
        return picture
    image = Image.fromarray(dimmed(picture, outlines))
    pen, stroke, radius = ImageDraw.Draw(image), max(image.width // (4 * columns), 1), image.width / columns
    for ink, width in ((_BLACK, stroke + 2), (WHITE, stroke)):
        for line in filter(None, (outline.line for outline in outlines)):
            pen.line([(x * (image.width - 1), y * (image.height - 1)) for x, y in line], ink, width)
    for outline in filter(lambda outline: outline.color, outlines):
        x, y = outline.center[0] * image.width, outline.center[1] * image.height
        pen.circle((x, y), radius, outline.color, WHITE, stroke)
        for slope in (-radius, radius) if outline.shape == "miss" else ():
            pen.line((x - radius, y - slope, x + radius, y + slope), WHITE, stroke + 1)
    return np.asarray(image)


def lettered(picture: Pixels, labels: Sequence[tuple[str, Region]], cells: Size) -> Pixels:
    """Labels in pixels, where a picture hides the terminal's text. Pillow's font has no other letters than ASCII."""
    if not labels:
        return picture
    image = Image.fromarray(picture)
    pen, cell = ImageDraw.Draw(image), np.divide(image.size, cells)
    font = ImageFont.load_default(max(0.8 * cell[1], 1))
    for text, region in labels:
        if letters := unicodedata.normalize("NFKD", text.replace("×", "x")).encode("ascii", "ignore").decode().strip():
            pen.rectangle(np.multiply(region.corners, [*cell, *cell]).tolist(), WHITE)
            pen.text(np.multiply(region.center, cell).tolist(), letters, _BLACK, font, anchor="mm")
    return np.asarray(image)


def in_cells(picture: Pixels, outlines: Sequence[Outline], columns: int, rows: int) -> dict[tuple[int, int], Segment]:
    """The cells that change, by column and row."""
    if not outlines:
        return {}
    grounds = np.asarray(Image.fromarray(picture).resize((columns, rows), Image.Resampling.BOX)).tolist()
    dots = braille([outline.line for outline in outlines], columns, rows)
    cells = {(x, y): Segment(letter, colored(None, tuple(grounds[y][x]))) for (x, y), letter in dots.items()}
    for outline in outlines:
        if outline.color:
            column, row = cell_at(outline.center, columns, rows)
            for x, letter in enumerate(
                "[×]" if outline.shape == "miss" else "[✓]", min(max(column - 1, 0), columns - 3)
            ):
                cells[x, row] = Segment(letter, colored(None, outline.color))
    return cells
