"""The feature signature: a picture as a few coloured regions (thesis §5.1, eq. 5.1).

A signature has a row of bytes for each region, largest first, and then rows of zeros.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.descriptors import lab
from shotfind.engine.descriptors.signature_parameters import SignatureParameters

MAX_REGIONS = 24
# Eq. 5.1b's fields; how likely a person is to remember the region; and its pixels' standard deviations.
X, Y, L, A, B, RADIUS, SALIENCE, SPREAD_X, SPREAD_Y = range(9)
SHAPE = (MAX_REGIONS, 9)

# A field's byte is its value * SCALE + ZERO. Lengths are fractions of the picture's width and height.
SCALE = np.array([255, 255, 2, 1, 1, 255, 255, 255, 255], np.float32)
ZERO = np.array([0, 0, 0, 128, 128, 0, 0, 0, 0], np.float32)

DOMINANT_SHAPE = (5, 4)  # red, green, blue and share of 255; largest first, then rows of zeros
_SAME_COLOR = 5.0  # Lab distance


class Region(NamedTuple):
    """The circle that stands for a region has the region's area, in a picture of 1 by 1."""

    x: float
    y: float
    color: tuple[int, int, int]
    radius: float


def describe(picture: NDArray[np.uint8], parameters: SignatureParameters) -> NDArray[np.uint8]:
    """Cluster the picture's pixels by position and colour (thesis §5.1.1)."""
    from shotfind.engine.descriptors.adaptive_kmeans import cluster

    points = _points(picture, side=math.isqrt(parameters.pixels))
    weights = np.array([*[parameters.position_scale] * 2, 1, *[parameters.color_scale] * 2], np.float32)
    labels = cluster(points * weights[:, None], parameters, MAX_REGIONS)

    sizes = np.bincount(labels)
    largest_first = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    sizes = sizes[largest_first]
    members = (labels == largest_first[:, None]) / sizes[:, None].astype(np.float32)  # (regions, pixels)
    centers = members @ points.T
    spreads = np.sqrt(np.abs(members @ points[:2].T ** 2 - centers[:, :2] ** 2))
    radii = np.sqrt(sizes / len(labels) / math.pi)
    salience = _salience(sizes, centers, members @ _evenness(points))

    signature = np.zeros(SHAPE, np.uint8)
    signature[: len(sizes)] = np.rint(np.column_stack([centers, radii, salience, spreads]) * SCALE + ZERO)
    return signature


def decode(signature: NDArray[np.uint8]) -> NDArray[np.float32]:
    """The signature's regions as (regions, fields) values."""
    return np.asarray((signature[signature[:, RADIUS] > 0] - ZERO) / SCALE, np.float32)


def regions(signature: NDArray[np.uint8]) -> list[Region]:
    """The signature's regions, largest first."""
    values = decode(signature)
    colors = lab.to_rgb(values[:, L : B + 1]).tolist()
    return [
        Region(fields[X], fields[Y], tuple(color), fields[RADIUS])
        for fields, color in zip(values.tolist(), colors, strict=True)
    ]


def dominant_colors(signature: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The five colours that paint the timeline: the regions pooled by colour, wherever they lie."""
    values = decode(signature)
    colors, areas = values[:, L : B + 1], values[:, RADIUS] ** 2
    distances = np.linalg.norm(colors[:, None] - colors, axis=2)
    seeds = [0]
    while len(seeds) < DOMINANT_SHAPE[0]:
        gaps = distances[seeds].min(axis=0)
        if gaps.max() < _SAME_COLOR:
            break
        # The next seed is the region that takes most error away.
        gains = np.maximum(gaps**2 - distances**2, 0) @ areas
        seeds.append(int(np.argmax(gains * (gaps >= _SAME_COLOR))))
    pools = (distances[seeds].argmin(axis=0) == np.arange(len(seeds))[:, None]) * areas  # (seeds, regions)
    shares = pools.sum(axis=1)
    rows = np.column_stack([lab.to_rgb(pools @ colors / shares[:, None]), np.rint(255 * shares / shares.sum())])
    dominant = np.zeros(DOMINANT_SHAPE, np.uint8)
    dominant[: len(seeds)] = rows[np.argsort(-shares, kind="stable")]
    return dominant


def _points(picture: NDArray[np.uint8], side: int) -> NDArray[np.float32]:
    """(5, side * side) x, y, L, a, b. Sketches know no aspect ratio, so the picture is squashed square."""
    import cv2

    # Area resampling is several times faster by a whole factor.
    small = cv2.resize(cv2.resize(picture, (4 * side, 4 * side)), (side, side), interpolation=cv2.INTER_AREA)
    y, x = (np.indices((side, side)).reshape(2, -1) + 0.5) / side
    return np.array([x, y, *lab.from_rgb(small.reshape(-1, 3)).T], np.float32)


def _evenness(points: NDArray[np.float32]) -> NDArray[np.float32]:
    """For each pixel: high in the middle of a flat patch, low in texture and at borders."""
    import cv2

    side = math.isqrt(points.shape[1])
    colors = points[L:].T.reshape(side, side, 3)
    roughness = np.linalg.norm(colors - cv2.GaussianBlur(colors, (0, 0), side / 20), axis=2)
    return np.asarray(1 / (5 + roughness.ravel()) ** 2, np.float32)


def _salience(
    sizes: NDArray[np.intp], centers: NDArray[np.float32], evenness: NDArray[np.float32]
) -> NDArray[np.float64]:
    """People recall large, vivid, even regions. The squares add up to 1, which spares small ones rounding."""
    appeal = sizes**0.85 * (10 + np.hypot(centers[:, A], centers[:, B])) ** 0.75 * np.sqrt(evenness)
    return np.asarray(np.sqrt(appeal / appeal.sum()))
