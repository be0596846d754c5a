"""The basket's screen: its keys trim, split, order and annotate the clips."""

import math
from collections.abc import Callable
from functools import partial

from shotfind.engine import Mark, ShotfindError
from shotfind.tui.keymap import action_of
from shotfind.tui.keys import SCOPES
from shotfind.tui.printable import printable
from shotfind.tui.screens.clips.basket_view import BasketView
from shotfind.tui.screens.clips.baskets import Baskets
from shotfind.tui.screens.clips.export import export_basket
from shotfind.tui.screens.menu import Menu, Row
from shotfind.tui.screens.prompt import Prompt
from shotfind.tui.state.basket.sizes import length_of, usable
from shotfind.tui.state.playing.trimming import typed_length
from shotfind.tui.state.playing.typed_time import EXAMPLES, typed_time
from shotfind.tui.widgets.clip_list import ClipList


class Basket(BasketView):
    keyset = "basket"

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
        def accept(mark: Mark, text: str) -> None:
            if text != shown:  # the box has one line, and a note from a list or a script may have more
                self._basket.annotate(mark, text)

        if mark := self.mark:
            shown, advice = printable(" ".join(mark.note.split())), "It goes into lists, timelines and contact sheets."
            await self.app.push_screen(Prompt(self.ui, "Note", partial(accept, mark), advice, shown, may_be_empty=True))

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

    def action_export(self) -> None:
        export_basket(self.app, self.ui, self._session)
