"""Whether two thumbnails show the same footage, by SIFT points that agree on one crop and scale.

Descriptors find pictures that look alike. Only geometry tells a copy from another take of the same thing,
and it does so whatever the model and the rest of the library.
"""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

AREA = 240 * 135  # pixels; both pictures are scaled to this
LEAST_POINTS = 7  # pictures of different footage agree in up to 5 by chance
LEAST_COVER = 0.05  # of the picture, which a channel's logo does not reach
_SAME_POINT = 8  # pixels; points that are closer count as one
_DISTINCT = 0.8  # Lowe's ratio
_SKEW = 0.1  # a hand-held camera turns this far in the half second between a frame and its key-frame
_TOLERANCE = 3.0  # pixels


class Points(NamedTuple):
    positions: NDArray[np.float32]  # (n, 2)
    descriptors: NDArray[np.float32]  # (n, 128)


def points(picture: NDArray[np.uint8]) -> Points:
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    scale = (AREA / grey.size) ** 0.5
    grey = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    found, descriptors = cv2.SIFT.create(400, contrastThreshold=0.02).detectAndCompute(grey, None)
    return Points(np.array([point.pt for point in found], np.float32), np.asarray(descriptors, np.float32))


def same_footage(one: Points, other: Points) -> bool:
    if min(len(one.positions), len(other.positions)) < LEAST_POINTS:
        return False
    nearest = cv2.BFMatcher().knnMatch(one.descriptors, other.descriptors, 2)
    pairs = [(best.queryIdx, best.trainIdx) for best, second in nearest if best.distance < _DISTINCT * second.distance]
    if len(pairs) < LEAST_POINTS:
        return False
    here, there = np.transpose(pairs)
    source, target = one.positions[here], other.positions[there]
    transform, inliers = cv2.estimateAffine2D(source, target, ransacReprojThreshold=_TOLERANCE, maxIters=500)
    agreeing = target[inliers.ravel() > 0]
    distinct = len(np.unique(agreeing // _SAME_POINT, axis=0))
    if distinct < LEAST_POINTS or not _is_upright(transform):
        return False
    return cv2.contourArea(cv2.convexHull(agreeing)) >= LEAST_COVER * AREA


def _is_upright(transform: cv2.typing.MatLike) -> bool:
    """A copy is cropped and scaled. Another take of the same subject is also turned or skewed."""
    (x_scale, x_skew, _), (y_skew, y_scale, _) = transform
    return bool(max(abs(x_skew), abs(y_skew)) <= _SKEW * min(x_scale, y_scale))
