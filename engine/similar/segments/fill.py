"""Finds the picture in a video that was set over a blurred fill, to give it another shape."""

from __future__ import annotations

from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from shotfind.engine.descriptors import sift
from shotfind.engine.indexing.analyses.descriptors import SIFT
from shotfind.engine.media.pictures.framing import Crop
from shotfind.engine.similar.query_video import QueryVideo

_PICTURES = 6  # that are looked at
_MARGINS = 0.06, 0.4  # of the frame: the least and the most that a fill takes on each side
_GRAIN = 0.5  # grey levels
_SEAM = 2.4  # times as sharp as the fill, at least


def without_fill(query: QueryVideo, start: float, end: float) -> QueryVideo | None:
    """The query cut down to its picture, if that part has a fill.

    Its texture is described anew. The model sees through a fill well enough, so it does not run again.
    """
    frames = query.frames_between(start, end)
    if not len(frames):
        return None
    chosen = frames[np.linspace(0, len(frames) - 1, min(_PICTURES, len(frames))).astype(int)]
    crop = find_fill([query.thumbnail(query.times[frame]) for frame in chosen])
    if crop is None:
        return None
    texture = np.array(query.columns[SIFT.name])
    texture[frames] = [sift.describe(crop.apply(query.thumbnail(query.times[frame]))) for frame in frames]
    return replace(query, columns={**query.columns, SIFT.name: texture}, samples=query.samples._replace(crop=crop))


def find_fill(pictures: list[NDArray[np.uint8]]) -> Crop | None:
    """A fill is smooth, and meets the picture at two straight seams, equally far from the middle."""
    greys = np.array([cv2.cvtColor(one, cv2.COLOR_RGB2GRAY) for one in pictures if one.shape == pictures[0].shape])
    if min(greys.shape[1:]) < 90:
        return None
    (above, rows), (beside, columns) = _seam(greys.astype(np.float32)), _seam(greys.astype(np.float32).swapaxes(1, 2))
    if max(rows, columns) < _SEAM:
        return None
    return Crop(top=above, bottom=above) if rows > columns else Crop(left=beside, right=beside)


def _seam(greys: NDArray[np.float32]) -> tuple[float, float]:
    """The share of the rows above the likeliest seam, and how far it stands out from those rows."""
    # Of each row, how sharply it bends the picture. A median passes over the logos and captions on a fill.
    bends = np.median(np.abs(np.diff(greys, 2, axis=1)).mean(axis=0), axis=1)
    paired = np.convolve(bends, np.ones(2) / 2, "same")
    paired = np.sqrt(paired * paired[::-1])
    height = greys.shape[1]
    least, most = (round(share * height) for share in _MARGINS)
    above = np.sqrt(np.cumsum(paired**2) / np.arange(1, height - 1))  # root mean square
    rises = paired[least:most] / (above[least - 3 : most - 3] + _GRAIN)
    return (least + int(rises.argmax()) + 3) / height, float(rises.max())
