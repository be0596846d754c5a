"""A key-frame's five dominant colours, which paint the timeline."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.descriptors import lab
from shotfind.engine.descriptors.signature import RADIUS, B, L, decode

SHAPE = (5, 4)  # red, green, blue and share of 255; largest first, then rows of zeros

_SAME_COLOR = 5.0  # Lab distance


def describe(signature: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Pool the signature's regions by colour, wherever they lie."""
    values = decode(signature)
    colors, areas = values[:, L : B + 1], values[:, RADIUS] ** 2
    distances = np.linalg.norm(colors[:, None] - colors, axis=2)
    seeds = [0]
    while len(seeds) < SHAPE[0]:
        gaps = distances[seeds].min(axis=0)
        if gaps.max() < _SAME_COLOR:
            break
        # The next seed is the region that takes most error away.
        gains = np.maximum(gaps**2 - distances**2, 0) @ areas
        seeds.append(int(np.argmax(gains * (gaps >= _SAME_COLOR))))
    pools = (distances[seeds].argmin(axis=0) == np.arange(len(seeds))[:, None]) * areas  # (seeds, regions)
    shares = pools.sum(axis=1)
    rows = np.column_stack([lab.to_rgb(pools @ colors / shares[:, None]), np.rint(255 * shares / shares.sum())])
    dominant = np.zeros(SHAPE, np.uint8)
    dominant[: len(seeds)] = rows[np.argsort(-shares, kind="stable")]
    return dominant
