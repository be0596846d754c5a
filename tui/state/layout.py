"""Where hits go on the screen: from a dense grid to one hit a row (thesis §6.7.2)."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

TILE_SIZES = ("tiny", "small", "medium", "large", "huge")
CONTEXT_LEVELS = 3  # none, a scene on each side, and the whole row
_TILE_SCALES = dict(zip(TILE_SIZES, (0.6, 0.78, 1.0, 1.35, 2.0), strict=True))
_CELLS_PER_ROW = 32 / 9  # a 16:9 picture, in cells twice as tall as wide
_LEAST_STORYBOARD = 13  # lines; a smaller one could not be told from the hits
_LOWEST = 0.75  # of a picture's ideal height
GAP, CONTEXT_GAP = 1, 3  # between slots; scenes within a slot are one cell apart


def picture_rows(width: int) -> int:
    return max(1, round(width / _CELLS_PER_ROW))


def picture_width(rows: int) -> int:
    return max(1, round(rows * _CELLS_PER_ROW))


class Panes(NamedTuple):
    """Sizes in cells. The hits take all the rest."""

    side: int  # the width of the preview and the sketch, which must both fit one above the other
    sketch: int
    steps: int
    seek_bar: int
    strip: int

    @property
    def storyboard(self) -> int:
        return self.sketch - 1 if self.sketch > _LEAST_STORYBOARD else 0

    @classmethod
    def fit(cls, width: int, height: int, zoomed: bool = False) -> Panes:
        side = min(max(32, min(round(width * 0.36), picture_width((height - 12) // 2))), width // 2)
        return cls(
            side=width * 3 // 4 if zoomed else side,
            sketch=min(picture_rows(side), max(height - 9, 3)) + 2,
            steps=max(3, height // 11 + 1),
            seek_bar=2 + height // 36,
            strip=max(3, height // 9) + 1,
        )


@dataclass(frozen=True)
class Grid:
    """A page of equal slots. A slot holds one hit: its pictures, and a caption below."""

    columns: int
    rows: int
    slot_width: int
    frame_width: int
    frame_rows: int
    gap: int = GAP
    captions: int = 1  # lines

    @classmethod
    def fit(cls, width: int, height: int, tile_size: str, context: int, steps: int = 1, captions: int = 1) -> Grid:
        wanted = (9 + width / 7) * _TILE_SCALES[tile_size]  # wider screens get larger tiles as well as more
        frames = max(1, round((width + GAP) / (wanted + GAP)))
        columns = max(1, (math.ceil(frames / steps), round(frames / (steps + 1.5)), 1)[context])
        gap = CONTEXT_GAP if context else GAP
        slot_width = max(1, (width + gap) // columns - gap)
        frame_width = max(1, (width + GAP) // frames - GAP if context else slot_width // steps)
        ideal = picture_rows(frame_width)
        rows = max(1, int(height / (ideal + captions) + 0.35))  # one more row is worth slightly lower pictures
        if rows > 1 and height // rows - captions < _LOWEST * ideal:
            rows -= 1
        frame_rows = max(1, min(ideal, height // rows - captions))
        return cls(columns, rows, slot_width, min(frame_width, picture_width(frame_rows)), frame_rows, gap, captions)

    @classmethod
    def listing(cls, width: int, height: int, tile_size: str) -> Grid:
        """A small picture, with text beside it and an empty line below. The last of those may lie off the pane."""
        frame_rows = max(2, round((2.2 + height / 24) * _TILE_SCALES[tile_size]))
        frame_width = max(1, min(picture_width(frame_rows), width // 2))
        return cls(1, max(1, (height + 1) // (frame_rows + 1)), max(width, 1), frame_width, frame_rows)

    def __len__(self) -> int:
        return self.columns * self.rows

    @property
    def slot_rows(self) -> int:
        return self.frame_rows + self.captions

    def corner(self, slot: int) -> tuple[int, int]:
        row, column = divmod(slot, self.columns)
        return column * (self.slot_width + self.gap), row * self.slot_rows


class Arrangement:
    """The ranks of hits in rows: in reading order, or one row for each group, which scrolls sideways."""

    def __init__(self, grid: Grid, count: int, groups: Sequence[Hashable] | None = None) -> None:
        self.grid = grid
        self.grouped = groups is not None
        rows: dict[Hashable, list[int]] = {}
        for rank in range(count):
            rows.setdefault(rank // grid.columns if groups is None else groups[rank], []).append(rank)
        self.rows = list(rows.values())
        self._positions = {rank: (y, x) for y, row in enumerate(self.rows) for x, rank in enumerate(row)}

    def move(self, rank: int, columns: int, rows: int) -> int:
        if columns and not self.grouped:
            return min(max(rank + columns, 0), len(self._positions) - 1)
        y, x = self._positions[rank]
        row = self.rows[min(max(y + rows, 0), len(self.rows) - 1)]
        x = x % self.grid.columns if rows else x + columns
        return row[min(max(x, 0), len(row) - 1)]

    def page_number(self, rank: int) -> int:
        return self._positions[rank][0] // self.grid.rows if self.rows else 0

    def page(self, rank: int, pages_on: int = 0) -> list[int | None]:
        """What each slot holds on the page of that rank, or on a later one."""
        columns, rows = self.grid.columns, self.grid.rows
        top = (self.page_number(rank) + pages_on) * rows
        slots: list[int | None] = []
        for row in self.rows[top : top + rows]:
            left = row.index(rank) // columns * columns if rank in row else 0
            shown = row[left : left + columns]
            slots += [*shown, *[None] * (columns - len(shown))]
        return slots + [None] * (len(self.grid) - len(slots))

    def beyond(self, rank: int) -> int:
        """How many hits of a group lie off the screen, when this one is in the last column."""
        y, x = self._positions[rank]
        return len(self.rows[y]) - x - 1 if (x + 1) % self.grid.columns == 0 else 0
