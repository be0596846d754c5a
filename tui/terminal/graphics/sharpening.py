"""Covers pictures that are on screen as blocks with their real pixels, by sixel, once the keys rest.

Text that is written over a sixel picture erases it. So all that Textual writes is watched, and the first cell of each
line of a picture says which it is. Any widget's pictures are then sharpened wherever they are whole, and no others.
"""

import asyncio
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from time import monotonic
from typing import Any, NamedTuple

import numpy as np
from PIL import Image
from rich.segment import Segment
from textual.app import App
from textual.cache import LRUCache
from textual.geometry import Offset, Region
from textual.worker import Worker

from shotfind.tui.terminal.detection import Terminal
from shotfind.tui.terminal.graphics import sixel
from shotfind.tui.terminal.graphics.cells import Line
from shotfind.tui.terminal.graphics.sixel_writer import SixelWriter, Slice
from shotfind.tui.terminal.internals import CellStyle, TaggedStyle, Written, has_unwritten_output
from shotfind.tui.terminal.pacing import FRAME, Pacer

REST = 0.15  # seconds without a key, and for which a picture must stay
_CACHED_PICTURES = 200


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
    sent: list[Offset] = field(default_factory=list)  # the corners of its slices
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

    def __init__(self, app: App[Any], writer: SixelWriter, pacer: Pacer, idle: Callable[[], bool]) -> None:
        """`idle` says that no blocks wait to be drawn, which go first."""
        self._app, self._writer, self._pacer, self._idle = app, writer, pacer, idle
        self._placed: dict[tuple[_Original, Region], _Placed] = {}
        self._encoded = LRUCache[tuple[_Original, Terminal], list[Slice]](_CACHED_PICTURES)
        self._worker: Worker[None] | None = None

    def close(self) -> None:
        if self._worker:
            self._worker.cancel()
        self._placed.clear()

    def watch(self, written: Sequence[Written], is_whole_screen: bool) -> None:
        """Call this just before the cells are written."""
        by_line: dict[int, list[Written]] = {}
        for run in written:
            by_line.setdefault(run.y, []).append(run)
        spoilt: list[Offset] = []
        for key, placed in list(self._placed.items()):
            left, right = placed.region.column_span
            lost = {y for y in placed.intact if any(run.x < right and left < run.end for run in by_line.get(y, ()))}
            if lost or is_whole_screen:
                spoilt += placed.sent
                del self._placed[key]
                if not is_whole_screen and lost != placed.intact:
                    self._placed[key] = _Placed(*key, placed.intact - lost)
        self._writer.erase(spoilt)
        for run in written:
            for x, (original, row) in _whole_lines(run.x, run.strip):
                key = original, Region(x, run.y - row, original.columns, original.rows)
                placed = self._placed.setdefault(key, _Placed(*key))
                placed.intact.add(run.y)
                placed.changed = monotonic()
        self._start()

    def send_again(self) -> None:
        """tmux has redrawn the pane, with only its text."""
        for placed in self._placed.values():
            placed.is_sharp = False
        self._start()

    def _start(self) -> None:
        if self._placed and (self._worker is None or self._worker.is_finished):
            self._worker = self._app.run_worker(self._sharpen_all)

    def _is_due(self, placed: _Placed) -> bool:
        """Not on the last line, where sixel scrolls, nor behind a dialog, which keeps repainting what it shows."""
        region, (width, height) = placed.region, self._app.size
        return (
            not placed.is_sharp
            and self._placed.get((placed.original, region)) is placed
            and len(placed.intact) == region.height
            and Region(0, 0, width, height - 1).contains_region(region)
            and sixel.room(*region.size, self._writer.terminal) == region.size
            and self._app.screen.styles.background.a == 1
        )

    async def _sharpen_all(self) -> None:
        """In reading order."""
        while due := [placed for placed in self._placed.values() if self._is_due(placed)]:
            rested = [placed for placed in due if monotonic() - placed.changed >= REST]
            is_busy = self._pacer.seconds_since_key < REST or not self._idle() or has_unwritten_output(self._app)
            if rested and not is_busy:
                await self._sharpen(min(rested, key=lambda placed: placed.region.offset[::-1]))
            else:
                await asyncio.sleep(FRAME)

    async def _sharpen(self, placed: _Placed) -> None:
        writer, original, region = self._writer, placed.original, placed.region

        def encode() -> list[Slice]:
            return writer.slices(np.asarray(Image.open(io.BytesIO(original.jpeg))), *region.size)

        if (key := (original, writer.terminal)) not in self._encoded:
            self._encoded[key] = await asyncio.to_thread(encode)
        placed.is_sharp = await writer.send(
            self._encoded[key], region.offset, lambda: self._is_due(placed), placed.sent
        )
