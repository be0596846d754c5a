"""The navigation summary (thesis §6.7.3): a video's dominant colours over time, with pointers at its hits."""

import math
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.strip import Strip

from shotfind.engine import FRAME_TOLERANCE, IndexedVideo, Pixels
from shotfind.tui.printable import exact_clock
from shotfind.tui.widgets.drawing.renderer import SURROUNDINGS
from shotfind.tui.widgets.drawing.text import width_of
from shotfind.tui.widgets.lines import Lines, Ui, text_line

Stretch = tuple[float, float]
_STATE_WIDTH = 24  # cells; fixed, so that the clip's bar keeps its length


def summary(video: IndexedVideo, columns: int, height: int) -> Pixels:
    """Each column stacks the five colours of its key-frame by their shares, the lightest on top."""
    times = (np.arange(columns) + 0.5) / columns * video.duration
    frames = np.maximum(np.searchsorted(video.times, times, "right") - 1, 0)
    colors = video.dominant_colors[frames].astype(int)  # (columns, 5, 4)
    colors = np.take_along_axis(colors, np.argsort(-colors[..., :3].sum(axis=2))[..., None], axis=1)
    ends = np.cumsum(colors[..., 3], axis=1)
    levels = (np.arange(height)[:, None] + 0.5) / height * ends[:, -1]  # (height, columns)
    picture: Pixels = colors[np.arange(columns), (levels[..., None] > ends).sum(axis=2), :3].astype(np.uint8)
    return picture


class Pointers(NamedTuple):
    """What stands below the colours."""

    time: float = 0
    other_hits: Sequence[float] = ()
    clip: Stretch | None = None
    marked: Collection[Stretch] = ()  # the basket's clips


class SeekBar(Lines):
    def __init__(self, ui: Ui) -> None:
        super().__init__(ui)
        self._wanted: Path | None = None
        self._pointers = Pointers()
        self._asked: object = None
        self._video: Path | None = None  # whose colours are on show
        self._duration = 0.0
        self._colors: list[Strip] = []

    def show(self, video: Path | None, pointers: Pointers) -> None:
        self._wanted, self._pointers = video, pointers
        self._ask_for_colors()
        if video in (None, self._video):
            self.redraw()

    def on_resize(self) -> None:
        self._ask_for_colors()

    def _ask_for_colors(self) -> None:
        renderer, (width, height) = self.ui.renderer, self.size
        if self._wanted is None or not width:
            return
        path: Path = self._wanted
        if self._asked == (key := (path, width, height, renderer.archive.revision)):
            return
        self._asked = key

        def paint() -> tuple[Path, float, list[Strip]]:
            video, (cell_width, cell_height) = renderer.archive.video(path), renderer.painter.terminal.cell_size
            picture = summary(video, width, (height - 1) * cell_height).repeat(cell_width, axis=1)
            lines = renderer.painter.strips(hash(picture.tobytes()), picture, width, height - 1)
            renderer.count(lines)
            return path, video.duration, lines

        renderer.submit(self, paint, self._present, SURROUNDINGS)

    def _present(self, painted: tuple[Path, float, list[Strip]]) -> None:
        self._video, self._duration, self._colors = painted
        self.redraw()

    def draw(self, width: int, height: int) -> list[Strip]:
        if self._wanted is None or self._video is None:
            return []
        theme, (time, other_hits, clip, marked) = self.ui.theme, self._pointers
        cells = [Segment(" ", theme.faint)] * width  # as the other hits are, so that they all go out as one run

        def put(start: float, end: float, glyph: str, style: Style) -> None:
            first, last = (min(max(int(at / (self._duration or 1) * width), 0), width - 1) for at in (start, end))
            cells[first : last + 1] = [Segment(glyph, style)] * (last + 1 - first)

        for other in other_hits:
            put(other, other, "▴", theme.faint)
        for stretch in marked:
            put(*stretch, "─", theme.text)
        if clip:
            put(*clip, "━", theme.accent)
        put(time, time, "▲", theme.accent)
        return [*self._colors[: height - 1], Strip(cells, width).simplify()]

    async def on_mouse_down(self, event: events.MouseEvent) -> None:
        if self._video is not None and event.button == 1:
            await self.run_action(f"screen.seek({(event.x + 0.5) / self.size.width * self._duration})")

    async def on_mouse_move(self, event: events.MouseMove) -> None:
        await self.on_mouse_down(event)


class ClipBar(Lines):
    """The clip alone, since on the seek bar of a long video it is less than a cell."""

    DEFAULT_CSS = "ClipBar { height: 1; }"
    _clip: Stretch | None = None
    _time, _state = 0.0, ""
    _bar = range(0)  # its columns

    def show(self, clip: Stretch | None, time: float, state: str) -> None:
        self._clip, self._time, self._state = clip, time, state
        self.redraw()

    def draw(self, width: int, height: int) -> list[Strip]:
        if self._clip is None:
            return []
        theme, (start, end) = self.ui.theme, self._clip
        left = [("in ", theme.faint), (f"{exact_clock(start)} ", theme.text)]
        right = [(" out ", theme.faint), (f"{exact_clock(end)}  {end - start:.2f} s", theme.text)]
        right.append((self._state.rjust(_STATE_WIDTH), theme.accent))
        first, taken = width_of(left), width_of(right)
        self._bar = range(first, max(width - taken, first + 1))
        cells = ["━"] * len(self._bar)
        column = math.floor((self._time + FRAME_TOLERANCE - start) / (end - start or 1) * len(cells))
        cells[min(max(column, 0), len(cells) - 1)] = "◀" if column < 0 else "▲" if column < len(cells) else "▶"
        return [text_line(width, theme.text, [*left, ("".join(cells), theme.accent)], right)]

    async def on_mouse_down(self, event: events.MouseEvent) -> None:
        if self._clip and event.button == 1 and event.x in self._bar:
            (start, end), share = self._clip, (self._bar.index(event.x) + 0.5) / len(self._bar)
            await self.run_action(f"screen.seek({start + share * (end - start)})")

    async def on_mouse_move(self, event: events.MouseMove) -> None:
        await self.on_mouse_down(event)
