"""The pixels of a line of text, by which it is known again without being read."""

from __future__ import annotations

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from shotfind.engine.descriptors.writing.boxes import Corners, Point, line_height, middle

Grey = NDArray[np.uint8]

_HEIGHT = 24  # pixels; a larger line is compared at this size
_LETTER = 0.4  # the width of one, in heights of its line's box
_MIN_CONTRAST = 0.3  # of what it had: a line that fades further has gone
_MAX_CHANGE = 0.15  # at any one letter, as a share of a letter's energy
_RIM = 3  # pixels around a patch that its filters draw on


class Match(NamedTuple):
    centre: Point
    likeness: float  # of the whole, from -1 to 1
    is_unchanged: bool  # in every letter


class Patch:
    def __init__(self, grey: Grey, corners: Corners) -> None:
        self._height = line_height(corners)
        self._step = math.ceil(self._height / _HEIGHT)
        inner = np.ptp(corners, axis=0) - 0.25 * self._height  # in the margin, only the background would change
        self._shape = np.round(np.maximum(inner / self._step, 2)).astype(int)
        self._strokes = self._strokes_at(grey, middle(corners), 0)

    def find(self, grey: Grey, near: Point, reach: float = 0) -> Match:
        """The best match within `reach` pixels, to a fraction of a pixel."""
        if slack := math.ceil(reach / self._step):
            scores = cv2.matchTemplate(self._strokes_at(grey, near, slack), self._strokes, cv2.TM_CCORR_NORMED)
            x, y = cv2.minMaxLoc(scores)[3]
            near = near + self._step * (np.array([_summit(scores[y], x), _summit(scores[:, x], y)]) - slack)
        then, now = self._strokes, self._strokes_at(grey, near, 0)
        energy_then, energy_now = (float(np.square(one).sum()) + 1e-3 for one in (then, now))
        shared = float((then * now).sum())
        contrast = shared / energy_then
        if not _MIN_CONTRAST < contrast < 1 / _MIN_CONTRAST:
            return Match(near, 0, False)
        along = ((now / contrast - then) ** 2).sum(axis=int(self._shape[1] > self._shape[0]))
        letter = min(max(round(_LETTER * self._height / self._step), 1), len(along))
        change = np.convolve(along, np.ones(letter) / letter, "valid").max() / (energy_then / len(along))
        return Match(near, shared / math.sqrt(energy_then * energy_now), bool(change < _MAX_CHANGE))

    def _strokes_at(self, grey: Grey, centre: Point, slack: int) -> NDArray[np.float32]:
        """Band-pass filtered, which leaves out both the codec's noise and the shades of the background."""
        width, height = (self._shape + 2 * (slack + _RIM)).tolist()
        inside = np.clip(centre, 0, np.array(grey.shape[::-1]) - 1).tolist()
        part = cv2.getRectSubPix(grey, (width * self._step, height * self._step), inside, patchType=cv2.CV_32F)
        small = cv2.resize(part, (width, height), interpolation=cv2.INTER_AREA)
        band = cv2.GaussianBlur(small, (5, 5), 0.8) - cv2.blur(small, (7, 7))
        return np.asarray(band[_RIM:-_RIM, _RIM:-_RIM], np.float32)


def _summit(scores: cv2.typing.MatLike, best: int) -> float:
    """Where the parabola through the best score and its neighbours is highest."""
    if not 0 < best < len(scores) - 1:
        return best
    before, at, after = scores[best - 1 : best + 2].tolist()
    return float(best + (after - before) / (2 * max(2 * at - before - after, 1e-6)))
