"""The marked hits, with the first and the last frame of each."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import ClassVar

from textual.binding import BindingType

from shotfind.engine import Mark, ShotfindError
from shotfind.tui.keymap import bindings
from shotfind.tui.printable import counted, exact_clock, printable, roughly
from shotfind.tui.programs.mpv import open_in_mpv
from shotfind.tui.screens.menu import Row
from shotfind.tui.screens.page import ListPage
from shotfind.tui.state.reel import Reel, Still
from shotfind.tui.state.trimming import with_in_point, with_out_point
from shotfind.tui.widgets.sheet import Card

IN, OUT = 0, 1


class Basket(ListPage[None]):
    """Changes take their turns in one thread, so none is lost, and an export sees them all."""

    BINDINGS: ClassVar[list[BindingType]] = bindings("basket", "list", "page")
    place = "basket"

    def __init__(self) -> None:
        super().__init__()
        self.marks: list[Mark] | None = None  # until they are read
        self._point = IN
        self._reel = lru_cache(2)(self._open_reel)

    def _open_reel(self, video: Path, point: int) -> Reel:
        """Each point has its own, so that neither has to seek for the other."""
        easel = self.app.easel
        return Reel(easel.thumbnails.video(video), easel.longest_side(self.app.size.width // 2))

    def on_mount(self) -> None:
        self._change(lambda: None)

    def on_unmount(self) -> None:
        self.app.marking.cancel(self)
        self._reel.cache_clear()

    @property
    def mark(self) -> Mark | None:
        return self.marks[self.list.cursor] if self.marks else None

    def present(self) -> None:
        if self.marks is None:
            return
        seconds = sum(mark.end - mark.start for mark in self.marks)
        self.banner.show("Basket", state=f"{counted(len(self.marks), 'clip')} · {roughly(seconds)}")
        self.show_rows([_row(mark) for mark in self.marks])
        if (mark := self.mark) is None:
            self.app.marking.cancel(self)
            self.sheet.explain(f"The basket is empty. Mark hits with {self.app.keymap.first('mark')}.")
            return

        def decode() -> tuple[Still, Still]:
            return self._reel(mark.video, IN).at(mark.start), self._reel(mark.video, OUT).before(mark.end)

        def show(stills: tuple[Still, Still]) -> None:
            self.sheet.show([[self._card(mark, point, stills[point]) for point in (IN, OUT)]], 2)

        self.app.marking.submit(self, decode, show, self.sheet.explain)

    def _card(self, mark: Mark, point: int, still: Still) -> Card:
        caption = ("in", exact_clock(mark.start)) if point == IN else ("out", exact_clock(mark.end))
        key = mark.video, still.time, still.picture.shape
        return Card(key, lambda: still.picture, [caption], selected=point == self._point)

    def move_sideways(self, way: int) -> None:
        self._point = OUT if way > 0 else IN

    def action_point(self, row: int, column: int) -> None:
        self._point = column
        self.present()

    def _change(self, change: Callable[[], object]) -> None:
        def store() -> list[Mark]:
            change()
            return list(self.app.library.basket)

        def show(marks: list[Mark]) -> None:
            self.marks = marks
            if self.is_attached:
                self.present()

        self.app.marking.submit(change, store, show)

    def action_trim(self, seconds: float, frames: int) -> None:
        basket, shown, point = self.app.library.basket, self.mark, self._point
        if shown is None:
            return

        def trim() -> None:
            reel, move = self._reel(shown.video, point), (with_in_point, with_out_point)[point]
            for mark in [mark for mark in basket if (mark.video, mark.time) == (shown.video, shown.time)]:
                moved = move(mark, reel, seconds, frames)
                if frames and reel.from_thumbnails:
                    raise ShotfindError(f"{mark.video} is offline: connect its drive to step by frames")
                basket.add(moved)

        self._change(trim)

    def action_remove(self) -> None:
        if mark := self.mark:
            self._change(lambda: self.app.library.basket.remove(mark))

    async def action_play(self) -> None:
        if mark := self.mark:
            await self.app.main.play(mark.video, mark.start, mark.end)

    def action_mpv(self) -> None:
        if mark := self.mark:
            open_in_mpv(mark.video, mark.start)

    def action_export(self) -> None:
        self.app.main.export_basket()


def _row(mark: Mark) -> Row:
    span = f"{exact_clock(mark.start)}–{exact_clock(mark.end)} {mark.end - mark.start:7.2f} s"
    return Row(printable(mark.video.name), span, note=printable(mark.video.parent))
