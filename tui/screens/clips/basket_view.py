"""The current basket: its clips in order, and the first and the last frame of the one under the cursor."""

from collections.abc import Callable
from functools import partial

from shotfind.engine import Mark, ShotfindError
from shotfind.tui.printable import exact_clock
from shotfind.tui.screens.clips.mpv import play_in_mpv
from shotfind.tui.screens.clips.player import Player
from shotfind.tui.screens.clips.playlist import Playlist
from shotfind.tui.screens.page import Page
from shotfind.tui.state.basket.sizes import size_of, usable
from shotfind.tui.state.layout import picture_rows
from shotfind.tui.state.marks import is_same
from shotfind.tui.state.playing.frames import Still
from shotfind.tui.state.playing.trimming import IN, OUT, Trimmer
from shotfind.tui.state.session import Session
from shotfind.tui.widgets.clip_list import ClipList, wanted_height
from shotfind.tui.widgets.lines import Ui
from shotfind.tui.widgets.picture_grid import Card, PictureGrid


class BasketView(Page[None]):
    """Frames are read in the thread that stores marks, since each trim needs them and the trim before it."""

    def __init__(self, ui: Ui, session: Session) -> None:
        self.pictures, self.list = PictureGrid(ui), ClipList(ui)
        super().__init__(ui, self.pictures, self.list)
        self._session, self._basket = session, session.basket
        self._trimmer = Trimmer(session.archive, ui.renderer.longest_side(self.app.size.width // 2))
        self._marks, self.cursor, self._point = session.basket.marks, 0, IN
        self._shows_change = False  # the cursor goes to the next one

    def on_mount(self) -> None:
        self.follow(self._basket.changed, self._follow_clip)
        self._basket.read()

    def on_unmount(self) -> None:
        self._basket.jobs.submit(self, self._trimmer.close)  # after any trims that wait

    @property
    def mark(self) -> Mark | None:
        return self._marks[self.cursor] if self._marks else None

    def _follow_clip(self) -> None:
        """The cursor stays on its clip, wherever that goes."""
        mark, before, self._marks = self.mark, self._marks, self._basket.marks
        same = [i for i, one in enumerate(self._marks) if mark and is_same(one, mark)]
        if self._shows_change and (new := set(self._marks) - set(before)):
            same = [self._marks.index(one) for one in new]
        self._shows_change = False
        self._go_to(min(same, key=lambda index: abs(index - self.cursor), default=self.cursor))

    def _go_to(self, index: int) -> None:
        self.cursor = max(0, min(index, len(self._marks) - 1))
        self.present()

    def present(self) -> None:
        basket, keymap, (width, height) = self._basket, self.ui.keymap, self.app.size
        self.banner.show("Basket", basket.title, size_of(self._marks))
        room, ideal = height - 3, picture_rows(width // 2 - 2) + 1
        self.pictures.styles.height = max(min(ideal, room - wanted_height(room - ideal)), 4)
        self.list.show(self._marks, self.cursor)
        basket.jobs.cancel(self)
        if (mark := self.mark) is None:
            self.pictures.explain(f"The basket is empty. Mark hits with {keymap.first('mark')}.")
        elif mark.state == "changed":
            key = keymap.first("basket_remove")
            self.pictures.explain(f"{_why_unusable(mark)}. Restore the file, or remove the clip with {key}.")
        else:
            basket.jobs.submit(
                self, partial(self._trimmer.stills, mark), partial(self._show, mark), self.pictures.explain
            )

    def _show(self, mark: Mark, stills: tuple[Still, Still]) -> None:
        def card(point: int, still: Still) -> Card:
            name, time, way = ("in", mark.start, "list_left") if point == IN else ("out", mark.end, "list_right")
            caption = name if point == self._point else f"{self.ui.keymap.first(way)} {name}", exact_clock(time)
            key = mark.video, still.time, still.picture.shape
            return Card(key, lambda: still.picture, [caption], selected=point == self._point)

        self.pictures.show([[card(IN, stills[IN]), card(OUT, stills[OUT])]], 2)

    def action_move(self, sideways: int, down: int) -> None:
        if sideways:
            self._point = OUT if sideways > 0 else IN
        self._go_to(self.cursor + down)

    def action_page(self, pages: int) -> None:
        self._go_to(self.cursor + pages * self.list.page_size)

    def action_jump(self, to_last: bool) -> None:
        self._go_to(len(self._marks) * to_last)

    def action_point(self, row: int, column: int) -> None:
        self._point = column
        self.present()

    def _usable_mark(self) -> Mark | None:
        if self.mark and self.mark.state == "changed":
            raise ShotfindError(_why_unusable(self.mark))
        return self.mark

    async def action_play(self) -> None:
        def player(marks: list[Mark]) -> Player:
            mark = marks[self.cursor]
            return Player(self.ui, self._session, mark.video, mark.start, mark.end, mark)

        if self._usable_mark():
            await self._open_once_trimmed(player)

    async def action_play_all(self) -> None:
        if usable(self._marks):
            await self._open_once_trimmed(lambda marks: Playlist(self.ui, self._session, usable(marks)))

    async def _open_once_trimmed(self, player: Callable[[list[Mark]], Player]) -> None:
        def open_if_wanted(_: object) -> None:
            if self.is_active and usable(self._marks):
                self.app.push_screen(player(self._marks))

        if self._basket.is_up_to_date:
            await self.app.push_screen(player(self._marks))
        else:
            self._basket.when_stored(open_if_wanted)

    def action_mpv(self) -> None:
        if mark := self._usable_mark():
            play_in_mpv(self._session.archive, mark.video, mark.start, mark.end)


def _why_unusable(mark: Mark) -> str:
    return f"{mark.video.name} has changed, and no longer shows what was marked"
