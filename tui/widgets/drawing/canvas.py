"""Draws a sketch in cells: centroids as discs of half blocks, and edges in braille dots."""

import math
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from rich.segment import Segment
from textual.geometry import Offset, Region
from textual.strip import Strip

from shotfind.engine import Box, Centroid, Color, Edge, Point
from shotfind.tui.widgets.drawing.theme import colored

_BRAILLE_BITS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))  # by dot row, then dot column


def cell_at(point: Point, columns: int, rows: int) -> tuple[int, int]:
    return min(int(point[0] * columns), columns - 1), min(int(point[1] * rows), rows - 1)


def braille(edges: Iterable[Edge], columns: int, rows: int) -> dict[tuple[int, int], str]:
    """The letter for each cell that the edges cross."""
    cells: dict[tuple[int, int], int] = {}
    for edge in edges:
        for x, y in _dots(edge, 2 * columns, 4 * rows):
            cells[x // 2, y // 4] = cells.get((x // 2, y // 4), 0) | _BRAILLE_BITS[y % 4][x % 2]
    return {cell: chr(0x2800 + bits) for cell, bits in cells.items()}


def _dots(edge: Edge, columns: int, rows: int) -> Iterator[tuple[int, int]]:
    for (x0, y0), (x1, y1) in pairwise(edge):
        steps = max(1, 2 * math.ceil(max(abs(x1 - x0) * columns, abs(y1 - y0) * rows)))
        for step in range(steps + 1):
            yield cell_at((x0 + (x1 - x0) * step / steps, y0 + (y1 - y0) * step / steps), columns, rows)


def point_in(area: Region, cell: Offset) -> Point:
    """The middle of that cell, or of the area's nearest, from 0 to 1."""
    x, y = (cell - area.offset).clamp(*area.size)
    return (x + 0.5) / area.width, (y + 0.5) / area.height


def box_between(area: Region, corner: Offset, other: Offset) -> Box | None:
    """From one cell to another, as far as they lie in the area. None for what may be a click that slipped."""
    cells = Region(*corner, 1, 1).union(Region(*other, 1, 1)).intersection(area).translate(-area.offset)
    if cells.width < 3 or cells.height < 2:
        return None
    left, top, right, bottom = (
        round(side / size, 3) for side, size in zip(cells.corners, (*area.size,) * 2, strict=True)
    )
    return left, top, right, bottom


class Canvas:
    """A disc's row is one run of one style, so moving it sends a few hundred bytes."""

    def __init__(self, width: int, height: int, paper: Color) -> None:
        self.width, self.height, self._paper = width, height, paper
        self._cells: list[list[tuple[str, Color | None, Color]]] = [[(" ", None, paper)] * width for _ in range(height)]

    def cell_at(self, point: Point) -> tuple[int, int]:
        return cell_at(point, self.width, self.height)

    def color_at(self, column: int, row: int) -> Color:
        return self._cells[row][column][2]

    def centroids(self, centroids: Iterable[Centroid]) -> None:
        radius = 4.2 if self.height >= 12 else 2.7 if self.height >= 5 else 1.2  # columns; these come out round
        reach = math.ceil(radius)
        for centroid in centroids:
            column, row = self.cell_at((centroid.x, centroid.y))
            for y in range(max(row - reach // 2, 0), min(row + reach // 2 + 1, self.height)):
                for x in range(max(column - reach, 0), min(column + reach + 1, self.width)):
                    upper, lower = (math.hypot(x - column, 2 * (y - row) + dy) <= radius for dy in (-0.5, 0.5))
                    if upper:
                        self._cells[y][x] = (" " if lower else "▄", self.color_at(x, y), centroid.color)
                    elif lower:  # in many fonts the upper half block stops short of its cell's top
                        self._cells[y][x] = ("▄", centroid.color, self.color_at(x, y))
            if self._cells[row][column][2] == self._paper or math.dist(centroid.color, self._paper) < 40:
                self.write(column, row, "•")  # or it could not be told from the paper
        self._merge_runs()

    def _merge_runs(self) -> None:
        """A blank shows no ink, so it may take its neighbour's."""
        for row in self._cells:
            for x in range(1, self.width):
                if row[x][0] == " " and row[x][2] == row[x - 1][2]:
                    row[x] = (" ", *row[x - 1][1:])

    def edges(self, edges: Iterable[Edge]) -> None:
        for (x, y), letter in braille(edges, self.width, self.height).items():
            self.write(x, y, letter)

    def write(self, column: int, row: int, text: str, ink: Color | None = None) -> None:
        for x, letter in enumerate(text, column):
            if 0 <= x < self.width:
                self._cells[row][x] = (letter, ink, self._cells[row][x][2])

    def lines(self) -> list[Strip]:
        def runs(row: list[tuple[str, Color | None, Color]]) -> Iterator[Segment]:
            for (ink, background), cells in groupby(row, key=lambda cell: cell[1:]):
                yield Segment("".join(cell[0] for cell in cells), colored(ink, background))

        return [Strip(runs(row), self.width) for row in self._cells]
