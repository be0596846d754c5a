"""Drawing a box on the preview by keyboard. The main screen stays in view, and only the footer changes."""

from textual import events
from textual.app import ComposeResult

from shotfind.engine import Box
from shotfind.tui.screens.dialog import Dialog
from shotfind.tui.state.query.box import centered, grown, moved
from shotfind.tui.state.query.sketch import Sketch
from shotfind.tui.widgets.drawing.canvas import point_in
from shotfind.tui.widgets.lines import Ui
from shotfind.tui.widgets.preview import Preview


class BoxEditor(Dialog[Box]):
    keyset = "box"

    def __init__(self, ui: Ui, preview: Preview, box: Box) -> None:
        super().__init__(ui, "")
        self._preview = preview
        self._show(box)

    def compose(self) -> ComposeResult:
        yield self.hints

    def _show(self, box: Box) -> None:
        self._box = box
        self._preview.show_box(box)

    def finish(self, answer: Box | None) -> None:
        self._preview.show_box(None)
        super().finish(answer)

    def action_move(self, sideways: int, down: int) -> None:
        self._show(moved(self._box, sideways, down))

    def action_jump(self, zone: int) -> None:
        self._show(centered(self._box, Sketch().jump(zone).pen))

    def action_grow(self, wider: int, taller: int) -> None:
        self._show(grown(self._box, wider, taller))

    def action_choose(self) -> None:
        self.finish(self._box)

    def on_click(self, event: events.Click) -> None:
        if (area := self._preview.picture.area).contains(*event.screen_offset):
            event.prevent_default()  # a click elsewhere closes
            self._show(centered(self._box, point_in(area, event.screen_offset)))
