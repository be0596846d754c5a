"""The basket and the seen scenes. A change shows at once, and is stored in the background."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from shotfind.engine import Change, Hit, Mark, Marks
from shotfind.tui.state.jobs import JobThread, Signal


def is_same(one: Mark, other: Mark) -> bool:
    """Whether they are one clip, however it was trimmed. Two clips may share a frame; one not yet stored has no id."""
    if one.id and other.id:
        return one.id == other.id
    return (one.video, one.time, one.state == "changed") == (other.video, other.time, other.state == "changed")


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

    def lacking(self, hits: Sequence[Mark], by_itself: bool) -> list[Mark]:
        return [hit for hit in hits if not self.of(hit, by_itself)]

    def covering(self, hits: Sequence[Mark], by_itself: bool) -> list[tuple[Mark, Mark]]:
        """Their marks, each with the first hit that it covers."""
        return list({(mark.id, mark): (mark, hit) for hit in hits[::-1] for mark in self.of(hit, by_itself)}.values())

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
        """Gives the marks once all changes so far are stored, with those that waiting jobs make when they are done."""

        def read(_: None) -> None:
            self.jobs.submit(use, lambda: list(self._stored()), use)

        self.jobs.submit(use, lambda: None, read)

    def toggle(self, *hits: Mark, by_itself: bool = False) -> None:
        """Add those that are not marked, with any trim and note that they once had. If all are, unmark them."""

        def store() -> Change:
            stored = self._stored()
            scenes = MarkedScenes(() if stored.read_only else stored)
            if new := scenes.lacking(hits, by_itself):
                return stored.extend(new, as_removed=True)
            covering = scenes.covering(hits, by_itself)
            return stored.remove(*(mark for mark, _ in covering), by=dict(covering))

        if new := self.scenes.lacking(hits, by_itself):
            self._change(store, [*self.marks, *new])
        else:
            self._change(store, self._without(mark for mark, _ in self.scenes.covering(hits, by_itself)))

    def _without(self, marks: Iterable[Mark]) -> list[Mark]:
        gone = {(mark.id, mark) for mark in marks}
        return [mark for mark in self.marks if (mark.id, mark) not in gone]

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
