"""A box over the main screen, which stays in view and keeps following the query."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeVar

from textual import events
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget

if TYPE_CHECKING:
    from shotfind.tui.app import ShotfindApp

T = TypeVar("T")


def framed(title: str, *widgets: Widget, id: str | None = None) -> Vertical:
    frame = Vertical(*widgets, id=id, classes="frame")
    frame.border_title = Content(title)
    return frame


class Dialog(ModalScreen[T | None]):
    app: ShotfindApp
    ALLOW_SELECT = False

    def finish(self, answer: T | None) -> None:
        if self.is_active:  # a second key can arrive before the first has closed it
            self.dismiss(answer)

    def action_close(self) -> None:
        self.finish(None)

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.finish(None)
