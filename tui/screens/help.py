"""Every key, starting with those of the pane or page where help was asked for."""

from typing import ClassVar

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from shotfind.tui.keymap import bindings
from shotfind.tui.keys import KEYSETS, SCOPES
from shotfind.tui.screens.dialog import Dialog, framed
from shotfind.tui.widgets.hints import Hints
from shotfind.tui.widgets.lines import Ui

_MORE = {
    "text": [
        ("a boat", "What the moment shows; results follow each key"),
        ("beach -people", "A minus pushes a thing away"),
        ('"good evening"', "Words in quotes must be spoken"),
        ("a hive > ants", "One thing and then another"),
    ],
    "results": [("mouse", "Click a tile, a sliver or the seek bar; click the preview to take a colour")],
    "sketch": [
        ("left button", "Place or drag a colour, or drag an edge; with ctrl, a copy"),
        ("right button", "Drag a freehand edge, or with ctrl a straight one; click to delete"),
    ],
}


class Help(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = bindings("menu")

    def __init__(self, ui: Ui, keyset: str) -> None:
        super().__init__(ui)
        self._scopes = list(dict.fromkeys([*KEYSETS[keyset][:-2], *SCOPES]))
        self._page = VerticalScroll(can_focus=False)

    def compose(self) -> ComposeResult:
        with framed("Keys"), self._page:
            yield Static(self._table())
        yield Hints(self.ui, "menu")

    def _table(self) -> Table:
        theme, table = self.ui.theme, Table.grid(padding=(0, 2))
        table.add_column(justify="right", style=theme.accent, no_wrap=True)
        for name in self._scopes:
            table.add_row("", Text(SCOPES[name].title, "bold underline"))
            rows = [(self.ui.keymap.all(key.id), key.tooltip) for key in SCOPES[name].keys]
            for keys, meaning in [*rows, *_MORE.get(name, ()), ("", "")]:
                table.add_row(Text(keys), Text(meaning))
        return table

    def action_move(self, sideways: int, down: int) -> None:
        self._page.scroll_relative(y=down, animate=False)

    def action_page(self, pages: int) -> None:
        self.action_move(0, pages * self._page.size.height)

    def action_choose(self) -> None:
        self.action_page(1)
