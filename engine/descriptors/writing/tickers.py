"""A ticker shows a moving window on an endless line. Its sightings are stitched together, and cut into short lines."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from shotfind.engine.descriptors.writing.reading import Reading
from shotfind.engine.descriptors.writing.sightings import BRIEF, STEP, Sighting

_MIN_OVERLAP = 10  # characters that one window shares with the next
_MIN_WINDOWS = 3
_LINE_LENGTH = 30  # characters, after which a line ends with its word


@dataclass
class _Ticker:
    windows: list[Sighting]
    text: str
    offsets: list[int]  # of each window, in the text

    def take(self, window: Sighting) -> bool:
        """Add the window if it shows the last one's end, further to the left or with more after it."""
        last, old, new = self.windows[-1], self.windows[-1].reading.text, window.reading.text
        if window.start <= last.start or not last.last_box.overlaps(window.box):
            return False
        blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
        in_old, in_new, size = max(blocks, key=lambda block: block.size)
        shift = in_old - in_new
        shared = sum(block.size for block in blocks if abs(block.a - block.b - shift) <= 2)
        has_moved = shift > 0 or (shift == 0 and window.box.left < last.box.left - 0.01)
        enough = max(min(_MIN_OVERLAP, len(old) - 2, len(new) - 2), 2)  # its first and last windows are short
        if not has_moved or size < enough or shared < 0.8 * min(len(old) - shift, len(new)):
            return False
        seam = len(self.text) - len(old) + in_old + size // 2  # far from the letters that the edges cut through
        self.text = self.text[:seam] + new[in_new + size // 2 :]
        self.windows.append(window)
        self.offsets.append(len(self.text) - len(new))
        return True

    def lines(self, since: float, until: float) -> Iterator[Sighting]:
        """Each from when it has come in whole until it begins to leave."""
        stops = [offset + len(one.reading.text) for offset, one in zip(self.offsets, self.windows, strict=True)]
        # The last word at the seam of two spans may be cut, so it is left to the later span.
        begin = self.text.rfind(" ", 0, stops[0]) + 1 if since and self.windows[0].start < since + STEP else 0
        text = (self.text.rpartition(" ")[0] or self.text) if self.windows[-1].end > until else self.text
        while begin < len(text):
            space = text.find(" ", begin + _LINE_LENGTH, begin + 2 * _LINE_LENGTH)
            stop = space if space > 0 else min(begin + 2 * _LINE_LENGTH, len(text))
            first = next(one for one, shown in zip(self.windows, stops, strict=True) if shown >= stop)
            ends = [one.end for one, offset in zip(self.windows, self.offsets, strict=True) if offset <= begin]
            yield replace(first, end=max([first.end, *ends]), reading=Reading.of(text[begin:stop]))
            begin = stop


def unroll(sightings: Iterable[Sighting], since: float, until: float) -> list[Sighting]:
    """The sightings of a span, with lines in place of the tickers' windows."""
    tickers: list[_Ticker] = []
    running: list[_Ticker] = []
    for sighting in sorted(sightings, key=lambda one: one.start):
        running = [ticker for ticker in running if abs(sighting.start - ticker.windows[-1].start) < 3 * BRIEF]
        if not any(ticker.take(sighting) for ticker in running):
            tickers.append(_Ticker([sighting], sighting.reading.text, [0]))
            running.append(tickers[-1])
    return [one for ticker in tickers for one in (ticker.lines(since, until) if _runs(ticker) else ticker.windows)]


def _runs(ticker: _Ticker) -> bool:
    longest = max(len(window.reading.text) for window in ticker.windows)
    return len(ticker.windows) >= _MIN_WINDOWS and len(ticker.text) > longest + 2
