"""The basket and the seen scenes. A change shows at once, and is stored in the background."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from shotfind.engine import Change, Hit, Mark, Marks
from shotfind.tui.state.jobs import JobThread, Signal


def identity(mark: Mark) -> tuple[Path, float, bool]:
    """What stays the same while a clip is trimmed, moved and stored."""
    return mark.video, mark.time, mark.state == "changed"


class MarkedScenes:
    """Marks by every file that shows them. A changed one is on no file."""

    def __init__(self, marks: Iterable[Mark] = ()) -> None:
        self._marks: dict[Path, list[Mark]] = defaultdict(list)
        for mark in marks:
            for video in (mark.video, *mark.copies) if mark.state != "changed" else ():
                self._marks[video].append(mark)

    def at(self, video: Path, time: float) -> list[Mark]:
        marks = self._marks.get(video, ())
        return [mark for mark in marks if mark.start <= time < mark.end or mark.time == time]

    def of(self, clip: Mark | Hit, by_itself: bool) -> list[Mark]:
        """The marks that cover its frame. A sentence is marked `by_itself`, whatever longer clips hold it."""
        if not by_itself:
            return self.at(clip.video, clip.time)
        marks = self._marks.get(clip.video, ())
        return [mark for mark in marks if mark.time == clip.time or (mark.start, mark.end) == (clip.start, clip.end)]

    def spans(self, video: Path) -> frozenset[tuple[float, float]]:
        return frozenset((mark.start, mark.end) for mark in self._marks.get(video, ()))


class MarkList:
    """`jobs` is the one thread that reads and writes marks, so changes are stored in the order of the keys."""

    def __init__(self, stored: Callable[[], Marks], jobs: JobThread) -> None:
        self._stored, self.jobs = stored, jobs
        self.marks: list[Mark] = []
        self.scenes = MarkedScenes()
        self.changed = Signal[[]]()

    def read(self) -> None:
        self.jobs.submit(self, lambda: list(self._stored()), self._show)

    def when_stored(self, use: Callable[[list[Mark]], object]) -> None:
        """Gives the marks once all changes so far are stored."""
        self.jobs.submit(use, lambda: list(self._stored()), use)

    def toggle(self, mark: Mark, by_itself: bool = False) -> None:
        """Take away the marks that it has. If there are none, add it, with any trim and note that it once had."""

        def store() -> Change:
            stored = self._stored()
            covering = [] if stored.read_only else MarkedScenes(stored).of(mark, by_itself)
            return stored.remove(*covering, by=mark) if covering else stored.extend([mark], as_removed=True)

        shown = self.scenes.of(mark, by_itself)
        self._change(store, self._without(shown) if shown else [*self.marks, mark])

    def _without(self, marks: Iterable[Mark]) -> list[Mark]:
        gone = set(map(identity, marks))
        return [mark for mark in self.marks if identity(mark) not in gone]

    def _change(self, store: Callable[[], Change], expected: list[Mark] | None = None) -> None:
        self.jobs.submit(None, partial(self._store, store))
        self.read()  # corrects what is shown, if storing fails
        if expected is not None:
            self._expect(expected)

    def _expect(self, marks: list[Mark]) -> None:
        """Show a change before it is stored."""
        self._show(marks)

    def _store(self, store: Callable[[], Change]) -> None:
        store()

    def _show(self, marks: list[Mark]) -> None:
        self.marks, self.scenes = marks, MarkedScenes(marks)
        self.changed.emit()
