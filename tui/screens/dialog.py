"""A box over the main screen, which stays in view and keeps following the query."""

from collections.abc import Callable
from typing import ClassVar, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget

from shotfind.tui.keymap import bindings
from shotfind.tui.keys import KEYSETS
from shotfind.tui.state.jobs import Signal
from shotfind.tui.terminal.internals import SurvivesErrors
from shotfind.tui.widgets.hints import Hints
from shotfind.tui.widgets.lines import Ui

T = TypeVar("T")


class Dialog(SurvivesErrors, ModalScreen[T | None]):
    ALLOW_SELECT = False
    keyset: ClassVar[str] = "menu"  # in the table of keys; it gives the bindings, the footer and help

    def __init_subclass__(cls) -> None:
        cls.BINDINGS = bindings(*KEYSETS[cls.keyset][:-1])  # the last scope is the app's
        super().__init_subclass__(inherit_bindings=False)

    def __init__(self, ui: Ui, title: str, *body: Widget, id: str | None = None) -> None:
        super().__init__(id=id)
        self.ui, self._title, self._body = ui, title, body
        self.hints = Hints(ui, self.keyset)
        self.is_closed = False  # a job that reports its progress reads this, and gives up
        self._following: list[tuple[Signal[[]], Callable[[], object]]] = []

    def compose(self) -> ComposeResult:
        frame = Vertical(*self._body, classes="frame")
        frame.border_title = Content(self._title)
        yield frame
        yield self.hints

    def follow(self, signal: Signal[[]], listener: Callable[[], object]) -> None:
        """Until this screen closes."""
        signal.connect(listener)
        self._following.append((signal, listener))

    def on_unmount(self) -> None:
        self.is_closed = True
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

    def action_move(self, sideways: int, down: int) -> None:
        """For those that have a cursor."""

    def on_mouse_scroll_down(self) -> None:
        self.action_move(0, 1)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(0, -1)
