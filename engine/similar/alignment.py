"""Links in time: where they lie in the query and in the library, and which of them keep step."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.similar.neighbours import Links
from shotfind.engine.similar.query_video import QueryVideo
from shotfind.engine.store.snapshot import Rows, Snapshot

Seconds = NDArray[np.float64]
_SAMPLE = 10_000  # rows


class Stretch(NamedTuple):
    """A result, before it has a file's name: links to one video, in the query's order."""

    links: Links
    score: float
    start: float
    end: float
    query_start: float
    query_end: float


class Alignment:
    def __init__(self, snapshot: Snapshot, query: QueryVideo) -> None:
        self.snapshot, self.query = snapshot, query
        self.holds: Seconds = query.ends - query.times  # how long each query key-frame stands for

    def offsets(self, links: Links) -> Seconds:
        """How much later each link is in its video than in the query."""
        return np.asarray(self.snapshot.take("time", links.rows) - self.query.times[links.frames])

    def diagonals(self, links: Links) -> Rows:
        """A number that links share when they are in one video at one offset, to the nearest key-frame."""
        return links.videos * 2**32 + np.rint(self.offsets(links) / self._spacing).astype(np.int64)

    def in_step(self, links: Links, score: float) -> Stretch:
        """Links of one diagonal, as spans of equal length. The pair most alike in texture sets the offset."""
        offset = self.offsets(links)[links.cosines[1].argmax()]
        first = max(self.query.times[links.frames[0]], -offset)
        last = min(self._query_end(links), self.snapshot.durations[links.videos[0]] - offset)
        return Stretch(links, score, first + offset, max(first, last) + offset, first, max(first, last))

    def in_any_order(self, links: Links, score: float) -> Stretch:
        """Links of one video, with the spans that enclose them."""
        times = self.snapshot.take("time", links.rows)
        end = min(times.max() + self._spacing, self.snapshot.durations[links.videos[0]])
        query_start = self.query.times[links.frames[0]]
        return Stretch(links, score, times.min(), max(end, times.max()), query_start, self._query_end(links))

    def _query_end(self, links: Links) -> float:
        return float(self.query.times[links.frames[-1]] + self.holds[links.frames[-1]])

    @cached_property
    def _spacing(self) -> float:
        """The usual time between the library's key-frames, which for a codec's is more than the interval."""
        sampling = self.snapshot.recipe["sampling"]
        gaps = np.diff(self.snapshot.column("time")[:_SAMPLE])
        gaps = gaps[gaps > 0]
        return float(np.median(gaps) if sampling["codec_key_frames"] and len(gaps) else sampling["interval"])
