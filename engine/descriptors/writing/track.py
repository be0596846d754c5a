"""One line of text, followed from look to look by its pixels."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from shotfind.engine.descriptors.writing.boxes import Corners, Point, line_height, middle
from shotfind.engine.descriptors.writing.frame import Frame
from shotfind.engine.descriptors.writing.patch import Match, Patch
from shotfind.engine.descriptors.writing.reading import Reading
from shotfind.engine.descriptors.writing.sightings import STEPS_A_LOOK, Sighting

_ALIKE = 0.6  # a patch that matches this well, yet not in every letter, may only have another background
_CHANCES = 3


class Track:
    """Texture that turned out to be no text is followed too, so that it is read only once."""

    def __init__(self, frame: Frame, corners: Corners, reading: Reading) -> None:
        box = frame.box(corners)
        self.sighting = Sighting(frame.time, frame.time, reading, box, box)  # up to the latest look
        self.corners, self.height = corners, line_height(corners)
        self.speed: Point = np.zeros(2)  # pixels a look
        self.chances = _CHANCES  # that are left of a better reading
        self._patch = Patch(frame.grey, corners)

    @property
    def reading(self) -> Reading:
        return self.sighting.reading

    @property
    def is_moving(self) -> bool:
        return bool(np.abs(self.speed).max() > 1)

    def has_rolled_out(self, frame: Frame) -> bool:
        return not 0 < middle(self.corners)[1] + self.speed[1] < frame.size[1]

    def shows_in(self, frame: Frame) -> bool:
        """Where it was, if not in every letter."""
        return self._match(frame).likeness > _ALIKE

    def follow(self, frame: Frame, drift: Point, read: Callable[[Frame, Corners], Reading]) -> bool:
        """Look for it where it was, and where it would be if it went on moving, or drifted with the others."""
        centre = middle(self.corners)
        match = self._match(frame)
        if not match.is_unchanged:
            speed = self.speed if self.is_moving else drift
            moved = self._patch.find(frame.grey, centre + speed, reach=0.4 * self.height)
            # Text that rolls does not change, though it blurs, or something passes in front of it.
            rolls = abs(speed[1]) > self.height and moved.likeness > _ALIKE
            match = moved._replace(is_unchanged=True) if rolls else max(match, moved, key=lambda one: one.likeness)
        if not match.is_unchanged:
            corners = (self.corners + match.centre - centre).astype(np.float32)
            if not self.reading.is_text or match.likeness < _ALIKE:
                return False
            if read(frame, corners).letters != self.reading.letters:
                return False
            self._patch = Patch(frame.grey, corners)
        self._move(match.centre, frame)
        return True

    def jump(self, frame: Frame, corners: Corners) -> bool:
        """Go on at a line that the detector has found, if that looks the same."""
        reach = 0.6 * self.height
        if (np.abs(np.ptp(corners, axis=0) - np.ptp(self.corners, axis=0)) > reach).any():
            return False
        match = self._patch.find(frame.grey, middle(corners), reach)
        if match.is_unchanged:
            self._move(match.centre, frame)
        return match.is_unchanged

    def date_back(self, frames: Sequence[Frame]) -> None:
        """Start at the first of the frames in which it already stood where it stands."""
        earlier = [frame for frame in reversed(frames) if frame.time < self.sighting.start]
        if self.reading.is_text and earlier and (count := self._lasts(earlier)):
            self.sighting = replace(self.sighting, start=earlier[count - 1].time)

    def ended(self, frames: Sequence[Frame], is_lost: bool) -> Sighting:
        """At the first of the frames that lacks it, or else at the last."""
        later = [frame for frame in frames if frame.time > self.sighting.end]
        if not later:
            return self.sighting
        stays = not is_lost and self.shows_in(later[-1])
        return replace(self.sighting, end=later[-1 if stays else min(self._lasts(later), len(later) - 1)].time)

    def _lasts(self, frames: Sequence[Frame]) -> int:
        """Through how many of the frames it stays where it is.

        A likeness will do, as the background may move, unless a similar line stands there at the neighbouring look.
        """
        near = frames[:STEPS_A_LOOK]
        has_twin = self.shows_in(near[-1])

        def is_gone(frame: Frame) -> bool:
            match = self._match(frame)
            return not match.is_unchanged and (has_twin or match.likeness < _ALIKE)

        return bisect_left(near if is_gone(near[-1]) else frames, True, key=is_gone)

    def _match(self, frame: Frame) -> Match:
        return self._patch.find(frame.grey, middle(self.corners))

    def _move(self, centre: Point, frame: Frame) -> None:
        self.speed = centre - middle(self.corners)
        self.corners = (self.corners + self.speed).astype(np.float32)
        self.sighting = replace(self.sighting, end=frame.time, last_box=frame.box(self.corners))
