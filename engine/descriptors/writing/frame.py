"""A frame to look for text in, and where it shows anything that has not been searched yet."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from shotfind.engine.descriptors.writing.boxes import Box, Corners, Point
from shotfind.engine.descriptors.writing.patch import Grey

_SMALL_PIXELS = 640 * 360
_STROKE = 16  # grey levels by which a pixel stands out more than it did
_STILL = 6  # grey levels by which a pixel that stands still may vary
_WORD = 32, 10  # pixels of the small picture
_WORD_COVER = 0.08  # the share of those that strokes cover, at least


class Strokes(NamedTuple):
    """Sharp detail, dense enough for a word. Each area is a top left and a bottom right corner, or empty."""

    area: Corners
    still_area: Corners  # of those that do not move
    are_all_still: bool


class Frame:
    """It is rendered only if it is looked at."""

    def __init__(self, time: float, render: Callable[[], NDArray[np.uint8]]) -> None:
        self.time, self._render = time, render

    @cached_property
    def picture(self) -> NDArray[np.uint8]:
        return self._render()

    @cached_property
    def grey(self) -> Grey:
        return np.asarray(cv2.cvtColor(self.picture, cv2.COLOR_RGB2GRAY), np.uint8)

    @property
    def size(self) -> Point:
        return np.array(self.grey.shape[::-1], float)

    @property
    def small_scale(self) -> float:
        """What brings it to the area of 640 by 360 pixels."""
        return math.sqrt(_SMALL_PIXELS / self.grey.size)

    @cached_property
    def small(self) -> cv2.typing.MatLike:
        size = np.ceil(self.size * min(self.small_scale, 1)).astype(int).tolist()
        return cv2.resize(self.grey, size, interpolation=cv2.INTER_AREA)

    @cached_property
    def detail(self) -> cv2.typing.MatLike:
        """By how much each pixel of the small picture stands out."""
        return cv2.absdiff(self.small, cv2.blur(self.small, (5, 5)))

    def box(self, corners: Corners) -> Box:
        """In fractions of the picture."""
        return Box.around(np.clip(corners / self.size, 0, 1))


class Searched:
    """The detail that each part of the picture had when the detector last saw it."""

    def __init__(self) -> None:
        self._detail: Grey = np.zeros((0, 0), np.uint8)

    def add(self, frame: Frame, area: Corners) -> None:
        left, top, right, bottom = np.multiply(frame.box(area), frame.small.shape[::-1] * 2).astype(int)
        part = np.s_[max(top - _WORD[1], 0) : bottom + _WORD[1], max(left - _WORD[0] // 2, 0) : right + _WORD[0] // 2]
        self._detail[part] = cv2.dilate(frame.detail, np.ones((3, 3), np.uint8))[part]

    def new_strokes(self, frame: Frame, following: Frame, known: Iterable[Corners]) -> Strokes:
        """Those outside the known lines."""
        if self._detail.shape != frame.small.shape:
            self._detail = np.zeros(frame.small.shape, np.uint8)
        scale = frame.small.shape[1] / frame.size[0]
        new = still = (cv2.subtract(frame.detail, self._detail) > _STROKE).astype(np.uint8)
        for corners in known:
            cv2.fillConvexPoly(new, np.round(corners * scale).astype(np.int32), (0,))
        if following.small.shape == frame.small.shape:
            still = new & (cv2.absdiff(frame.small, following.small) < _STILL)
        are_all_still = bool(np.count_nonzero(still) > 0.9 * np.count_nonzero(new))
        return Strokes(_area_of_words(new, scale), _area_of_words(still, scale), are_all_still)


def _area_of_words(strokes: NDArray[np.uint8], scale: float) -> Corners:
    dense = cv2.blur(strokes * np.uint8(255), _WORD) > 255 * _WORD_COVER
    left, top, width, height = cv2.boundingRect(dense.astype(np.uint8))
    corners = [(left, top), (left + width, top + height)] if width else []
    return np.array(np.reshape(corners, (-1, 2)) / scale, np.float32)
