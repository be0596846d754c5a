"""The field in which words for the canvas are typed. It takes the place of the palette."""

import asyncio
from collections.abc import Callable
from typing import ClassVar

from textual.binding import BindingType
from textual.widgets import Input

from shotfind.tui.keymap import bindings
from shotfind.tui.terminal.internals import own_bindings
from shotfind.tui.widgets.text_box import TextBox


class WordBox(TextBox):
    BINDINGS: ClassVar[list[BindingType]] = bindings("word")
    DEFAULT_CSS = "WordBox { dock: bottom; display: none; }"

    def __init__(self, on_typed: Callable[[str], None], on_done: Callable[[], None]) -> None:
        self._on_typed, self._on_done = on_typed, on_done
        super().__init__(placeholder="A word or two")
        self.select_on_focus = False

    def open(self, text: str) -> None:
        self.value, self.cursor_position, self.display = text, len(text), True
        self.screen.set_focus(self, scroll_visible=False)

    def check_consume_key(self, key: str, character: str | None) -> bool:
        """Keys that edit text are not the canvas's. Only the app's quit keys are left to it."""
        return key != "ctrl+c" and (super().check_consume_key(key, character) or bool(own_bindings(self, key)))

    def watch_value(self, text: str) -> None:
        self._on_typed(text)

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()  # or the screen would take it for the query's text

    async def action_word_done(self) -> None:
        """The letters that wait in this widget's queue come first, and the keys that follow wait for them."""
        typed = asyncio.Event()
        self.call_later(typed.set)
        await typed.wait()
        self._on_done()
