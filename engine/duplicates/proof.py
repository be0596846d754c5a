"""Whether a window is a copy: by its thumbnails if they settle it, and otherwise by the frames in between.

A copy that starts in mid-second has its key-frames between those of its source. Where much moves, or little, they
then differ as much as another take's would. One side's file holds the very frames that the other's key-frames show.
"""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from shotfind.engine.duplicates.frames import Frames
from shotfind.engine.duplicates.overlay import Framing, Overlay, Thumbnails, registered, resemblance
from shotfind.engine.duplicates.windows import FEWEST, Window, neighbouring
from shotfind.engine.errors import ShotfindError
from shotfind.engine.media.video.footage import Footage
from shotfind.engine.media.video.probe import probe
from shotfind.engine.similar.segments import geometry, seeds
from shotfind.engine.similar.segments.changes import are_in_step, are_same, changes
from shotfind.engine.similar.segments.geometry import Picture
from shotfind.engine.store.columns import TIME
from shotfind.engine.store.snapshot import Rows, Snapshot

IN_PLACE = 0.85  # the resemblance at which no crop is sought
CALM = 0.6  # the resemblance from which the offset is checked by the pictures
LONGEST = 12  # seconds of a window that are decoded
_CLOSE = 0.85  # the correlation of thumbnails that lie so close in time that their offset will do
_SLIGHT = 0.1  # the correlation of changes that unrelated footage stays below
_BETTER = 0.02  # by which a crop must raise the resemblance


class Proof(NamedTuple):
    """A place where two videos show the same."""

    video: int
    time: float
    other: int
    offset: float  # how many seconds later the other video shows it
    overlay: Overlay
    resemblance: float  # of equal frames: what the copy's alterations leave


class Doubt(NamedTuple):
    window: Window
    overlay: Overlay
    promise: float  # above 0.5, it is more often a copy than not


