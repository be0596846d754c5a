"""Where a line of text stands."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Point = NDArray[np.float64]  # x and y, in pixels
Corners = NDArray[np.float32]  # (n, 2), in pixels. Those of a line go clockwise from its top left.


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, corners: Corners) -> Box:
        return cls(*corners.min(axis=0).tolist(), *corners.max(axis=0).tolist())

    def shared(self, other: Box) -> tuple[float, float]:
        """The width and the height that they have in common, each as a share of the smaller. Below 0 is a gap."""
        across, down = (
            (min(self[high], other[high]) - max(self[low], other[low]))
            / max(min(self[high] - self[low], other[high] - other[low]), 1e-6)
            for low, high in ((0, 2), (1, 3))
        )
        return across, down

    def overlaps(self, other: Box, by: float = 0.5) -> bool:
        return min(self.shared(other)) > by


def line_height(corners: Corners) -> float:
    """The shorter side, so also of a line that is turned."""
    return max(float(np.linalg.norm(corners[[1, 3]] - corners[0], axis=1).min()), 1)


def middle(corners: Corners) -> Point:
    return np.asarray((corners.min(axis=0) + corners.max(axis=0)) / 2, float)


def covers(line: Corners, other: Corners) -> bool:
    """Give or take what the detector varies by."""
    slack = np.array([0.6, 0.4]) * line_height(line)
    return bool(((line.min(axis=0) - slack < other) & (other < line.max(axis=0) + slack)).all())


def overlap(one: Corners, other: Corners, by: float = 0.5) -> bool:
    return Box.around(one).overlaps(Box.around(other), by)
