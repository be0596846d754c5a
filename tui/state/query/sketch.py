"""Editing colour centroids, words and edges on one canvas (thesis §6.4.1). Every edit returns a new sketch."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Literal

from shotfind.engine import Centroid, Color, Edge, Point, Step, Thing
from shotfind.tui.state.query.palette import PALETTE, SHADES, Shade

COLUMNS, ROWS = 15, 9  # the cells that the keys step through; thirds of the picture are whole cells
REACH = 0.75  # cells; how near the pen must be to take hold of a part

Stroke = Literal["straight", "freehand"]
Layer = Literal["things", "centroids", "edges"]  # the fields that a sketch shares with a step
LAYERS: tuple[Layer, ...] = ("things", "centroids", "edges")  # in the order in which the pen takes hold of them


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


def _distance_to(pen: Point, part: Thing | Centroid | Edge) -> float:
    pieces = pairwise(part) if isinstance(part, tuple) else [((part.x, part.y), (part.x, part.y))]
    return min(_distance(pen, *piece) for piece in pieces)


def layers_of(step: Step) -> dict[str, Any]:
    return {layer: getattr(step, layer) for layer in LAYERS}


@dataclass(frozen=True)
class Sketch:
    centroids: tuple[Centroid, ...] = ()
    edges: tuple[Edge, ...] = ()
    things: tuple[Thing, ...] = ()
    pen: Point = (0.5, 0.5)
    color: Color = PALETTE[0].color
    held: Layer | None = None  # the last part of that layer follows the pen
    stroke: Stroke | None = None
    drawn: Edge = ()  # the stroke so far; with two points or more it is also the last edge
    writing: bool = False  # the last thing is being typed, and may be blank

    @property
    def busy(self) -> bool:
        return bool(self.held or self.stroke or self.writing)

    @property
    def layers(self) -> dict[str, Any]:
        """What is searched for, as fields of a step."""
        done = self.release()
        return {layer: getattr(done, layer) for layer in LAYERS}

    def under_pen(self, layer: Layer) -> int | None:
        """The index of the layer's nearest part, if one is within reach. Of two in one place, the upper."""
        near = [_distance_to(self.pen, part) for part in getattr(self, layer)]
        return len(near) - 1 - near[::-1].index(min(near)) if near and min(near) <= REACH else None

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
        if self.held == "edges":
            edge = _shifted(self.edges[-1], pen[0] - self.pen[0], pen[1] - self.pen[1])
            return replace(moved, edges=(*self.edges[:-1], edge))
        if self.held:
            return moved._change_last(self.held, x=pen[0], y=pen[1])
        if self.stroke:
            kept = self.drawn if self.stroke == "freehand" else self.drawn[:1]
            drawn = kept if kept == (pen,) else (*kept, pen)
            others = self.edges[:-1] if len(self.drawn) > 1 else self.edges
            return replace(moved, drawn=drawn, edges=(*others, drawn) if len(drawn) > 1 else others)
        return moved

    def paint(self, color: Color) -> Sketch:
        """Recolour the centroid under the pen, or place a new one."""
        taken = replace(self.take("centroids"), color=color)
        if taken.held:
            return taken._change_last("centroids", color=color).release()
        return replace(taken, centroids=(*self.centroids, Centroid(*self.pen, color)))

    def shade(self, shade: Shade) -> Sketch:
        """Change the centroid under the pen, if there is one."""
        at = self.under_pen("centroids")
        return self if at is None else self.paint(SHADES[shade](self.centroids[at].color))

    def start_writing(self) -> Sketch:
        """Edit the words under the pen, or begin new ones."""
        taken = self.take("things")
        things = taken.things if taken.held else (*taken.things, Thing(*self.pen, ""))
        return replace(taken, things=things, held=None, writing=True)

    def write(self, text: str) -> Sketch:
        return self._change_last("things", text=text) if self.writing else self

    def take(self, *layers: Layer) -> Sketch:
        """Take hold of the part under the pen, in the first of these layers, or of all, that has one."""
        free = self.release()
        for layer in layers or LAYERS:
            if (at := free.under_pen(layer)) is not None:
                parts = getattr(free, layer)
                return replace(free._with(layer, *parts[:at], *parts[at + 1 :], parts[at]), held=layer)
        return free

    def take_copy(self) -> Sketch:
        taken = self.take(self.held) if self.held else self.take()
        if not taken.held:
            return taken
        parts = getattr(taken, taken.held)
        return taken._with(taken.held, *parts, parts[-1])

    def erase(self) -> Sketch:
        taken = self if self.held else self.take()
        return taken._with(taken.held, *getattr(taken, taken.held)[:-1]).release() if taken.held else taken

    def start(self, stroke: Stroke) -> Sketch:
        return replace(self.release(), stroke=stroke, drawn=(self.pen,))

    def release(self) -> Sketch:
        """End a move, a stroke or the typing. Words that were left blank go."""
        free = replace(self, held=None, stroke=None, drawn=(), writing=False)
        if not self.writing:
            return free
        text = " ".join(self.things[-1].text.split())
        return free._change_last("things", text=text) if text else replace(free, things=self.things[:-1])

    def clear(self) -> Sketch:
        return Sketch(pen=self.pen, color=self.color)

    def _with(self, layer: Layer, *parts: Any) -> Sketch:
        changes: dict[str, Any] = {layer: parts}
        return replace(self, **changes)

    def _change_last(self, layer: Layer, **changes: Any) -> Sketch:
        *others, last = getattr(self, layer)
        return self._with(layer, *others, replace(last, **changes))
