"""A box over the main screen, which stays in view and keeps following the query."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from textual import events
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget

from shotfind.tui.state.jobs import Signal
from shotfind.tui.terminal.internals import SurvivesErrors
from shotfind.tui.widgets.lines import Ui

T = TypeVar("T")


def framed(title: str, *widgets: Widget, id: str | None = None) -> Vertical:
    frame = Vertical(*widgets, id=id, classes="frame")
    frame.border_title = Content(title)
    return frame


class Dialog(SurvivesErrors, ModalScreen[T | None]):
    ALLOW_SELECT = False

    def __init__(self, ui: Ui, id: str | None = None) -> None:
        super().__init__(id=id)
        self.ui = ui
        self._following: list[tuple[Signal[[]], Callable[[], object]]] = []

    def follow(self, signal: Signal[[]], listener: Callable[[], object]) -> None:
        """Until this screen closes."""
        signal.connect(listener)
        self._following.append((signal, listener))

    def on_unmount(self) -> None:
        for signal, listener in self._following:
            signal.listeners.remove(listener)

    def finish(self, answer: T | None) -> None:
        if self.is_active:  # a second key can arrive before the first has closed it
            self.dismiss(answer)

    def action_close(self) -> None:
        self.finish(None)

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.finish(None)
