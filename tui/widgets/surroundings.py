"""What comes before and after the hit under the cursor, along its video."""

from dataclasses import replace
from functools import partial

from textual import events
from textual.app import ComposeResult
from textual.strip import Strip

from shotfind.engine import Hit, IndexedVideo
from shotfind.tui.printable import clock
from shotfind.tui.state.browsing import Browsing
from shotfind.tui.state.compaction import evenly
from shotfind.tui.state.layout import Grid, picture_width
from shotfind.tui.widgets.drawing.filmstrip import Filmstrip
from shotfind.tui.widgets.drawing.renderer import SURROUNDINGS
from shotfind.tui.widgets.drawing.text import width_of
from shotfind.tui.widgets.drawing.thumbnails import identity
from shotfind.tui.widgets.lines import Panel, Ui, text_line
from shotfind.tui.widgets.picture_grid import Card, PictureGrid
from shotfind.tui.widgets.seek_bar import Pointers, SeekBar
from shotfind.tui.widgets.tile import Badges, Caption, Tile


class ExplainedStrip(Tile):
    """Its caption is the key to the seek bar's pointers above it."""

    pointers = Pointers()

    def draw(self, width: int, height: int) -> list[Strip]:
        if self.drawing is None:
            return []
        theme, indent = self.ui.theme, self.drawing.own_columns.start
        here = [(f"▲ {self.caption.time}", theme.accent), (f" of {clock(self.drawing.duration)}", theme.faint)]
        others = "▴ other hits" * bool(self.pointers.other_hits)
        marked = "─ basket" * bool(self.pointers.marked)
        left = [(f"{others:{indent}}" if len(others) < indent else " " * indent, theme.faint), *here]
        fits = width_of(left) + len(marked) + 4 <= width
        line = text_line(width, theme.text, left, [(f"{marked}  ", theme.faint)] * fits)
        return [*self.drawing.lines[: height - 1], line]


class Surroundings(Panel):
    def __init__(self, ui: Ui, badges: Badges) -> None:
        super().__init__()
        self.ui, self._badges = ui, badges
        self.strip, self.seek_bar = ExplainedStrip(ui, SURROUNDINGS), SeekBar(ui)
        self._hit: Hit | None = None

    def compose(self) -> ComposeResult:
        yield self.seek_bar
        yield self.strip

    def show(self, browsing: Browsing) -> None:
        self._hit = hit = browsing.hit
        pointers = Pointers()
        if hit:
            others = [one.time for one in browsing.hits if one.video == hit.video and not (one.weak or one is hit)]
            pointers = Pointers(hit.time, others, marked=self._badges.basket.scenes.spans(hit.video))
        self.seek_bar.show(hit.video if hit else None, pointers)
        self.strip.pointers = pointers
        self.strip.redraw()
        self._show_strip()

    def on_resize(self) -> None:
        self.call_after_refresh(self._show_strip)

    def _show_strip(self) -> None:
        hit, renderer, (width, height) = self._hit, self.ui.renderer, self.strip.size
        if hit is None or height < 2 or not width:
            self.strip.show(None, Caption())
            return
        seen, rows = self._badges.seen.scenes.spans(hit.video), height - 1
        filmstrip = Filmstrip(hit.video, hit.steps, width, rows, picture_width(rows), seen, renderer.archive.revision)
        self.strip.show(filmstrip, self._badges.moment(hit))
        for direction in (-1, 1):
            renderer.fetch_ahead((self, direction), replace(filmstrip, times=(max(hit.time + direction, 0),)))

    async def on_tile_clicked(self, event: Tile.Clicked) -> None:
        if event.moment is not None:
            await self.run_action(f"screen.seek({event.moment})")

    async def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        await self.run_action("screen.step_frames(1)")

    async def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        await self.run_action("screen.step_frames(-1)")


class Storyboard(PictureGrid):
    """The whole video in a few frames. It has the room of an unused sketch."""

    def __init__(self, ui: Ui) -> None:
        super().__init__(ui, SURROUNDINGS)
        self._times: list[float] = []

    def follow(self, hit: Hit | None) -> None:
        renderer = self.ui.renderer
        if hit and self.size:
            renderer.submit(self, partial(renderer.archive.video, hit.video), self._lay_out, SURROUNDINGS)
        else:
            renderer.cancel(self)
            self.show((), 1)

    def _lay_out(self, video: IndexedVideo) -> None:
        grid, picture = Grid.fit(*self.size, "medium", context=0), self.ui.renderer.thumbnails.picture
        frames = evenly(range(len(video)), len(grid))
        self._times = [float(video.times[frame]) for frame in frames]
        cards = [
            Card(identity(video, frame), partial(picture, video, frame), [(clock(time), "")])
            for frame, time in zip(frames, self._times, strict=True)
        ]
        self.show_in_rows(cards, grid.columns)

    async def point(self, row: int, column: int) -> None:
        await self.run_action(f"screen.seek({self._times[row * self._columns + column]})")
