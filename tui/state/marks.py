"""The basket and the seen scenes. A change shows at once, and is stored in the background."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

from shotfind.engine import Hit, Mark, Marks
from shotfind.tui.state.jobs import JobThread, Signal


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

    def __init__(self, stored: Marks, jobs: JobThread) -> None:
        self._stored, self.jobs = stored, jobs
        self.marks: list[Mark] = []
        self.scenes = MarkedScenes()
        self.changed = Signal[[]]()

    def read(self) -> None:
        self.jobs.submit(self, lambda: list(self._stored), self._show)

    def when_stored(self, use: Callable[[list[Mark]], object]) -> None:
        """Gives the marks once all changes so far are stored."""
        self.jobs.submit(use, lambda: list(self._stored), use)

    def toggle(self, mark: Mark, by_itself: bool = False) -> None:
        """Take away the marks that it has, or if there are none, add it."""

        def store() -> None:
            covering = MarkedScenes(self._stored).of(mark, by_itself)
            for other in covering:
                self._stored.remove(other)
            if not covering:
                self._stored.add(mark)

        shown = self.scenes.of(mark, by_itself)
        self._change(store, self._without(shown) if shown else [*self.marks, mark])

    def add(self, mark: Mark) -> None:
        """A mark at the same frame takes its in and out points."""
        others = [one for one in self.marks if (one.video, one.time) != (mark.video, mark.time)]
        self._change(lambda: self._stored.add(mark), [*others, mark])

    def remove(self, mark: Mark) -> None:
        self._change(lambda: self._stored.remove(mark), self._without([mark]))

    def trim(self, mark: Mark, move: Callable[[Mark], Mark]) -> None:
        """`move` runs in the background, on the mark as earlier trims have left it."""

        def store() -> None:
            for stored in MarkedScenes(self._stored).at(mark.video, mark.time):
                if stored.time == mark.time:
                    self._stored.add(move(stored))

        self._change(store, self.marks)

    def _without(self, marks: list[Mark]) -> list[Mark]:
        return [kept for kept in self.marks if not any(kept is mark for mark in marks)]

    def _change(self, store: Callable[[], object], expected: list[Mark]) -> None:
        self.jobs.submit(None, store)
        self.read()  # corrects what is shown, if storing fails
        self._show(expected)

    def _show(self, marks: list[Mark]) -> None:
        self.marks, self.scenes = marks, MarkedScenes(marks)
        self.changed.emit()
