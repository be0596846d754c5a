"""A one-line text field that keeps a burst of keys in order."""

import re
from typing import ClassVar

from textual import events
from textual.binding import BindingType
from textual.widgets import Input

from shotfind.engine import MAX_TEXT_LENGTH
from shotfind.tui.keymap import bindings
from shotfind.tui.printable import printable
from shotfind.tui.terminal.internals import SurvivesErrors, own_bindings


class TextBox(SurvivesErrors, Input):
    def __init__(self, value: str = "", placeholder: str = "") -> None:
        super().__init__(value, placeholder, max_length=MAX_TEXT_LENGTH, compact=True)
        self.cursor_blink = False  # a still screen sends nothing

    def validate_value(self, text: str) -> str:
        """A paste or a query file may hold control characters, which Textual would send to the terminal.

        Other kinds of space stay, since paths have them: macOS puts a narrow one into each screenshot's name.
        """
        return printable(re.sub(r"[\t-\r\x85\u2028\u2029]", " ", text))

    def restricted(self) -> None:
        self.notify(f"That is too long: the limit is {MAX_TEXT_LENGTH:,} characters.", severity="error")

    async def on_key(self, event: events.Key) -> None:
        """Textual would run backspace only after the letters queued behind it."""
        for binding in own_bindings(self, event.key):
            if not binding.priority and await self.app.run_action(binding.action, self):
                event.stop()


class QueryBox(TextBox):
    BINDINGS: ClassVar[list[BindingType]] = bindings("text")
