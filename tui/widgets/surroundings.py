"""What comes before and after the hit under the cursor, along its video."""

from dataclasses import replace

from textual import events
from textual.app import ComposeResult

from shotfind.engine import Hit
from shotfind.tui.drawing.captions import Notes
from shotfind.tui.drawing.easel import SURROUNDINGS
from shotfind.tui.drawing.filmstrip import Filmstrip
from shotfind.tui.state.browsing import Browsing
from shotfind.tui.state.layout import picture_width
from shotfind.tui.widgets.lines import Quiet
from shotfind.tui.widgets.seek_bar import SeekBar
from shotfind.tui.widgets.tile import Caption, Tile


class Surroundings(Quiet):
    def __init__(self) -> None:
        super().__init__()
        self.strip = Tile(delay=SURROUNDINGS)
        self.seek_bar = SeekBar()
        self._hit: Hit | None = None
        self._notes = Notes()

    def compose(self) -> ComposeResult:
        yield self.seek_bar
        yield self.strip

    def show(self, browsing: Browsing, notes: Notes) -> None:
        self._hit, self._notes = browsing.hit, notes
        self.seek_bar.show(browsing.hit, browsing.hits)
        self._show_strip()

    def on_resize(self) -> None:
        self.call_after_refresh(self._show_strip)

    def _show_strip(self) -> None:
        hit, easel, (width, height) = self._hit, self.app.easel, self.strip.size
        if hit is None or height < 2 or not width:
            self.strip.show(None, Caption())
            return
        seen, rows = self._notes.seen.spans(hit.video), height - 1
        film = Filmstrip(hit.video, hit.steps, width, rows, picture_width(rows), seen, easel.thumbnails.edition)
        self.strip.select(True, active=False)
        self.strip.show(film, self._notes.caption(hit)._replace(badges=""))
        for way in (-1, 1):
            easel.fetch_ahead((self, way), replace(film, times=(max(hit.time + way, 0),)))

    async def on_tile_clicked(self, event: Tile.Clicked) -> None:
        if event.moment is not None:
            await self.run_action(f"screen.seek({event.moment})")

    async def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        await self.run_action("screen.step_frames(1)")

    async def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        await self.run_action("screen.step_frames(-1)")
