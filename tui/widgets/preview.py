"""The hit under the cursor, large, with what is said in it and what it shows."""

import textwrap
from collections.abc import Hashable
from typing import NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.strip import Strip
from textual.timer import Timer

from shotfind.engine import Hit, Pixels
from shotfind.tui.drawing.captions import Notes
from shotfind.tui.drawing.easel import CELL_BYTES, PREVIEW
from shotfind.tui.drawing.thumbnails import identity
from shotfind.tui.printable import clock, printable
from shotfind.tui.state.layout import picture_rows
from shotfind.tui.terminal.painter import Painter
from shotfind.tui.widgets.large_picture import LargePicture
from shotfind.tui.widgets.lines import Lines, Quiet, shortened_path, text_line

_REST = 0.25  # seconds on one hit before its source file is opened


class Contents(NamedTuple):
    hit: Hit
    key: Hashable
    picture: Pixels
    said: str | None
    labels: list[tuple[str, float]]


def _packed(labels: list[str], width: int) -> list[str]:
    """Lines that never break within a label."""
    lines: list[str] = []
    for label in labels:
        if lines and len(joined := f"{lines[-1]} · {label}") <= width:
            lines[-1] = joined
        else:
            lines.append(label)
    return lines


class Details(Lines):
    contents: Contents | None = None
    notes = Notes()

    def draw(self, width: int, height: int) -> list[Strip]:
        if self.contents is None:
            return []
        inks, (hit, _, _, said, labels) = self.app.inks, self.contents
        time = f" {clock(hit.time)}"
        folder, name = printable(f"{hit.video.parent.name}/"), printable(hit.video.name)
        path = shortened_path(folder + name, width - len(time))
        title = [(path[: -len(name)], inks.faint), (path[-len(name) :], inks.text)]
        lines = [text_line(width, inks.text, title, [(time, inks.accent)])]
        if states := "  ".join(f"{badge} {word}" for badge, word in self.notes.states(hit)):
            lines.append(text_line(width, inks.text, [(states, inks.accent)]))
        spoken = textwrap.wrap(f"“{printable(said)}”", width, max_lines=2, placeholder="…") if said else []
        seen = _packed([f"{name} {chance:.0%}" for name, chance in labels if chance >= 0.01], width)
        lines += [text_line(width, inks.text, [(line, inks.text)]) for line in spoken]
        scene = f"scene {clock(hit.start)}–{clock(hit.end)}"
        return lines + [text_line(width, inks.text, [(line, inks.faint)]) for line in [*seen[:2], scene]]


class Preview(Quiet):
    def __init__(self, painter: Painter) -> None:
        super().__init__()
        self.picture = LargePicture(painter)
        self.details = Details()
        self._hit: Hit | None = None
        self._resting: Timer | None = None

    def compose(self) -> ComposeResult:
        yield self.picture
        yield self.details

    def on_resize(self) -> None:
        self.picture.styles.height = max(1, min(picture_rows(self.size.width), self.size.height - 2))
        self._sharpen_soon()

    def show(self, hit: Hit | None, notes: Notes) -> None:
        easel, self.details.notes = self.app.easel, notes
        self.details.redraw()
        if hit == self._hit:
            return
        self._hit = hit
        self.app.chores.cancel(self)
        if hit is None:
            easel.cancel(self)
            self._present(None)
            return
        size = self.picture.size

        def load() -> Contents:
            video = easel.thumbnails.video(hit.video)
            index = video.index_at(hit.time)
            key, picture = identity(video, index), easel.thumbnails.picture(video, index)
            easel.wait_for_room(size.area * CELL_BYTES)
            easel.link.spend(size.area * CELL_BYTES)
            self.picture.paint_ahead(picture)
            return Contents(hit, key, picture, video.line(hit.time), video.labels(index))

        easel.submit(self, load, self._present, PREVIEW)

    def _present(self, contents: Contents | None) -> None:
        before, self.details.contents = self.details.contents, contents
        self.details.redraw()
        if contents is None:
            self.picture.show(None, None)
        elif before is None or before.key != contents.key:
            self.picture.show(contents.key, contents.picture)
        self._sharpen_soon()

    def _sharpen_soon(self) -> None:
        if self._resting is not None:
            self._resting.stop()
        self._resting = self.set_timer(_REST, self._sharpen)

    def _sharpen(self) -> None:
        """From the source file, if the terminal can show more than the picture on show holds."""
        easel, contents, shown = self.app.easel, self.details.contents, self.picture.picture
        side = easel.longest_side(self.size.width)
        if contents is None or shown is None or contents.hit != self._hit or side <= max(shown.shape):
            return
        hit, key = contents.hit, (contents.key, side)

        def decode() -> Pixels:
            return easel.thumbnails.video(hit.video).picture(hit.time, side)

        if key != self.picture.key:
            self.app.chores.submit(self, decode, lambda sharp: self.picture.show(key, sharp), lambda _: None)

    async def on_click(self, event: events.Click) -> None:
        """A click on the picture takes the colour there into the sketch (thesis §5.2.1)."""
        picture, region = self.picture.picture, self.picture.region
        if picture is None or not region.contains_point(event.screen_offset):
            return
        width, height = self.app.easel.painter.terminal.fit(picture.shape[1::-1], *region.size)
        x = (event.screen_x - region.x - (region.width - width) // 2 + 0.5) / width
        y = (event.screen_y - region.y - (region.height - height) // 2 + 0.5) / height
        await self.run_action(f"screen.take_color_at({x}, {y})")
