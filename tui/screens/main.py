"""The main screen: the search, with all that its keys do."""

from collections.abc import Iterator
from functools import partial
from typing import Any, ClassVar

from textual.app import SystemCommand
from textual.binding import BindingType

from shotfind.tui.actions.clips import ClipActions
from shotfind.tui.actions.files import FileActions
from shotfind.tui.actions.hit import HitActions
from shotfind.tui.actions.options import OptionActions
from shotfind.tui.actions.practice import PracticeActions
from shotfind.tui.actions.query import QueryActions
from shotfind.tui.keymap import action_of, bindings
from shotfind.tui.keys import PLACES, SCOPES
from shotfind.tui.screens.page import Page


class MainScreen(
    HitActions, QueryActions, OptionActions, FileActions, ClipActions, PracticeActions, inherit_bindings=False
):
    BINDINGS: ClassVar[list[BindingType]] = bindings("search")

    def commands(self, page: Page[Any] | None = None) -> Iterator[SystemCommand]:
        """For the command palette: what the keys do on that page, or here; from the text box, in the results."""
        place = page.place if page else "sketch" if self.place == "sketch" else "results"
        keys = {action_of(scope, key): key for scope in PLACES[place][::-1] for key in SCOPES[scope].keys}
        for action, key in keys.items():
            if not action.startswith(("move", "jump", "seek_share", "app.command_palette")):
                title = f"{key.id.replace('_', ' ').capitalize()}: {key.tooltip[0].lower()}{key.tooltip[1:]}"
                run = partial(self.app.run_action, action, page or self.panes[place])
                yield SystemCommand(f"{title}  ({self.app.keymap.first(key.id)})", "", run)

    def action_go(self, place: str) -> None:
        if self.zoomed and place == "sketch":
            self._switch_zoom()
        self.set_focus(self.panes[place], scroll_visible=False)

    def action_cycle(self, by: int) -> None:
        places = list(self.panes)
        self.action_go(places[(places.index(self.place) + by) % len(places)])

    async def action_leave_text(self) -> None:
        self.action_go("results")
        if self._library_is_empty:
            await self.action_add_folder()

    @property
    def _library_is_empty(self) -> bool:
        return self.app.summary is not None and not self.app.summary.videos and not self.app.indexer.running

    async def action_zoom(self) -> None:
        if self._library_is_empty:  # the screen says to press enter
            await self.action_add_folder()
        else:
            self._switch_zoom()

    def _switch_zoom(self) -> None:
        self.zoomed = not self.zoomed
        self.fit_panes()
