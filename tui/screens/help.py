"""Every key, starting with those of the pane or page where help was asked for."""

from rich.table import Table
from rich.text import Text
from textual.containers import VerticalScroll
from textual.widgets import Static

from shotfind.tui.keys import KEYSETS, SCOPES
from shotfind.tui.screens.dialog import Dialog
from shotfind.tui.widgets.lines import Ui

_MORE = {
    "text": [
        ("a boat", "What the moment shows; results follow each key"),
        ("beach -people", "A minus pushes a thing away"),
        ('"good evening"', "Words in quotes are said or on screen"),
        ("in:holiday beach", "Only files, folders, titles and chapters with that name"),
        ("a hive > ants", "One thing and then another"),
    ],
    "results": [("mouse", "Click a tile, a sliver or the seek bar; click the preview to take a colour")],
    "sketch": [
        ("left button", "Place or drag a colour, or drag an edge; with ctrl, a copy"),
        ("right button", "Drag a freehand edge, or with ctrl a straight one; click to delete"),
    ],
}


class Help(Dialog[None]):
    def __init__(self, ui: Ui, keyset: str) -> None:
        table = Table.grid(padding=(0, 2))
        table.add_column(justify="right", style=ui.theme.accent, no_wrap=True)
        for name in dict.fromkeys([*KEYSETS[keyset][:-2], *SCOPES]):
            table.add_row("", Text(SCOPES[name].title, "bold underline"))
            rows = [(ui.keymap.all(key.id), key.tooltip) for key in SCOPES[name].keys]
            for keys, meaning in [*rows, *_MORE.get(name, ()), ("", "")]:
                table.add_row(Text(keys), Text(meaning))
        self._page = VerticalScroll(Static(table), can_focus=False)
        super().__init__(ui, "Keys", self._page)

    def action_move(self, sideways: int, down: int) -> None:
        self._page.scroll_relative(y=down, animate=False)

    def action_page(self, pages: int) -> None:
        self.action_move(0, pages * self._page.size.height)

    def action_choose(self) -> None:
        self.action_page(1)
