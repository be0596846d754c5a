"""Follows all the text in a video, a look a second, and runs the two networks as seldom as it can."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import reduce
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.descriptors.writing.boxes import Corners, covers, line_height, middle, overlap
from shotfind.engine.descriptors.writing.frame import Frame, Searched
from shotfind.engine.descriptors.writing.reading import Reading
from shotfind.engine.descriptors.writing.sightings import BRIEF, STEPS_A_LOOK, Sighting
from shotfind.engine.descriptors.writing.track import Track

_PATIENCE = 3  # looks at a moving picture without new text, of which one is searched
_WATCHED = 10.0  # seconds for which the place of a lost line is watched for its return
_RETRIES_A_LOOK, _SAVED_RETRIES = 0.7, 40.0
_MAX_ENLARGEMENT = 1.5  # of a small frame, for the detector
_MARGIN = 32  # pixels of a frame at its small scale, around what has changed
# In pixels, as the detector gets them:
_SMALL_LINE = 16  # where lines are this low, it misses some and joins others
_BEST_LINE = 40
_MAX_PIXELS = 1600 * 900  # which bounds its memory


class Reader(Protocol):
    def detect(self, picture: NDArray[np.uint8], scale: float) -> list[Corners]: ...
    def read(self, picture: NDArray[np.uint8], corners: Corners) -> tuple[str, list[float]]: ...


class Tracker:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._tracks: list[Track] = []
        self._lost: list[Track] = []  # at this look
        self._missed: list[Track] = []  # lost earlier, perhaps only against a background of their own colour
        self._frames: deque[Frame] = deque(maxlen=_PATIENCE * STEPS_A_LOOK + 1)
        self._searched = Searched()
        self._put_off = _PATIENCE  # looks since moving things were searched
        self._retries = _SAVED_RETRIES
        self._found_text = False  # that was new, at the latest look

    def sightings(self, frames: Iterable[Frame]) -> Iterator[Sighting]:
        """Of frames that are a `STEP` apart. Lines that are still there at the end last until the last frame."""
        for number, frame in enumerate(frames):
            if number % STEPS_A_LOOK == 1:
                self._look(self._frames[-1], frame)
                yield from self._ended(self._lost)
            self._frames.append(frame)
        yield from self._ended(self._tracks)

    def _look(self, frame: Frame, following: Frame) -> None:
        speeds = [track.speed for track in self._tracks if track.reading.is_text and track.is_moving]
        drift = np.median(speeds, axis=0) if speeds else np.zeros(2)
        self._lost = [track for track in self._tracks if not track.follow(frame, drift, self._read)]
        self._tracks = [track for track in self._tracks if track not in self._lost]
        area, new = self._area_to_search(frame, following), []
        if len(area):
            new = [self._begin(frame, corners) for corners in self._unknown_lines(frame, following, area)]
            self._searched.add(frame, area)
        outgrown = [old for old in self._tracks if any(_has_grown(old, longer) for longer in new)]
        self._lost += outgrown
        self._tracks = [track for track in self._tracks if track not in outgrown] + new
        self._found_text = any(track.reading.is_text for track in new)
        self._clear_doubts(frame)

    def _clear_doubts(self, frame: Frame) -> None:
        """The longest lines first, and within an allowance: handwriting stays doubtful, however often it is read."""
        doubtful = [track for track in self._tracks if track.chances and track.reading.is_doubtful]
        self._retries = min(self._retries + _RETRIES_A_LOOK, _SAVED_RETRIES)
        for track in sorted(doubtful, key=lambda track: -len(track.reading.letters))[: int(self._retries)]:
            self._retries -= 1
            self._tracks.remove(track)
            self._tracks += self._read_again(track, frame)

    def _area_to_search(self, frame: Frame, following: Frame) -> Corners:
        """Points around which the detector has to look, if any. What moves is looked at less often."""
        strokes = self._searched.new_strokes(frame, following, [track.corners for track in self._tracks])
        gone = [track.corners for track in self._lost if track.reading.is_text and not track.has_rolled_out(frame)]
        self._missed = [track for track in self._missed if frame.time < track.sighting.end + _WATCHED]
        back = [track.corners for track in self._missed if self._is_new(track.corners) and track.shows_in(frame)]
        self._missed += [track for track in self._lost if track.reading.is_text and track.sighting.seconds > BRIEF]
        self._put_off += 1
        if gone or self._found_text or self._put_off >= _PATIENCE:
            self._put_off = 0
            return np.concatenate([strokes.area, *gone, *back])
        return np.concatenate([strokes.still_area, *back])

    def _unknown_lines(self, frame: Frame, following: Frame, area: Corners) -> list[Corners]:
        """Those that have to be read. Small print is searched again, at twice the size."""
        scale, margin = min(frame.small_scale, _MAX_ENLARGEMENT), _MARGIN / frame.small_scale
        unknown = self._untracked(frame, self._detect(frame, area, scale, margin))
        small = [line for line in unknown if line_height(line) * scale < _SMALL_LINE]
        if scale < 1:  # the detector may have seen nothing at all of a slide's footnote
            strokes = self._searched.new_strokes(frame, following, unknown + [one.corners for one in self._tracks])
            small += [strokes.area] if strokes.are_all_still and len(strokes.area) else []
        if not small:
            return unknown
        large = [line for line in unknown if line_height(line) * scale > 3 * _SMALL_LINE]
        closer = self._untracked(frame, self._detect(frame, np.concatenate(small), 2 * scale, margin))
        closer = [line for line in closer if not any(covers(other, line) for other in large)]
        return closer + [line for line in unknown if not any(overlap(line, other) for other in closer)]

    def _read_again(self, track: Track, frame: Frame) -> list[Track]:
        """The line, or better ones in its place. The detector gets it at the size that suits it best."""
        found = self._detect(frame, track.corners, min(_BEST_LINE / track.height, 4), track.height)
        rivals = [self._begin(frame, line) for line in found if overlap(line, track.corners) and self._is_new(line)]
        are_better = sum(rival.reading.worth for rival in rivals) > track.reading.worth
        kept, dropped = (rivals, [track]) if are_better else ([track], rivals)
        for one in kept:
            reading = reduce(Reading.mended_by, [other.reading for other in dropped], one.reading)
            one.sighting = replace(one.sighting, reading=reading)
            if track.sighting.start < one.sighting.start:
                box = one.sighting.box if one.sighting.box.overlaps(track.sighting.box) else track.sighting.box
                one.sighting = replace(one.sighting, start=track.sighting.start, box=box)
            one.chances, one.speed = track.chances - 1, track.speed
        return kept

    def _detect(self, frame: Frame, area: Corners, scale: float, margin: float) -> list[Corners]:
        """The lines around some points. Where the edge of that part of the frame cuts a new one, the part grows."""
        low = np.clip(area.min(axis=0) - margin, 0, frame.size - 1).astype(int)
        high = np.clip(area.max(axis=0) + margin, low + 1, frame.size).astype(int)
        part = frame.picture[low[1] : high[1], low[0] : high[0]]
        found = self._reader.detect(part, min(scale, math.sqrt(_MAX_PIXELS / np.prod(high - low))))
        inner_low, inner_high = np.where(low > 0, low + 2, -np.inf), np.where(high < frame.size, high - 2, np.inf)
        whole, cut = [], []
        for line in ((corners + low).astype(np.float32) for corners in found):
            if ((inner_low <= line) & (line <= inner_high)).all():
                whole.append(line)
            elif overlap(line, area, by=0) and self._is_new(line):
                cut.append(line)
        return self._detect(frame, np.concatenate([area, *cut]), scale, 2 * margin) if cut else whole

    def _is_new(self, line: Corners) -> bool:
        return not any(covers(track.corners, line) for track in self._tracks)

    def _untracked(self, frame: Frame, lines: list[Corners]) -> list[Corners]:
        return [line for line in lines if self._is_new(line) and not self._take_up(frame, line)]

    def _take_up(self, frame: Frame, line: Corners) -> bool:
        """Whether it is a lost line that has turned up elsewhere."""

        def miss(track: Track) -> float:
            return math.dist(middle(track.corners) + track.speed, middle(line))

        for track in sorted(self._lost, key=miss):
            if not track.has_rolled_out(frame) and track.jump(frame, line):
                self._lost.remove(track)
                self._tracks.append(track)
                return True
        return False

    def _begin(self, frame: Frame, line: Corners) -> Track:
        track = Track(frame, line, self._read(frame, line))
        track.date_back(self._frames)
        return track

    def _read(self, frame: Frame, line: Corners) -> Reading:
        return Reading.of(*self._reader.read(frame.picture, line))

    def _ended(self, tracks: list[Track]) -> list[Sighting]:
        return [track.ended(self._frames, track in self._lost) for track in tracks if track.reading.is_text]


def _has_grown(old: Track, new: Track) -> bool:
    return covers(new.corners, old.corners) and (not old.reading.is_text or old.reading.is_part_of(new.reading))