class Prover:
    def __init__(self, snapshot: Snapshot, thumbnails: Thumbnails) -> None:
        self._snapshot, self._thumbnails, self._times = snapshot, thumbnails, snapshot.column(TIME)
        self._probe = lru_cache(64)(probe)

    def by_thumbnails(self, window: Window) -> Proof | Doubt | None:
        window = self._without_other_scenes(window)
        overlay = self._thumbnails.plain(window.rows, window.others)
        if not window.in_one_shot and resemblance(*self._sides(window, overlay)) < IN_PLACE:
            greys = (self._thumbnails.grey(side[window.seed]) for side in (window.rows, window.others))
            overlay = max(
                [overlay, *registered(overlay, *greys)],
                key=lambda one: resemblance(*self._sides(window, one)) + _BETTER * (one is overlay),
            )
        if resemblance(*self._sides(window, overlay)) >= CALM:  # texture then hardly tells a second from the next
            window = max(
                [window, *neighbouring(self._snapshot, window)],
                key=lambda one: changes(*self._sides(one, overlay), self._scenes(one)).correlation,
            )
        sides, scenes = self._sides(window, overlay), self._scenes(window)
        alike = resemblance(*sides)
        if are_same(*sides, scenes, _CLOSE) and (not window.in_one_shot or are_in_step(*sides)):
            return self._proof(window, self._times[window.rows[len(window.rows) // 2]], window.offset, overlay, alike)
        found = changes(*sides, scenes)
        is_frozen = found.between_stills and scenes[0] == scenes[-1]  # no frame in between would show more
        is_unlike = alike < geometry.FAINT and found.correlation < _SLIGHT and window.cosine < seeds.CLOSE
        if is_frozen or is_unlike:
            return None
        steps = np.mean([resemblance(side[1:], side[:-1]) for side in sides])
        # Half a second apart, a copy's key-frames are still closer to the source's than to each other.
        return Doubt(window, overlay, found.correlation + alike - float(steps))

    def by_frames(self, doubt: Doubt) -> Proof | None:
        """Decodes the side with more frames a second, which holds all of the other's. None too if both are offline."""
        window, overlay, _ = doubt
        near = np.abs(self._times[window.rows] - self._times[window.rows[window.seed]]) <= LONGEST / 2
        ours, theirs = self.footage(window.rows[0]), self.footage(window.others[0])
        if theirs and (not ours or theirs.frame_rate >= ours.frame_rate):
            sign, footage, rows = 1, theirs, window.rows[near]
        elif ours:
            sign, footage, rows, overlay = -1, ours, np.unique(window.others[near]), overlay.swapped()
        else:
            return None
        try:
            frames = Frames(footage, self._times[rows], sign * window.offset)
        except (ShotfindError, OSError):
            return None
        if (found := self._among(frames, rows, overlay, window.in_one_shot)) is None:
            return None
        time, offset, overlay, alike = found
        if sign > 0:
            return self._proof(window, time, offset, overlay, alike)
        return self._proof(window, time + offset, -offset, overlay.swapped(), alike)

    def _among(
        self, frames: Frames, rows: Rows, overlay: Overlay, in_one_shot: bool
    ) -> tuple[float, float, Overlay, float] | None:
        """A time at which the rows are among the frames, with the offset, the overlay and the resemblance."""
        # In a pan, a crop that was taken from two different moments is off to one side, so the plain one is first.
        overlays = list(dict.fromkeys([Overlay(*(Framing(framing.bars) for framing in overlay)), overlay]))
        best, best_offset = -1.0, 0.0
        for is_last in (in_one_shot, True):
            for one in overlays:
                ours = self._thumbnails.pictures(rows, one.ours)
                offset, theirs, alike = frames.most_like(ours, one.theirs)
                kept = np.flatnonzero(alike > 0)
                sides = [ours[number] for number in kept], [theirs[number] for number in kept]
                is_copy = len(kept) >= FEWEST and are_same(*sides, self._snapshot.scenes_at(rows[kept]))
                if is_copy and (not in_one_shot or are_in_step(*sides)):
                    return self._times[rows[kept[len(kept) // 2]]], offset, one, float(alike[kept].mean())
                best, best_offset = max((best, best_offset), (float(alike.mean()), offset))
            if is_last:
                break
            row = rows[len(rows) // 2]
            overlays = list(registered(overlay, self._thumbnails.grey(row), frames.at(self._times[row] + best_offset)))
        return None

    def _proof(self, window: Window, time: float, offset: float, overlay: Overlay, alike: float) -> Proof:
        video, other = self._snapshot.videos_at(np.array([window.rows[0], window.others[0]])).tolist()
        return Proof(video, float(time), other, offset, overlay, alike)

    def _without_other_scenes(self, window: Window) -> Window:
        """If the seed's own scene moves, it decides: the next may look like the other side's and yet be no copy."""
        scenes = self._scenes(window)
        own = scenes == scenes[window.seed]
        if own.all() or own.sum() < FEWEST:
            return window
        part = window._replace(rows=window.rows[own], others=window.others[own], seed=int(own[: window.seed].sum()))
        sides = self._sides(part, self._thumbnails.plain(part.rows, part.others))
        return window if changes(*sides, scenes[own]).between_stills else part

    def _sides(self, window: Window, overlay: Overlay) -> tuple[list[Picture], list[Picture]]:
        pictures = self._thumbnails.pictures
        return pictures(window.rows, overlay.ours), pictures(window.others, overlay.theirs)

    def _scenes(self, window: Window) -> Rows:
        """A number that rises at each cut on either side."""
        return self._snapshot.scenes_at(window.rows) + self._snapshot.scenes_at(window.others)

    def footage(self, row: int) -> Footage | None:
        for file in self._snapshot.copies(int(self._snapshot.videos_at(np.array(row)))):
            if file.presence() == "present":
                with suppress(ShotfindError, OSError):
                    return self._probe(file.path)
        return None
