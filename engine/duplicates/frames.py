"""Every frame of a few seconds of a video, among which to look for another's key-frames."""

from __future__ import annotations

from contextlib import closing

import cv2
import numpy as np

from shotfind.engine.descriptors.thumbnail import MAX_SIDE
from shotfind.engine.duplicates.overlay import COARSE, Framing, Grey
from shotfind.engine.duplicates.windows import FEWEST
from shotfind.engine.errors import UnreadableVideo
from shotfind.engine.media.video import playback
from shotfind.engine.media.video.footage import Footage
from shotfind.engine.similar.alignment import Seconds
from shotfind.engine.similar.segments.geometry import Picture, shapes
from shotfind.engine.similar.space import Floats
from shotfind.engine.store.snapshot import Rows

LEEWAY = 1.5  # seconds by which the expected offset may be wrong
_MOMENT = 0.001  # what an offset gains with each moment that it has inside the copy
_TICK = 0.01  # seconds between the offsets that are tried


class Frames:
    def __init__(self, footage: Footage, moments: Seconds, offset: float) -> None:
        """Of the other video's `moments`, this one is expected to show each `offset` seconds later."""
        self._moments, self._offsets = moments, offset + np.arange(-LEEWAY, LEEWAY, _TICK)
        self._times: list[float] = []
        self._greys: list[Grey] = []
        with closing(playback.frames(footage, max(moments[0] + self._offsets[0], 0), MAX_SIDE)) as frames:
            for time, picture in frames:
                self._times.append(time)
                self._greys.append(np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), np.uint8))
                if time > moments[-1] + self._offsets[-1]:
                    break
        if not self._times:
            raise UnreadableVideo("none of its frames there can be decoded")

    def at(self, time: float) -> Grey:
        return self._greys[int(self._on_show(np.array(time)))]

    def most_like(self, ours: list[Picture], framing: Framing) -> tuple[float, list[Picture], Floats]:
        """The offset at which the frames resemble the moments' pictures most, those frames, and how much each does.

        A moment or two may lie beyond the copy's ends. They get 0, and do not draw the offset towards themselves.
        """
        pictures = [framing.apply(grey) for grey in self._greys]
        table = shapes(ours, COARSE) @ shapes(pictures, COARSE).T
        shown = self._on_show(self._moments + self._offsets[:, None])
        alike = table[np.arange(len(ours)), shown]  # (offsets, moments)
        alike *= alike >= alike.max(axis=1, keepdims=True) / 2
        inside = np.count_nonzero(alike, axis=1)
        scores = alike.sum(axis=1) / np.maximum(inside, max(FEWEST, len(ours) - 2)) + _MOMENT * inside
        equals = np.flatnonzero(scores == scores.max())
        best = equals[len(equals) // 2]
        return float(self._offsets[best]), [pictures[number] for number in shown[best]], alike[best]

    def _on_show(self, times: Seconds) -> Rows:
        return np.maximum(np.searchsorted(self._times, times, "right") - 1, 0)
