"""The marked hits, with the first and the last frame of each."""

from functools import partial
from pathlib import Path

from shotfind.engine import Mark, ShotfindError
from shotfind.tui.printable import counted, exact_clock, printable, roughly
from shotfind.tui.screens.clips.export import export_basket
from shotfind.tui.screens.clips.mpv import play_in_mpv
from shotfind.tui.screens.clips.player import Player
from shotfind.tui.screens.menu import Row
from shotfind.tui.screens.page import ListPage
from shotfind.tui.state.frames import FrameReader, Still, with_in_point, with_out_point
from shotfind.tui.state.session import Session
from shotfind.tui.widgets.lines import Ui
from shotfind.tui.widgets.picture_grid import Card

IN, OUT = 0, 1


class Basket(ListPage[None]):
    """Frames are read in the thread that stores marks, since each trim needs them and the trim before it."""

    keyset = "basket"

    def __init__(self, ui: Ui, session: Session) -> None:
        super().__init__(ui)
        self._session, self._basket = session, session.basket
        self._point = IN
        self._side = ui.renderer.longest_side(self.app.size.width // 2)
        self._readers: dict[tuple[Path, int], FrameReader] = {}

    def _reader(self, mark: Mark, point: int) -> FrameReader:
        """Each point has its own, so that neither has to seek for the other."""
        if any(video != mark.video for video, _ in self._readers):
            self._close_readers()
        open_video = partial(self._session.archive.unchanged_video, mark.video, mark.start, mark.end)
        return self._readers.setdefault((mark.video, point), FrameReader(open_video, self._side))

    def _close_readers(self) -> None:
        while self._readers:
            self._readers.popitem()[1].close()

    def on_mount(self) -> None:
        self.follow(self._basket.changed, self.present)
        self._basket.read()

    def on_unmount(self) -> None:
        self._basket.jobs.submit(self, self._close_readers)  # after any trims that wait

    @property
    def mark(self) -> Mark | None:
        return self._basket.marks[self.list.cursor] if self.list.rows else None

    def present(self) -> None:
        marks, keymap = self._basket.marks, self.ui.keymap
        usable = [mark for mark in marks if mark.state != "changed"]
        state = f"{counted(len(usable), 'clip')} · {roughly(sum(mark.end - mark.start for mark in usable))}"
        self.banner.show("Basket", state=state + f" · {len(marks) - len(usable)} changed" * (len(usable) < len(marks)))
        self.list.show([_row(mark) for mark in marks])
        self._basket.jobs.cancel(self)
        if (mark := self.mark) is None:
            self.pictures.explain(f"The basket is empty. Mark hits with {keymap.first('mark')}.")
            return
        if mark.state == "changed":
            key = keymap.first("basket_remove")
            self.pictures.explain(f"{_why_unusable(mark)}. Restore the file, or remove the clip with {key}.")
            return

        def decode() -> tuple[Still, Still]:
            return self._reader(mark, IN).at(mark.start), self._reader(mark, OUT).before(mark.end)

        def show(stills: tuple[Still, Still]) -> None:
            self.pictures.show([[self._card(mark, point, stills[point]) for point in (IN, OUT)]], 2)

        self._basket.jobs.submit(self, decode, show, self.pictures.explain)

    def _card(self, mark: Mark, point: int, still: Still) -> Card:
        caption = ("in", exact_clock(mark.start)) if point == IN else ("out", exact_clock(mark.end))
        key = mark.video, still.time, still.picture.shape
        return Card(key, lambda: still.picture, [caption], selected=point == self._point)

    def move_sideways(self, direction: int) -> None:
        self._point = OUT if direction > 0 else IN

    def action_point(self, row: int, column: int) -> None:
        self._point = column
        self.present()

    def _usable_mark(self) -> Mark | None:
        if self.mark and self.mark.state == "changed":
            raise ShotfindError(_why_unusable(self.mark))
        return self.mark

    def action_trim(self, seconds: float, frames: int) -> None:
        point = self._point

        def move(mark: Mark) -> Mark:
            reader = self._reader(mark, point)
            moved = (with_in_point, with_out_point)[point](mark, reader, seconds, frames)
            if frames and reader.from_thumbnails:
                raise ShotfindError(f"{mark.video} is offline: connect its drive to step by frames")
            return moved

        if mark := self._usable_mark():
            self._basket.trim([mark], lambda marks: map(move, marks))

    def action_remove(self) -> None:
        if self.mark:
            self._basket.remove(self.mark)

    async def action_play(self) -> None:
        if mark := self._usable_mark():
            await self.app.push_screen(Player(self.ui, self._session, mark.video, mark.start, mark.end))

    def action_mpv(self) -> None:
        if mark := self._usable_mark():
            play_in_mpv(self._session.archive, mark.video, mark.start, mark.end)

    def action_export(self) -> None:
        export_basket(self.app, self.ui, self._session)


def _why_unusable(mark: Mark) -> str:
    return f"{mark.video.name} has changed, and no longer shows what was marked"


def _row(mark: Mark) -> Row:
    span = f"{exact_clock(mark.start)}–{exact_clock(mark.end)} {mark.end - mark.start:7.2f} s"
    flag = {"changed": "≠ changed · ", "offline": "⊘ offline · "}.get(mark.state, "")
    return Row(flag + printable(mark.video.name), span, note=printable(mark.video.parent))
