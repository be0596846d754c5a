"""All that is said and written in one video, with a cursor and a selection."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from shotfind.engine import Hit, Line, Mark, Source


def highlights_in(text: str, hit: Hit) -> list[tuple[int, int]]:
    """Those of the hit that fall in one of the lines that its words are made of."""
    shift = (hit.words or "").find(text)
    parts = [(max(start - shift, 0), min(end - shift, len(text))) for start, end in hit.highlights]
    return [(start, end) for start, end in parts if start < end and shift >= 0]


def _said_once(lines: Sequence[Line], preferred: Source | None) -> list[Line]:
    said = {line.source for line in lines if line.kind == "said"}
    best = next((source for source in (preferred, "sidecar", "embedded") if source in said), "speech")
    if len(said) < 2:
        return list(lines)
    # The starts and ends of the best source's lines, and how many seconds they have covered by each.
    bounds = np.maximum.accumulate([time for line in lines if line.source == best for time in (line.start, line.end)])
    covered = np.cumsum(np.diff(bounds, prepend=0) * (np.arange(len(bounds)) % 2))
    spans = np.array([(line.start, line.end) for line in lines])
    repeats = (2 * np.diff(np.interp(spans, bounds, covered)) > np.diff(spans)).ravel()
    others = said - {best}
    return [line for line, repeat in zip(lines, repeats, strict=True) if not (repeat and line.source in others)]


class Transcript:
    def __init__(self, video: Path, lines: Sequence[Line], preferred: Source | None = None) -> None:
        """Where subtitles and transcribed speech overlap, it keeps the subtitles, unless speech is `preferred`."""
        self.video = video
        self.lines = lines = _said_once(lines, preferred)
        self._starts, self._ends = np.array([(line.start, line.end) for line in lines]).reshape(-1, 2).T
        self._sources = np.array([line.source for line in lines], str)
        self.cursor = 0
        self.anchor: int | None = None  # where the selection began

    def at(self, time: float) -> list[Line]:
        """Those that are being said, or are on screen."""
        return [self.lines[one] for one in np.flatnonzero((self._starts <= time) & (time < self._ends)).tolist()]

    def number_at(self, time: float, source: Source | None = None, words: str = "") -> int:
        """The latest line to have begun. Of those that begin together, it is the first that `words` come from."""
        begun = np.flatnonzero((self._starts <= time) & (self._sources == source if source else True))
        if not len(begun):
            return self.number_at(time) if source else 0
        together = begun[self._starts[begun] == self._starts[begun[-1]]].tolist()
        return int(next((number for number in together if self.lines[number].text in words), together[0]))

    def matches(self, hits: Sequence[Hit]) -> dict[int, list[tuple[int, int]]]:
        """By line, the parts of it that these hits highlight."""
        matches: dict[int, list[tuple[int, int]]] = {}
        for hit in hits:
            during = (self._starts < hit.end) & (self._ends > hit.start) & (self._sources == hit.source)
            for number in np.flatnonzero(during).tolist():
                if parts := highlights_in(self.lines[number].text, hit):
                    matches.setdefault(number, []).extend(parts)
        return matches

    def move_to(self, number: int) -> None:
        self.cursor = max(0, min(number, len(self.lines) - 1))

    @property
    def selected(self) -> range:
        """With no selection, the line under the cursor."""
        first, last = sorted((self.cursor, self.cursor if self.anchor is None else self.anchor))
        return range(first, min(last + 1, len(self.lines)))

    @property
    def clip(self) -> Mark:
        """What is said sets its ends, since a logo or a chapter among the sentences may last far longer."""
        lines = [self.lines[number] for number in self.selected]
        lines = [line for line in lines if line.kind == "said"] or lines
        return Mark(self.video, lines[0].start, lines[0].start, max(line.end for line in lines))
