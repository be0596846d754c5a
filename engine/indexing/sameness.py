"""The rule by which marks and transcripts follow a file that has changed, before and after it is indexed again."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.store.columns import spread_over

_COMPARED = 16  # key-frames
PicturesAt = Callable[[tuple[float, ...]], Iterable[NDArray[np.uint8]]]  # for rising times


class KnownFrames(NamedTuple):
    """What is known of a video as it was."""

    times: NDArray[np.float64]
    jpeg: Callable[[int], bytes]  # by the index of its time

    def telling(self, start: float, end: float) -> dict[float, bytes]:
        """The few thumbnails by which that stretch is told from other footage, by time."""
        chosen = spread_over(self.times, start, end, _COMPARED).tolist() if len(self.times) else []
        return {float(self.times[index]): self.jpeg(index) for index in chosen}

    def are_shown(self, start: float, end: float, pictures_at: PicturesAt) -> bool:
        """Whether other footage shows the same at the same times, from `start` to `end`."""
        from shotfind.engine.descriptors.thumbnail import decode, look_alike

        jpegs = self.telling(start, end)
        try:
            return bool(jpegs) and all(map(look_alike, map(decode, jpegs.values()), pictures_at(tuple(jpegs))))
        except OSError:  # a damaged thumbnail shows nothing
            return False
