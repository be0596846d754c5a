"""The basket and the seen scenes, as the tiles show them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from shotfind.engine import Mark, Marks


class MarkedScenes:
    def __init__(self, marks: Iterable[Mark] = ()) -> None:
        self._marks: dict[Path, list[Mark]] = defaultdict(list)
        for mark in marks:
            self._marks[mark.video].append(mark)

    def at(self, video: Path, time: float) -> list[Mark]:
        marks = self._marks.get(video, ())
        return [mark for mark in marks if mark.start <= time < mark.end or mark.time == time]

    def spans(self, video: Path) -> frozenset[tuple[float, float]]:
        return frozenset((mark.start, mark.end) for mark in self._marks.get(video, ()))


def toggle(marks: Marks, mark: Mark) -> None:
    """Take away the marks that cover its frame, or if there are none, add it."""
    present = MarkedScenes(marks).at(mark.video, mark.time)
    for other in present:
        marks.remove(other)
    if not present:
        marks.add(mark)
