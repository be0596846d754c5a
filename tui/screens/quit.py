"""The question on quitting in mid-index."""

from collections.abc import Callable
from functools import partial

from shotfind.tui import wording
from shotfind.tui.screens.menu import Menu, Row
from shotfind.tui.state.indexer import Indexer
from shotfind.tui.widgets.lines import Ui


class QuitMenu(Menu):
    def __init__(self, ui: Ui, indexer: Indexer, leave: Callable[[bool], None]) -> None:
        """`leave` hears whether to go on indexing."""
        super().__init__(ui, "Go on indexing in the background?", self._rows_now, id="quit")
        self._indexer, self._leave = indexer, leave

    def on_mount(self) -> None:
        self.follow(self._indexer.changed, self.reload)

    def _rows_now(self) -> list[Row]:
        state = wording.indexing(self._indexer) or "finished"
        return [
            Row(
                "Quit, and go on indexing",
                state,
                partial(self._leave, True),
                note="`shotfind status` shows how far it is.",
            ),
            Row("Quit, and stop indexing", "", partial(self._leave, False), note="The next start goes on from here."),
        ]
