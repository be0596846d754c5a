"""A line of text in a video: a subtitle, a spoken sentence, a line on a slide, or a title."""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import dataclass, replace
from typing import Literal

from shotfind.engine.zones import Box

Source = Literal["embedded", "sidecar", "speech", "screen", "chapter", "title", "name"]
Kind = Literal["said", "written", "titled"]
KINDS: dict[Source, Kind] = {
    "embedded": "said",
    "sidecar": "said",
    "speech": "said",
    "screen": "written",
    "chapter": "titled",
    "title": "titled",
    "name": "titled",  # a file's path; only in hits
}
_SENTENCE_END = re.compile(r"[.!?…。！？؟।♪\])][\"'”’»」]*$")
_ABBREVIATION = re.compile(r"\b(Mrs?|Ms|Dr|Prof|St|vs|[A-HJ-Z]|e\.g|i\.e)\.$")


@dataclass(frozen=True)
class Line:
    start: float
    end: float
    text: str
    source: Source
    word_times: tuple[tuple[int, float], ...] = ()  # where known: each word's position in `text`, and when it begins
    box: Box | None = None  # of text on screen

    @property
    def kind(self) -> Kind:
        return KINDS[self.source]

    def time_of(self, position: int) -> float:
        """When the word at that position in `text` begins, or else the line."""
        before = bisect_right(self.word_times, position, key=lambda word: word[0])
        return min(max(self.word_times[before - 1][1], self.start), self.end) if before else self.start

    def followed_by(self, other: Line) -> Line:
        """The two as one line."""
        shift, box = len(self.text) + 1, self.box
        later = ((position + shift, time) for position, time in other.word_times or [(0, other.start)])
        if box and other.box:
            box = *map(min, box[:2], other.box[:2]), *map(max, box[2:], other.box[2:])  # type: ignore[assignment]
        text, end = f"{self.text} {other.text}", max(self.end, other.end)
        return replace(self, end=end, text=text, word_times=(*self.word_times, *later), box=box)


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text)) and not _ABBREVIATION.search(text)


def reading_order(line: Line) -> tuple[float, ...]:
    """By time, and on screen from the top down."""
    return (line.start, line.box[1], line.box[0]) if line.box else (line.start, -1, line.end)
