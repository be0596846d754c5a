"""Covers pictures that are on screen as blocks with their real pixels, by sixel, once the keys rest.

Text that is written over a sixel picture erases it. So all that Textual writes is watched, and the first cell of each
line of a picture says which it is. Any widget's pictures are then sharpened wherever they are whole, and no others.
"""

import asyncio
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from time import monotonic
from typing import Any, NamedTuple

import numpy as np
from PIL import Image
from rich.segment import Segment
from textual.app import App
from textual.cache import LRUCache
from textual.geometry import Region

from shotfind.tui.terminal.detection import Terminal, window_cell_size
from shotfind.tui.terminal.graphics import sixel
from shotfind.tui.terminal.graphics.cells import Line
from shotfind.tui.terminal.internals import CellStyle, TaggedStyle, Written, has_unwritten_output
from shotfind.tui.terminal.pacing import FRAME, Pacer

REST, SLOW_LINK_REST = 0.15, 0.6  # seconds without a key, and for which a picture must stay
_SLOW_RATE = 200_000  # bytes a second, for a slow link behind tmux, which hides from the pacer what has arrived
_PIXELS_FOR_A_COLOR = 64  # or a sliver's palette would cost more than its pixels
_CACHED_SEQUENCES = 200


@dataclass(frozen=True, eq=False)
class _Original:
    jpeg: bytes  # it lasts as long as any cache has the blocks, so it is kept small
    columns: int
    rows: int


class _Tag(NamedTuple):
    original: _Original
    row: int


@dataclass(eq=False)
class _Placed:
    """A picture at one place on the screen."""

    original: _Original
    region: Region
    intact: set[int] = field(default_factory=set)  # the lines of the screen that show its blocks
    changed: float = 0
    is_sharp: bool = False


def tagged(lines: list[Line], image: Image.Image, columns: int) -> list[Line]:
    """The blocks of that image, marked for the `Sharpener`."""
    image.save(jpeg := io.BytesIO(), "JPEG", quality=92)
    original = _Original(jpeg.getvalue(), columns, len(lines))
    return [
        [Segment(first.text, TaggedStyle(first.style, _Tag(original, row))), *others]
        for row, (first, *others) in enumerate(lines)
    ]


def _whole_lines(x: int, segments: Iterable[Segment]) -> Iterator[tuple[int, _Tag]]:
    """The pictures that no other text interrupts in these segments, with their columns."""
    start, tag = x, None
    for segment in segments:
        if isinstance(segment.style, TaggedStyle):
            start, tag = x, segment.style.tag
        elif not isinstance(segment.style, CellStyle):
            tag = None
        x += len(segment.text) if tag else segment.cell_length
        if tag and x - start == tag.original.columns:
            yield start, tag
            tag = None


class Sharpener:
    """For the app's thread."""

    def __init__(
        self, app: App[Any], terminal: Terminal, pacer: Pacer, write: Callable[[str], None], idle: Callable[[], bool]
    ) -> None:
        """`idle` says that no blocks wait to be drawn, which go first."""
        self._app, self._terminal, self._pacer, self._write, self._idle = app, terminal, pacer, write, idle
        self._follows_font = window_cell_size() == terminal.cell_size
        self._placed: dict[tuple[_Original, Region], _Placed] = {}
        self._sequences = LRUCache[tuple[_Original, Terminal], str](_CACHED_SEQUENCES)
        self._task: asyncio.Task[None] | None = None

    def close(self) -> None:
        self._placed.clear()

    def watch(self, written: Sequence[Written], is_whole_screen: bool) -> None:
        """Call this just before the cells are written."""
        by_line: dict[int, list[Written]] = {}
        for run in written:
            by_line.setdefault(run.y, []).append(run)
        sharp = [placed for placed in self._placed.values() if placed.is_sharp]
        for key, placed in list(self._placed.items()):
            left, right = placed.region.column_span
            for y in list(placed.intact):
                if is_whole_screen or any(run.x < right and left < run.end for run in by_line.get(y, ())):
                    placed.intact.discard(y)
                    placed.is_sharp = False
            if not placed.intact:
                del self._placed[key]
        if self._terminal.keeps_sixel and (spoilt := [one.region.offset for one in sharp if not one.is_sharp]):
            self._write(sixel.erased(spoilt, self._terminal))
        for run in written:
            for x, (original, row) in _whole_lines(run.x, run.strip):
                region = Region(x, run.y - row, original.columns, original.rows)
                placed = self._placed.setdefault((original, region), _Placed(original, region))
                placed.intact.add(run.y)
                placed.changed = monotonic()
        self._start()

    def send_again(self) -> None:
        """tmux has redrawn the pane, with only its text."""
        for placed in self._placed.values():
            placed.is_sharp = False
        self._start()

    def _start(self) -> None:
        if self._placed and (self._task is None or self._task.done()):
            self._task = asyncio.create_task(self._sharpen_all())

    def _is_due(self, placed: _Placed) -> bool:
        """Not on the last line, where sixel scrolls, nor behind a dialog, which keeps repainting what it shows."""
        region, (width, height) = placed.region, self._app.size
        return (
            not placed.is_sharp
            and len(placed.intact) == region.height
            and Region(0, 0, width, height - 1).contains_region(region)
            and sixel.room(*region.size, self._terminal) == region.size
            and self._app.screen.styles.background.a == 1
        )

    @property
    def _is_slow(self) -> bool:
        return self._terminal.slow_link or self._pacer.slow

    def _may_send(self, placed: _Placed, size: int) -> bool:
        rested = min(self._pacer.seconds_since_key, monotonic() - placed.changed)
        is_clear = self._idle() and not has_unwritten_output(self._app) and self._pacer.has_room(size)
        return rested >= (SLOW_LINK_REST if self._is_slow else REST) and is_clear

    async def _sharpen_all(self) -> None:
        while due := [placed for placed in self._placed.values() if self._is_due(placed)]:
            rested = (placed for placed in due if self._may_send(placed, 0))
            if placed := min(rested, key=lambda placed: placed.region.offset[::-1], default=None):
                await self._sharpen(placed)
            else:
                await asyncio.sleep(FRAME)

    async def _sharpen(self, placed: _Placed) -> None:
        terminal = replace(self._terminal, slow_link=self._is_slow)
        if self._follows_font:
            terminal = replace(terminal, cell_size=window_cell_size() or terminal.cell_size)
        if (key := (placed.original, terminal)) not in self._sequences:
            self._sequences[key] = await asyncio.to_thread(_encoded, *key)
        codes = await asyncio.to_thread(sixel.placed, self._sequences[key], *placed.region.offset, terminal)
        if not (placed in self._placed.values() and self._is_due(placed) and self._may_send(placed, len(codes))):
            await asyncio.sleep(FRAME)
            return
        placed.is_sharp = True
        self._write(codes)
        if terminal.tmux and terminal.slow_link:
            await asyncio.sleep(len(codes) / _SLOW_RATE)


def _encoded(original: _Original, terminal: Terminal) -> str:
    pixels = original.columns * original.rows * terminal.cell_size[0] * terminal.cell_size[1]
    terminal = replace(terminal, sixel_colors=min(terminal.sixel_colors, max(pixels // _PIXELS_FOR_A_COLOR, 8)))
    return sixel.draw(np.asarray(Image.open(io.BytesIO(original.jpeg))), original.columns, original.rows, terminal)
