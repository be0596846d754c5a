"""Getting the clip out: playing, the basket, and export."""

from pathlib import Path

from shotfind.engine import Clip, Hit, Mark
from shotfind.tui.printable import clock, counted
from shotfind.tui.programs.mpv import open_in_mpv
from shotfind.tui.screens.basket import Basket
from shotfind.tui.screens.export import Export
from shotfind.tui.screens.player import Player
from shotfind.tui.screens.search import SearchScreen


class ClipActions(SearchScreen):
    export_folder: Path | None = None  # None: the engine's default

    async def play(self, video: Path, start: float, end: float | None = None) -> None:
        await self.app.push_screen(Player(self.app.easel.thumbnails.video(video), start, end))

    async def action_play(self) -> None:
        if self.hit:
            await self.play(self.hit.video, self.hit.time)

    def action_mpv(self) -> None:
        if self.hit:
            open_in_mpv(self.hit.video, self.hit.time)

    async def action_basket(self) -> None:
        await self.app.push_screen(Basket())

    def action_export(self) -> None:
        self.export_basket(or_else=self.hit)

    def export_basket(self, or_else: Hit | None = None) -> None:
        asking = self.app.screen

        def offer(marks: list[Mark]) -> None:
            if self.app.screen is not asking:
                return
            if marks:
                what = f"the basket's {counted(len(marks), 'clip')}"
                self.app.push_screen(Export(what, [Clip(m.video, m.start, m.end, m.time) for m in marks]))
            elif hit := or_else:
                what = f"{hit.video.name} {clock(hit.start)}–{clock(hit.end)}"
                self.app.push_screen(Export(what, [Clip(hit.video, hit.start, hit.end, hit.time)]))
            else:
                self.notify("There is nothing to export: mark some hits first.")

        self.app.marking.submit("export", lambda: list(self.app.library.basket), offer)
