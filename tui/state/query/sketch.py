"""Editing colour centroids and edges on one canvas (thesis §6.4.1). Every edit returns a new sketch."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from shotfind.engine import Centroid, Color, Edge, Point
from shotfind.tui.state.query.palette import PALETTE

COLUMNS, ROWS = 15, 9  # the cells that the keys step through; thirds of the picture are whole cells
REACH = 0.75  # cells; how near the pen must be to take hold of a thing

Stroke = Literal["straight", "freehand"]


def cell_center(column: int, row: int) -> Point:
    column, row = min(max(column, 0), COLUMNS - 1), min(max(row, 0), ROWS - 1)
    return (column + 0.5) / COLUMNS, (row + 0.5) / ROWS


def _distance(point: Point, start: Point, end: Point) -> float:
    """From a point to a line segment, in cells."""
    x, y = (point[0] - start[0]) * COLUMNS, (point[1] - start[1]) * ROWS
    dx, dy = (end[0] - start[0]) * COLUMNS, (end[1] - start[1]) * ROWS
    along = min(max((x * dx + y * dy) / (dx * dx + dy * dy or 1), 0), 1)
    return math.hypot(x - along * dx, y - along * dy)


def _shifted(points: Edge, dx: float, dy: float) -> Edge:
    """Moved as a whole, and no further than the picture's sides."""
    xs, ys = zip(*points, strict=True)
    dx, dy = min(max(dx, -min(xs)), 1 - max(xs)), min(max(dy, -min(ys)), 1 - max(ys))
    return tuple((min(x + dx, 1.0), min(y + dy, 1.0)) for x, y in points)


@dataclass(frozen=True)
class Sketch:
    centroids: tuple[Centroid, ...] = ()
    edges: tuple[Edge, ...] = ()
    pen: Point = (0.5, 0.5)
    color: Color = PALETTE[0].color
    held: Literal["centroid", "edge"] | None = None  # the last of its kind follows the pen
    stroke: Stroke | None = None
    drawn: Edge = ()  # the stroke so far; with two points or more it is also the last edge

    @property
    def busy(self) -> bool:
        return bool(self.held or self.stroke)

    def step(self, columns: int, rows: int) -> Sketch:
        column, row = min(int(self.pen[0] * COLUMNS), COLUMNS - 1), min(int(self.pen[1] * ROWS), ROWS - 1)
        return self.move_to(cell_center(column + columns, row + rows))

    def jump(self, zone: int) -> Sketch:
        """To the middle of one of nine zones, numbered from 1 in reading order."""
        row, column = divmod(zone - 1, 3)
        return self.move_to(((column + 0.5) / 3, (row + 0.5) / 3))

    def move_to(self, pen: Point) -> Sketch:
        if pen == self.pen:
            return self
        moved = replace(self, pen=pen)
        if self.held == "centroid":
            return replace(moved, centroids=(*self.centroids[:-1], Centroid(*pen, self.centroids[-1].color)))
        if self.held == "edge":
            edge = _shifted(self.edges[-1], pen[0] - self.pen[0], pen[1] - self.pen[1])
            return replace(moved, edges=(*self.edges[:-1], edge))
        if self.stroke:
            kept = self.drawn if self.stroke == "freehand" else self.drawn[:1]
            drawn = kept if kept == (pen,) else (*kept, pen)
            others = self.edges[:-1] if len(self.drawn) > 1 else self.edges
            return replace(moved, drawn=drawn, edges=(*others, drawn) if len(drawn) > 1 else others)
        return moved

    def paint(self, color: Color) -> Sketch:
        """Recolour the centroid under the pen, or place a new one."""
        taken = self.release().take()
        if taken.held == "centroid":
            centroids = (*taken.centroids[:-1], replace(taken.centroids[-1], color=color))
        else:
            centroids = (*self.centroids, Centroid(*self.pen, color))
        return replace(self.release(), centroids=centroids, color=color)

    def take(self) -> Sketch:
        """Take hold of the nearest centroid within reach, or else the nearest edge."""
        near = [_distance(self.pen, (c.x, c.y), (c.x, c.y)) for c in self.centroids]
        if near and min(near) <= REACH:
            at = len(near) - 1 - near[::-1].index(min(near))  # of two in one place, the upper
            centroids = (*self.centroids[:at], *self.centroids[at + 1 :], self.centroids[at])
            return replace(self, centroids=centroids, held="centroid")
        near = [min(_distance(self.pen, *piece) for piece in pairwise(edge)) for edge in self.edges]
        if near and min(near) <= REACH:
            at = near.index(min(near))
            return replace(self, edges=(*self.edges[:at], *self.edges[at + 1 :], self.edges[at]), held="edge")
        return self

    def take_copy(self) -> Sketch:
        taken = self.release().take()
        if taken.held == "centroid":
            return replace(taken, centroids=(*taken.centroids, taken.centroids[-1]))
        return replace(taken, edges=(*taken.edges, taken.edges[-1])) if taken.held else taken

    def erase(self) -> Sketch:
        taken = self if self.held else self.release().take()
        if taken.held == "centroid":
            return replace(taken.release(), centroids=taken.centroids[:-1])
        return replace(taken.release(), edges=taken.edges[:-1]) if taken.held else taken

    def start(self, stroke: Stroke) -> Sketch:
        return replace(self, held=None, stroke=stroke, drawn=(self.pen,))

    def release(self) -> Sketch:
        return replace(self, held=None, stroke=None, drawn=())

    def clear(self) -> Sketch:
        return replace(self.release(), centroids=(), edges=())
