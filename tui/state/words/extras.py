"""Speech and on-screen text, which are indexed only when asked for: what is left to do, and turning them on."""

from shotfind.engine import Backlog, Extra
from shotfind.tui.state.archive import Archive
from shotfind.tui.state.indexer import Indexer
from shotfind.tui.state.jobs import Signal

_BY_STAGE: dict[str, Extra] = {"speech": "speech", "screen": "screen_text"}


class Extras:
    def __init__(self, archive: Archive, indexer: Indexer) -> None:
        self._archive, self._indexer = archive, indexer
        self.backlogs: dict[Extra, Backlog] = {}  # empty until they are first read
        self.changed = Signal[[]]()
        self.finished = Signal[[Extra, Backlog]]()  # after a run that worked on it, with what is still left
        self._read_at: int | None = None  # a revision of the library
        self._worked_on: set[Extra] = set()
        indexer.changed.connect(self._note_stage)
        indexer.finished.connect(self.read)

    def read_if_outdated(self) -> None:
        if self._read_at != self._archive.revision:
            self.read()

    def read(self) -> None:
        self._read_at = self._archive.revision
        self._archive.file_jobs.submit("backlogs", self._archive.library.backlogs, self._show, lambda _: None)

    def is_on(self, extra: Extra) -> bool:
        return self._indexer.switches.get(extra, self.backlogs[extra].is_on)

    def is_running(self, extra: Extra) -> bool:
        """Or about to, once the run has come so far."""
        return self._indexer.running and self.is_on(extra)

    @property
    def waiting(self) -> dict[Extra, Backlog]:
        """Those that have work left, and that nothing is doing."""
        return {extra: left for extra, left in self.backlogs.items() if left.videos and not self.is_running(extra)}

    def switch(self, extra: Extra, on: bool) -> None:
        if on:
            self._worked_on.add(extra)
        else:
            self._worked_on.discard(extra)
        self._indexer.switch(extra, on)
        self.changed.emit()

    def _note_stage(self) -> None:
        if (progress := self._indexer.progress) and (extra := _BY_STAGE.get(progress.stage)):
            self._worked_on.add(extra)

    def _show(self, backlogs: dict[Extra, Backlog]) -> None:
        self.backlogs = backlogs
        self.changed.emit()
        if not self._indexer.running:
            for extra in sorted(self._worked_on):
                if backlogs[extra].is_on:
                    self.finished.emit(extra, backlogs[extra])
            self._worked_on.clear()
