"""Starts and stops the transcribing of speech and the reading of the screen."""

from functools import partial

from textual.widgets import Static

from shotfind.engine import Backlog, Extra
from shotfind.tui.printable import counted, roughly
from shotfind.tui.screens.menu import Menu, Row
from shotfind.tui.state.session import Session
from shotfind.tui.widgets.lines import Ui

_VERBS: dict[Extra, tuple[str, str]] = {
    "speech": ("Transcribe speech", "transcribing speech"),
    "screen_text": ("Read text on screen", "reading text on screen"),
}
_ADVICE = "It runs in the background, and on new videos too, until you stop it. Speech needs a model download."


class ExtrasMenu(Menu):
    def __init__(self, ui: Ui, session: Session) -> None:
        super().__init__(ui, "Index more words", self._rows_now, Static(_ADVICE, markup=False), id="extras")
        self._extras = session.extras

    def on_mount(self) -> None:
        self.follow(self._extras.changed, self.reload)
        self._extras.read()

    def _rows_now(self) -> list[Row]:
        backlogs = self._extras.backlogs
        if not self.list.rows:  # the cursor starts on work that waits, so that enter stops nothing by mistake
            waiting = list(self._extras.waiting)
            self.list.cursor = list(backlogs).index(waiting[0]) if waiting else 0
        return [self._row(extra, backlog) for extra, backlog in backlogs.items()]

    def _row(self, extra: Extra, backlog: Backlog) -> Row:
        extras, (start, doing) = self._extras, _VERBS[extra]
        stops = extras.is_running(extra) or (extras.is_on(extra) and not backlog.videos)
        time = f"about {roughly(backlog.seconds_needed)}" if backlog.videos else "nothing left to do"
        left = f"{counted(backlog.videos, 'video')} to do, with {roughly(backlog.seconds)} of footage."
        switch = partial(extras.switch, extra, not stops)
        return Row(f"Stop {doing}" if stops else start, time, switch, closes=True, note=left if backlog.videos else "")
