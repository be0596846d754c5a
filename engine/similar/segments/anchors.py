"""Which sample of the query shows a key-frame of the library, if any does."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from shotfind.engine.media.pictures.framing import Crop
from shotfind.engine.similar.query_video import Samples
from shotfind.engine.similar.segments import geometry, spots
from shotfind.engine.similar.segments.evidence import Evidence, evidence
from shotfind.engine.similar.segments.geometry import MISSING_INK, Picture, Transform
from shotfind.engine.similar.space import Floats
from shotfind.engine.store.columns import nearest
from shotfind.engine.store.snapshot import Snapshot

# The agreement that a copy has. Where the query moves, no sample shows the very moment of a key-frame.
MOVING, STILL = 0.27, 0.7
MATCHING = 0.55  # the share of that at which a key-frame joins a copy
_FROZEN = 0.97  # the stillness of a slide or a title
_CACHED = 256  # pictures


class Anchor(NamedTuple):
    """A key-frame of the source, and the sample of the query that shows it."""

    row: int
    sample: int
    transform: Transform
    agreement: float
    stillness: float  # of the query there, from 0 to 1

    @property
    def needed(self) -> float:
        """The agreement of a copy."""
        return MOVING + (STILL - MOVING) * self.stillness


class AnchorFinder:
    def __init__(self, snapshot: Snapshot, samples: Samples) -> None:
        self._times = samples.times
        self.step = float(np.percentile(np.diff(self._times), 80)) if len(self._times) > 1 else 1.0  # between samples
        size = _picture(samples.jpeg, samples.crop, None, len(self._times) // 2).size  # a video's shape may change
        self._sample = lru_cache(_CACHED)(partial(_picture, samples.jpeg, samples.crop, size))
        self._source = lru_cache(_CACHED)(partial(_picture, snapshot.thumbnail, Crop(), None))
        self._stillnesses: dict[int, float] = {}

    def registered(self, time: float, reach: float, row: int) -> Anchor:
        """The row's anchor in a sample within `reach` of that time, with a crop of its own."""
        samples = self.samples_near(time, reach)
        transform = geometry.register([*map(self._sample, samples)], self._source(row))
        if transform is None:
            return Anchor(row, samples[0], np.eye(2, 3, dtype=np.float32), 0, 1)
        return self.best_anchor(samples, time, row, transform)[0]

    def best_anchor(self, samples: range, time: float, row: int, transform: Transform) -> tuple[Anchor, float]:
        """The sample that fits the row best, or of equals the nearest to `time`. Also how surely it is that one."""
        agreements, fits = (table[:, 0] for table in self.compared(samples, [row], transform))
        best = int((fits - 0.01 * np.abs(self._times[samples] - time) / self.step).argmax())
        anchor = Anchor(row, samples[best], transform, float(agreements[best]), self._stillness(samples[best]))
        return anchor, float(np.ptp(fits))

    def holds(self, anchor: Anchor) -> bool:
        if anchor.agreement < MATCHING * anchor.needed:
            return False
        if anchor.stillness < _FROZEN:
            return True
        laid = self._sample(anchor.sample), self._source(anchor.row), anchor.transform
        return geometry.missing_ink(*laid) <= MISSING_INK and not spots.has_other_words(*laid)

    def evidence(self, anchors: Sequence[Anchor], transform: Transform) -> Evidence:
        """Of anchors in one scene."""
        copies = [self._sample(anchor.sample) for anchor in anchors]
        sources = [self._source(anchor.row).warped(transform, copies[0].size) for anchor in anchors]
        return evidence(copies, sources, self.step)

    def samples_near(self, time: float, reach: float) -> range:
        """At least the nearest."""
        first, end = self._times.searchsorted([time - reach - 0.01, time + reach + 0.01])
        if first == end:
            first = nearest(self._times, time)
        return range(first, max(end, first + 1))

    def compared(self, samples: range, rows: Sequence[int], transform: Transform) -> tuple[Floats, Floats]:
        """(samples, rows) twice: the agreement, which proves a copy, and the fit, from 0 to 1, which times it."""
        pictures = [*map(self._sample, samples)], [*map(self._source, rows)]
        fine, coarse = geometry.agreements(*pictures, transform), geometry.resemblances(*pictures, transform)
        return fine, (fine.clip(0) ** 2 + coarse.clip(0) ** 2) / 2

    def likeness(self, sample: int, other: int) -> float:
        return geometry.likeness(self._sample(sample), self._sample(other))

    def _stillness(self, sample: int) -> float:
        """Towards the sample before or after, since a cut may lie on one side. A blur counts as still."""
        if sample not in self._stillnesses:
            others = [other for other in (sample - 1, sample + 1) if 0 <= other < len(self._times)]
            likenesses = [self.likeness(sample, other) for other in others]
            self._stillnesses[sample] = max(0, geometry.blurriness(self._sample(sample)), *likenesses)
        return self._stillnesses[sample]


def _picture(jpeg: Callable[[int], bytes], crop: Crop, size: tuple[int, int] | None, number: int) -> Picture:
    return Picture(crop.apply(geometry.decode_grey(jpeg(number))), size)
