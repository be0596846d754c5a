"""When pairs of key-frames lie in the query and in the library, and which of them share an offset."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.similar.neighbours import Pairs
from shotfind.engine.similar.query_video import QueryVideo
from shotfind.engine.store.columns import TIME
from shotfind.engine.store.snapshot import Rows, Snapshot

Seconds = NDArray[np.float64]
_SAMPLE = 10_000  # rows


class Stretch(NamedTuple):
    """A result, before it has a file's name: pairs to one video, in the query's order."""

    pairs: Pairs
    score: float
    start: float
    end: float
    query_start: float
    query_end: float
    unsure: bool = False


class Alignment:
    def __init__(self, snapshot: Snapshot, query: QueryVideo) -> None:
        self.snapshot, self.query = snapshot, query
        self.durations: Seconds = query.ends - query.times  # how long each query key-frame stands for

    def offsets(self, pairs: Pairs) -> Seconds:
        """How much later each pair is in its video than in the query."""
        return np.asarray(self.snapshot.take(TIME, pairs.rows) - self.query.times[pairs.frames])

    def diagonals(self, pairs: Pairs) -> Rows:
        """A number that pairs share when they are in one video at one offset, to the nearest key-frame."""
        return pairs.videos * 2**32 + np.rint(self.offsets(pairs) / self._spacing).astype(np.int64)

    def at_one_offset(self, pairs: Pairs, score: float) -> Stretch:
        """Pairs of one diagonal, as spans of equal length. The pair most alike in texture sets the offset."""
        offset = self.offsets(pairs)[pairs.cosines[1].argmax()]
        first = max(self.query.times[pairs.frames[0]], -offset)
        last = min(self._query_end(pairs), self.snapshot.durations[pairs.videos[0]] - offset)
        return Stretch(pairs, score, first + offset, max(first, last) + offset, first, max(first, last))

    def enclosing(self, pairs: Pairs, score: float) -> Stretch:
        """Pairs of one video, with the spans that enclose them."""
        times = self.snapshot.take(TIME, pairs.rows)
        end = min(times.max() + self._spacing, self.snapshot.durations[pairs.videos[0]])
        query_start = self.query.times[pairs.frames[0]]
        return Stretch(pairs, score, times.min(), max(end, times.max()), query_start, self._query_end(pairs))

    def _query_end(self, pairs: Pairs) -> float:
        return float(self.query.times[pairs.frames[-1]] + self.durations[pairs.frames[-1]])

    @cached_property
    def _spacing(self) -> float:
        """The usual time between the library's key-frames, which for a codec's is more than the interval."""
        sampling = self.snapshot.recipe["sampling"]
        gaps = np.diff(self.snapshot.column(TIME)[:_SAMPLE])
        gaps = gaps[gaps > 0]
        return float(np.median(gaps) if sampling["codec_key_frames"] and len(gaps) else sampling["interval"])
