"""The navigation summary (thesis §6.7.3): a video's dominant colours over time, with pointers at its hits."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from rich.segment import Segment
from textual import events
from textual.strip import Strip

from shotfind.engine import Hit, IndexedVideo, Pixels
from shotfind.tui.printable import clock
from shotfind.tui.widgets.drawing.renderer import SURROUNDINGS
from shotfind.tui.widgets.lines import Lines, Ui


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


class SeekBar(Lines):
    def __init__(self, ui: Ui) -> None:
        super().__init__(ui)
        self._hit: Hit | None = None
        self._hit_times: Sequence[float] = ()
        self._asked: object = None
        self._video: Path | None = None  # whose colours are on show
        self._duration = 0.0
        self._colors: list[Strip] = []

    def show(self, hit: Hit | None, hits: Sequence[Hit]) -> None:
        self._hit = hit
        self._hit_times = [other.time for other in hits if hit and other.video == hit.video]
        self._ask_for_colors()
        if hit is None or self._video == hit.video:
            self.redraw()

    def on_resize(self) -> None:
        self._ask_for_colors()

    def _ask_for_colors(self) -> None:
        renderer, (width, height) = self.ui.renderer, self.size
        if self._hit is None or not width:
            return
        path: Path = self._hit.video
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
        if self._hit is None or self._video is None:
            return []
        theme, duration = self.ui.theme, self._duration
        pointers = [(time, Segment("▴", theme.text)) for time in self._hit_times]
        pointers.append((self._hit.time, Segment("▲", theme.accent)))
        marks = {min(int(time / (duration or 1) * width), width - 1): mark for time, mark in pointers}
        length = clock(duration) if max(marks) < width - len(clock(duration)) else ""
        cells = [marks.get(x) or Segment(letter, theme.faint) for x, letter in enumerate(length.rjust(width))]
        return [*self._colors[: height - 1], Strip(cells, width).simplify()]

    async def on_mouse_down(self, event: events.MouseEvent) -> None:
        if self._video is not None and event.button == 1:
            await self.run_action(f"screen.seek({(event.x + 0.5) / self.size.width * self._duration})")

    async def on_mouse_move(self, event: events.MouseMove) -> None:
        await self.on_mouse_down(event)
