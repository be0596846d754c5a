"""Help and the command palette: every key, with the papers' research tools last."""

from collections.abc import Iterable
from itertools import groupby

from rich.table import Table
from rich.text import Text
from textual.command import DiscoveryHit, Hits
from textual.containers import VerticalScroll
from textual.system_commands import SystemCommandsProvider
from textual.widgets import Static

from shotfind.tui.keymap import Keymap
from shotfind.tui.keys import KEYSETS, RESEARCH, SCOPES, Key
from shotfind.tui.screens.dialog import Dialog
from shotfind.tui.widgets.lines import Ui

_KEYS_WIDTH = 17  # cells: nine keys of one letter
_MORE = {
    "text": [
        ("a boat", "What the moment shows; results follow each key"),
        ("beach -people", "A minus pushes a thing away"),
        ('"good evening"', "Words in quotes are said or on screen"),
        ("in:holiday beach", "Only files, folders, titles and chapters with that name"),
        ("a hive > ants", "One thing and then another"),
    ],
    "results": [
        ("mouse", "Click a tile, a sliver or the seek bar; click the preview to take a colour"),
        ("drag", "On the preview: search for that part of the frame"),
    ],
    "sketch": [
        ("left button", "Place or drag a colour, or drag a word or an edge; with ctrl, a copy"),
        ("double click", "Write a word, or edit it"),
        ("right button", "Drag a freehand edge, or with ctrl a straight one; click to delete"),
    ],
}


def _rows(keys: Iterable[Key], keymap: Keymap) -> list[tuple[str, str]]:
    families = groupby(keys, lambda key: key.family or key.tooltip)
    return [(" ".join(keymap.all(key.id) for key in family), meaning) for meaning, family in families]


class Commands(SystemCommandsProvider):
    async def discover(self) -> Hits:
        """In the app's own order. Textual would sort them."""
        for command in self.app.get_system_commands(self.screen):
            yield DiscoveryHit(command.title, command.callback)


class Help(Dialog[None]):
    """It starts with the keys of the pane or page where it was asked for."""

    def __init__(self, ui: Ui, keyset: str) -> None:
        table = Table.grid(padding=(0, 2), expand=True)
        table.add_column(justify="right", style=ui.theme.accent, width=_KEYS_WIDTH)
        table.add_column(ratio=1)
        sections: dict[str, list[tuple[str, str]]] = {}
        for name in dict.fromkeys([*KEYSETS[keyset][:-2], *SCOPES]):
            rows = _rows(SCOPES[name].keys, ui.keymap)
            sections.setdefault(SCOPES[name].title, []).extend([*rows, *_MORE.get(name, ())])
        for title in sorted(sections, key=lambda title: title == RESEARCH):
            table.add_row("", Text(title, "bold underline"))
            for keys, meaning in [*sections[title], ("", "")]:
                table.add_row(Text(keys), Text(meaning))
        self._page = VerticalScroll(Static(table), can_focus=False)
        super().__init__(ui, "Keys", self._page)
        self.hints.reword(choose="next page")

    def action_move(self, sideways: int, down: int) -> None:
        self._page.scroll_relative(y=down, animate=False)

    def action_page(self, pages: int) -> None:
        self.action_move(0, pages * self._page.size.height)

    def action_choose(self) -> None:
        self.action_page(1)
