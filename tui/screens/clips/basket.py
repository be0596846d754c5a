"""The current basket: its clips in order, and the first and the last frame of the one under the cursor."""

import math
from collections.abc import Callable
from functools import partial

from shotfind.engine import Mark, ShotfindError
from shotfind.tui.keymap import action_of
from shotfind.tui.keys import SCOPES
from shotfind.tui.printable import exact_clock, printable
from shotfind.tui.screens.clips.baskets import Baskets
from shotfind.tui.screens.clips.export import export_basket
from shotfind.tui.screens.clips.mpv import play_in_mpv
from shotfind.tui.screens.clips.player import Player
from shotfind.tui.screens.clips.playlist import Playlist
from shotfind.tui.screens.menu import Menu, Row
from shotfind.tui.screens.page import Page
from shotfind.tui.screens.prompt import Prompt
from shotfind.tui.state.basket.sizes import length_of, size_of, usable
from shotfind.tui.state.frames import Still
from shotfind.tui.state.layout import picture_rows
from shotfind.tui.state.marks import identity
from shotfind.tui.state.playing.trimming import IN, OUT, Trimmer, typed_length
from shotfind.tui.state.session import Session
from shotfind.tui.state.typed_time import EXAMPLES, typed_time
from shotfind.tui.widgets.clip_list import ClipList, wanted_height
from shotfind.tui.widgets.lines import Ui
from shotfind.tui.widgets.picture_grid import Card, PictureGrid


class Basket(Page[None]):
    """Frames are read in the thread that stores marks, since each trim needs them and the trim before it."""

    keyset = "basket"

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
        same = [i for i, one in enumerate(self._marks) if mark and identity(one) == identity(mark)]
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
            caption = ("in", exact_clock(mark.start)) if point == IN else ("out", exact_clock(mark.end))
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

    async def on_clip_list_pointed(self, event: ClipList.Pointed) -> None:
        self._go_to(event.index)
        if event.for_menu:
            await self.action_menu()

    def on_clip_list_dropped(self, event: ClipList.Dropped) -> None:
        self.action_place(event.index + 1)

    async def action_menu(self) -> None:
        rows = [
            Row(
                key.tooltip,
                self.ui.keymap.first(key.id),
                partial(self._run_later, action_of("basket", key)),
                closes=True,
            )
            for key in SCOPES["basket"].keys
            if not key.action.startswith(("place(", "jump", "menu"))
        ]
        await self.app.push_screen(Menu(self.ui, "Basket", lambda: rows))

    def _run_later(self, action: str) -> None:
        """Once the menu has closed."""
        self.app.call_later(self.run_action, action)

    def _usable_mark(self) -> Mark | None:
        if self.mark and self.mark.state == "changed":
            raise ShotfindError(_why_unusable(self.mark))
        return self.mark

    def _trim(self, mark: Mark, move: Callable[[Mark], Mark]) -> None:
        self._basket.trim([mark], lambda marks: map(move, marks))

    def action_trim(self, seconds: float, frames: int) -> None:
        if mark := self._usable_mark():
            self._trim(mark, partial(self._trimmer.stepped, self._point, seconds, frames))

    def action_trim_to_cut(self, direction: int) -> None:
        if mark := self._usable_mark():
            self._trim(mark, partial(self._trimmer.at_cut, self._point, direction))

    async def action_trim_to_time(self) -> None:
        def accept(mark: Mark, text: str) -> None:
            typed_time(text, 0, math.inf)  # what is no time keeps the prompt open
            self._trim(mark, partial(self._trimmer.at_typed_time, self._point, text))

        title = f"Move the {('in', 'out')[self._point]} point to"
        await self._ask(self._usable_mark(), title, accept, f"A time in the video, such as {EXAMPLES}.")

    async def action_trim_to_length(self) -> None:
        def accept(mark: Mark, text: str) -> None:
            typed_length(text, mark.end - mark.start)
            self._trim(mark, partial(self._trimmer.with_typed_length, text))

        await self._ask(self._usable_mark(), "The clip's length", accept, "Such as 5, 2.5s or +1. The out point moves.")

    async def action_fit(self) -> None:
        def accept(_: Mark, text: str) -> None:
            typed_length(text, length_of(self._marks))
            self._basket.trim(usable(self._marks), partial(self._trimmer.fitted, text))

        advice = "Such as 30 or 1:30. The longest clips are cut to one length, each around the frame that was found."
        await self._ask(self.mark, "The whole basket's length", accept, advice)

    def action_split(self) -> None:
        if mark := self._usable_mark():
            self._basket.split(mark, partial(self._trimmer.split_time, ""))

    async def action_split_at_time(self) -> None:
        def accept(mark: Mark, text: str) -> None:
            typed_time(text, 0, math.inf)
            self._basket.split(mark, partial(self._trimmer.split_time, text))

        advice = "A time in the video such as 1:23.5, or +2 for 2 s into the clip."
        await self._ask(self._usable_mark(), "Split the clip at", accept, advice)

    async def action_note(self) -> None:
        if mark := self.mark:
            accept, advice = partial(self._basket.annotate, mark), "It goes into lists, timelines and contact sheets."
            note = printable(" ".join(mark.note.split()))
            await self.app.push_screen(Prompt(self.ui, "Note", accept, advice, note, may_be_empty=True))

    async def _ask(self, mark: Mark | None, title: str, accept: Callable[[Mark, str], object], advice: str) -> None:
        if mark:
            await self.app.push_screen(Prompt(self.ui, title, partial(accept, mark), advice))

    def action_place(self, number: int) -> None:
        if mark := self.mark:
            self._basket.move(mark, number - 1)

    def action_shift(self, places: int) -> None:
        self.action_place(self.cursor + 1 + places)

    async def action_typed_place(self) -> None:
        def accept(mark: Mark, text: str) -> None:
            if not (text.isdecimal() and int(text)):
                raise ShotfindError(f"{text!r} is no place: type a number from 1 to {len(self._marks)}")
            self._basket.move(mark, int(text) - 1)

        await self._ask(self.mark, "Move the clip to place", accept, f"From 1 to {len(self._marks)}.")

    def action_sort(self) -> None:
        self._basket.sort()

    def action_remove(self) -> None:
        if self.mark:
            self._basket.remove(self.mark)

    async def action_send(self) -> None:
        if self.mark:
            await self.app.push_screen(Baskets(self.ui, self._basket, self.mark))

    async def action_baskets(self) -> None:
        await self.app.push_screen(Baskets(self.ui, self._basket))

    def action_undo(self, again: bool) -> None:
        def tell(has_changed: bool) -> None:
            self._shows_change = has_changed
            if not has_changed:
                self.notify(f"There is nothing to {'redo' if again else 'undo'}.")

        self._basket.undo(tell, again)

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

    def action_export(self) -> None:
        export_basket(self.app, self.ui, self._session)


def _why_unusable(mark: Mark) -> str:
    return f"{mark.video.name} has changed, and no longer shows what was marked"
