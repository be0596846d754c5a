"""From one place where two videos show the same to the ends of the stretch around it."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np

from shotfind.engine.duplicates.candidates import LIKELY, Descriptors
from shotfind.engine.duplicates.overlay import COARSE, Framing, Thumbnails
from shotfind.engine.duplicates.proof import Proof
from shotfind.engine.similar.alignment import Seconds
from shotfind.engine.similar.segments.geometry import shapes
from shotfind.engine.similar.space import Floats
from shotfind.engine.store.columns import BLANK, TIME
from shotfind.engine.store.snapshot import Rows, Snapshot

CHANCE = 0.6  # the resemblance that unrelated pictures stay below, also between the same bars
SLACK = 0.05  # by which a key-frame may fall short of what motion and alterations explain
MISS = 1.5  # what a key-frame that differs costs, where one that agrees earns 1
PATIENCE = 4  # the loss at which a stretch is given up
REACH = 3  # key-frames within which a stretch goes on to a cut, though they were too shaky to agree
SAME_CUT = 0.25  # seconds within which cuts on the two sides are taken for one
_EARLY = 0.05  # seconds; a moment this close before a cut is the first frame after it


class Stretch(NamedTuple):
    video: int
    start: float
    end: float
    other: int
    other_start: float
    other_end: float
    score: float
    differs_at: float | None = None  # in `video`

    def swapped(self) -> Stretch:
        return Stretch(self.other, self.other_start, self.other_end, self.video, self.start, self.end, self.score)


class Follower:
    def __init__(self, snapshot: Snapshot, descriptors: Descriptors, thumbnails: Thumbnails, proof: Proof) -> None:
        self._snapshot, self._descriptors, self._thumbnails, self._proof = snapshot, descriptors, thumbnails, proof
        self._videos = [proof.video, proof.other]
        self._rows, self._others = (range(snapshot.first_rows[one], snapshot.end_rows[one]) for one in self._videos)
        self._times = snapshot.column(TIME)

    def stretch(self) -> Stretch:
        (start, other_start), (end, other_end) = (self._end(self._last(step), step) for step in (-1, 1))
        video, other = self._videos
        return Stretch(video, start, end, other, other_start, other_end, self._proof.resemblance)

    def _last(self, step: int) -> int:
        """The furthest key-frame in that direction up to which agreement outweighs difference."""
        row = last = self._snapshot.row_at(self._proof.video, self._proof.time)
        balance, duration = 0.0, self._snapshot.durations[self._videos[1]]
        while (row := row + step) in self._rows and balance > -PATIENCE:
            if not -SAME_CUT < self._times[row] + self._proof.offset < duration + SAME_CUT:
                break
            balance += self._gain(row)
            if balance > 0:
                last, balance = row, 0
        return last

    def _gain(self, row: int) -> float:
        """Against the other side's key-frames before and after, from which it may differ as much as motion explains."""
        others, (ours, theirs) = self._around(self._times[row] + self._proof.offset), self._proof.overlay
        if not len(others):
            return 0
        if (blank := self._snapshot.column(BLANK))[row]:
            return 0.01 if blank[others].any() else -MISS / 2
        alike = float((self._shapes(others, theirs) @ self._shapes([row], ours).T).max())
        least = 1 - SLACK - 2 * (1 - self._proof.resemblance)
        if alike < least and alike < least - max(self._motion(row, ours), self._motion(others[0], theirs)):
            return -MISS
        if alike < CHANCE and self._descriptors.compared(np.array([row]), others)[0].max() < LIKELY:
            return -MISS
        return 1

    def _around(self, time: float) -> Rows:
        """The other side's key-frames on either side of a moment, if they are in its scene. A transition has none."""
        after = int(self._times[self._others.start : self._others.stop].searchsorted(time))
        others = np.array(self._others[max(after - 1, 0) : after + 1])
        starts, ends = self._scene_times[:, others - self._others.start]
        return np.compress((starts <= time + _EARLY) & (time + _EARLY < ends), others)

    @cached_property
    def _scene_times(self) -> Seconds:
        return np.array(self._snapshot.scene_times(np.array(self._others)))

    def _motion(self, row: int, framing: Framing) -> float:
        """How much a key-frame differs from those beside it in its scene. Alone there, it may differ wholly."""
        beside = np.array([row - 1, row + 1])
        beside = beside[self._snapshot.scenes_at(beside) == self._snapshot.scenes_at(np.array(row))]
        return 1 - float((self._shapes(beside, framing) @ self._shapes([row], framing).T).min()) if len(beside) else 1

    def _shapes(self, rows: Rows | list[int], framing: Framing) -> Floats:
        return shapes(self._thumbnails.pictures(rows, framing), COARSE)

    def _end(self, row: int, step: int) -> tuple[float, float]:
        """On both sides. Reuse begins and ends at a cut of at least one side, which is known to the frame."""
        time, offset = float(self._times[row]), self._proof.offset
        durations = self._snapshot.durations[self._videos]
        around = self._around(time + offset)[::-step]  # the outer one first
        other = around[0] if len(around) else self._snapshot.row_at(self._videos[1], time + offset)
        cuts = self._snapshot.scene_times(np.array([row, other]))[step > 0] - [0, offset]
        if row + step not in self._rows and other + step not in self._others:  # a fade has no key-frames
            cuts = durations * (step > 0) - [0, offset]
        ahead = step * (cuts - time)
        gap = abs(self._times[row + step] - time) if row + step in self._rows else np.inf
        nearest = np.where(ahead >= [-np.inf, -SAME_CUT], ahead, np.inf).min()
        end = time + step * (nearest if nearest <= REACH * gap else gap / 2)
        ours, theirs = np.where(np.abs(cuts - end) <= SAME_CUT, cuts, end) + np.array([0, offset])
        return float(np.clip(ours, 0, durations[0])), float(np.clip(theirs, 0, durations[1]))
