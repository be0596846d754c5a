"""What the search for duplicates found."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

# Files with the same bytes; two encodings of one whole video; a stretch in two videos, or twice in one;
# either of the last two, but for a part of the picture that differs.
DuplicateKind = Literal["identical", "copy", "reused", "alike"]


@dataclass(frozen=True)
class Duplicate:
    """A stretch of `video` that `other` also shows. `other` is the longer or larger file, or the earlier place."""

    kind: DuplicateKind
    video: Path
    start: float  # seconds
    end: float
    other: Path
    other_start: float
    other_end: float
    score: float  # how closely equal frames agree, from 0 to 1
    offline: bool = False
    other_offline: bool = False
    hard_link: bool = False  # the two are names of one file, so deleting one frees no space
    differs_at: float | None = None  # a time in `video` at which an `alike` pair differs


class DuplicateResults(list[Duplicate]):
    """By kind, and then the longest first."""

    def __init__(self, pairs: Iterable[Duplicate], notes: Iterable[str]) -> None:
        super().__init__(pairs)
        self.notes = tuple(notes)  # why the list may be incomplete, and what it cannot tell
