"""Whether the sides of a stretch differ anywhere, if only in a word or in a distant figure.

A stretch is proved in one place and followed by coarse shapes. So two talks with one intro, or two versions of some
slides, make one stretch. Here every key-frame is compared spot by spot, and the most suspect with the very same frame.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import chain
from typing import NamedTuple

import cv2
import numpy as np

from shotfind.engine.descriptors.thumbnail import MAX_SIDE
from shotfind.engine.duplicates.following import Stretch
from shotfind.engine.duplicates.overlay import Grey, Overlay, Thumbnails
from shotfind.engine.errors import ShotfindError
from shotfind.engine.media.video import playback
from shotfind.engine.media.video.footage import Footage
from shotfind.engine.similar.segments import spots
from shotfind.engine.similar.space import Floats
from shotfind.engine.store.columns import TIME, nearest_each
from shotfind.engine.store.snapshot import Snapshot

LOOKS, SECONDS_A_LOOK = 2, 60  # of each sort that are decoded in a stretch, and one more for each such length
LEEWAY = 0.7  # seconds by which a moment may be misplaced
_ENDS = 0.3  # seconds at each end, which may belong to the next shot
_LOGO_PAIRS = 9
_CLOSEST = 4  # frames around a moment that are compared in full


class _Suspect(NamedTuple):
    row: int
    other_time: float
    mismatch: float  # with the other side's nearest key-frame
    at_rest: float  # the same, where nothing moves between that key-frame and the one beyond the moment


class Inspector:
    def __init__(
        self, snapshot: Snapshot, thumbnails: Thumbnails, stretch: Stretch, overlay: Overlay, report: Callable[[], None]
    ) -> None:
        self._grey, self._overlay, self._report, self._times = thumbnails.grey, overlay, report, snapshot.column(TIME)
        rows = np.array(snapshot.rows_between(*stretch[:3]))
        self._rows = rows[(self._times[rows] > stretch.start + _ENDS) & (self._times[rows] < stretch.end - _ENDS)]
        self._others = np.array(snapshot.rows_between(*stretch[3:6]))
        self._moments = np.interp(self._times[self._rows], stretch[1:3], stretch[4:6])
        self._looks = LOOKS + int((stretch.end - stretch.start) // SECONDS_A_LOOK)
        firsts = rows[0], self._others[0]
        self._pixels = min(one.bars.apply(self._grey(row)).size for one, row in zip(overlay, firsts, strict=True))

    def difference(self, footage: Footage | None) -> tuple[float, float] | None:
        """A moment that differs, on both sides. `footage` is the other side's file, if it is there."""
        if not len(self._rows):
            return None
        nearest = self._others[nearest_each(self._times[self._others], self._moments)]
        some = np.unique(np.linspace(0, len(self._rows) - 1, _LOGO_PAIRS).astype(int))
        ours = [self._ours(row) for row in self._rows[some].tolist()]
        logos = spots.logos(ours, [self._theirs(self._grey(row)) for row in nearest[some].tolist()])
        suspects = list(self._suspects(nearest.tolist(), logos))
        at_rest = sorted((one for one in suspects if one.at_rest > spots.DIFFERENT), key=lambda one: -one.at_rest)
        worst = sorted(suspects, key=lambda one: -one.mismatch)
        for one in dict.fromkeys(at_rest[: self._looks] + worst[: self._looks]):
            self._report()
            if self._differs(one, footage, logos):
                return float(self._times[one.row]), one.other_time
        return None

    def _suspects(self, nearest: list[int], logos: spots.Mask) -> Iterator[_Suspect]:
        for row, moment, other in zip(self._rows.tolist(), self._moments.tolist(), nearest, strict=True):
            self._report()
            ours, theirs = self._ours(row), self._theirs(self._grey(other))
            if (mismatch := spots.mismatch(ours, theirs, logos)) > spots.DIFFERENT:
                beyond = np.clip(other + (1 if moment >= self._times[other] else -1), *self._others[[0, -1]])
                moving = spots.moving(theirs, self._theirs(self._grey(int(beyond))))
                yield _Suspect(row, moment, mismatch, spots.mismatch(ours, theirs, logos | moving))

    def _differs(self, suspect: _Suspect, footage: Footage | None, logos: spots.Mask) -> bool:
        """From the frame most like it. Without a file, motion is given the benefit of the doubt."""
        ours = self._ours(suspect.row)
        if not (frames := self._frames(footage, suspect.other_time) if footage else []):
            return suspect.at_rest > spots.DIFFERENT
        frames.sort(key=lambda frame: -cv2.matchTemplate(frame[::2, ::2], ours[::2, ::2], cv2.TM_CCOEFF_NORMED).item())
        tried = chain(frames[:1], (spots.fitted(frame, ours) for frame in frames[:_CLOSEST]))
        return all(spots.mismatch(ours, frame, logos) > spots.DIFFERENT for frame in tried)

    def _frames(self, footage: Footage, moment: float) -> list[Floats]:
        found = []
        try:
            with closing(playback.frames(footage, max(moment - LEEWAY, 0), MAX_SIDE)) as frames:
                for time, picture in frames:
                    found.append(self._theirs(np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), np.uint8)))
                    if time > moment + LEEWAY:
                        break
        except (ShotfindError, OSError):
            return []
        return found

    def _ours(self, row: int) -> Floats:
        return spots.shrunk(self._overlay.ours.doubled(self._grey(row)), self._pixels)

    def _theirs(self, grey: Grey) -> Floats:
        return spots.shrunk(self._overlay.theirs.doubled(grey), self._pixels)
