"""What a video-to-video search found."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, overload

if TYPE_CHECKING:
    from shotfind.engine.similar.query_video import QueryVideo


class Pair(NamedTuple):
    """A key-frame of the query and its match, with each descriptor's similarity from 0 to 1 (LxTube eq. 1)."""

    query_time: float
    time: float
    color: float
    texture: float
    semantic: float
    motion: float


@dataclass(frozen=True)
class Match:
    """A similar video, a segment, or a piece of a compilation. Times are seconds."""

    video: Path
    score: float  # higher is better
    start: float
    end: float
    query_start: float
    query_end: float
    pairs: tuple[Pair, ...]  # in the query's order
    offline: bool = False
    unsure: bool = False  # a segment that may show another moment, or another recording of the same place


@dataclass(frozen=True)
class SimilarResults(Sequence[Match]):
    matches: tuple[Match, ...]  # best first; a compilation is in the query's order
    query: QueryVideo  # has `path`, `duration`, `times` and `thumbnail(time)`
    labels: tuple[str, ...]  # the query's ten commonest (LxTube fig. 11)
    notes: tuple[str, ...] = ()  # things to tell the user

    @overload
    def __getitem__(self, index: int) -> Match: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Match]: ...
    def __getitem__(self, index: int | slice) -> Match | Sequence[Match]:
        return self.matches[index]

    def __len__(self) -> int:
        return len(self.matches)
