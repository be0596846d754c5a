"""The spot where two pictures that lie over each other differ most.

A word or a distant figure is too small to lower the agreement of whole pictures, but it fills a spot.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray

from shotfind.engine.similar.segments.geometry import Picture, Transform, covered, gradient, refined, resized
from shotfind.engine.similar.space import Floats

Mask = NDArray[np.bool_]

DIFFERENT = 0.45  # the mismatch that scaling and compression stay below
_SPOT = 13, 9  # pixels; two or three small letters
_FAINT = 16  # grey levels; compression makes and erases weaker edges
_RIM = 6  # pixels, in which bars and scaling leave edges of their own
_STEADY, _VISIBLE = 6, 12  # grey levels by which a logo varies at most, and differs from what it covers at least
_PLAIN = 0.5  # the share of a slide that is flat, at least
_SHIFTS = sorted(product((0, 1, 2), repeat=2), key=lambda shift: shift != (1, 1))


def mismatch(ours: Floats, theirs: Floats, ignored: Mask) -> float:
    """Of the edges in the worst spot: 0 if they are equal, and about 1 if unrelated. A spot may be a pixel off.

    It is exact only above `DIFFERENT`.
    """
    height, width = ours.shape
    edges = _edges(ours)
    padded = cv2.copyMakeBorder(_edges(_as_bright(theirs, ours)), 1, 1, 1, 1, cv2.BORDER_REPLICATE)
    energies = cv2.blur(edges * edges + np.square(padded[1:-1, 1:-1]), _SPOT) + _FAINT**2
    least = np.zeros_like(edges)
    least[_RIM:-_RIM, _RIM:-_RIM] = np.inf
    least[ignored] = 0
    for top, left in _SHIFTS:
        errors = cv2.blur(np.square(edges - padded[top : top + height, left : left + width]), _SPOT)
        least = np.minimum(least, errors / energies)
        if least.max() < DIFFERENT:
            break
    return float(least.max())


def fitted(grey: Floats, model: Floats) -> Floats:
    """Laid exactly over `model`, from which a crop or bars left it a few pixels off."""
    size = model.shape[1], model.shape[0]
    copy, source = (Picture(np.rint(one).astype(np.uint8), size) for one in (model, grey))
    return source.warped(refined(copy, source, np.eye(2, 3, dtype=np.float32)), size).grey


def has_other_words(copy: Picture, source: Picture, transform: Transform) -> bool:
    """Whether the source is a slide or a title, and the copy differs in a spot of its print that nothing covers."""
    pixels = min(copy.original.size, source.original.size)
    ours, theirs, inside = (shrunk(one, pixels) for one in (copy.doubled(), *source.doubled_as(transform, copy.size)))
    steps = np.abs(_edges(theirs)).max(axis=2)
    if np.mean(steps < 1) < _PLAIN:
        return False
    is_bare = cv2.blur(steps, _SPOT) < _FAINT / 2
    return mismatch(ours, theirs, is_bare | around(covered(ours, theirs) | (inside < 0.99))) > DIFFERENT


def logos(ours: Sequence[Floats], theirs: Sequence[Floats]) -> Mask:
    """Where, towards a corner, one side always shows the same and the other something else."""
    sides = np.array([ours, [_as_bright(*pair) for pair in zip(theirs, ours, strict=True)]])
    is_steady = np.min([np.median(np.abs(side - np.median(side, axis=0)), axis=0) for side in (ours, theirs)], axis=0)
    differs = np.quantile(np.abs(sides[0] - sides[1]), 0.4, axis=0) > _VISIBLE
    down, across = (np.abs(np.linspace(-1, 1, side)) > 1 / 3 for side in differs.shape)
    return around((is_steady < _STEADY) & differs & down[:, None] & across)


def moving(one: Floats, other: Floats) -> Mask:
    """Between two frames of one video."""
    return around(cv2.blur(cv2.absdiff(one, other), (3, 3)) > _VISIBLE)


def around(mask: Mask) -> Mask:
    """The spots that touch it."""
    return np.asarray(cv2.dilate(mask.astype(np.uint8), np.ones(np.add(_SPOT[::-1], 8), np.uint8)), bool)


def shrunk(grey: Floats, pixels: int) -> Floats:
    """To no more detail than the smaller side has."""
    scale = min(1, (pixels / grey.size) ** 0.5)
    return resized(grey, (max(1, round(grey.shape[1] * scale)), max(1, round(grey.shape[0] * scale))))


def _as_bright(grey: Floats, model: Floats) -> Floats:
    return np.asarray(grey * np.clip((model.mean() + 1) / (grey.mean() + 1), 0.5, 2), np.float32)


def _edges(grey: Floats) -> Floats:
    return np.dstack([gradient(grey, 1, 0), gradient(grey, 0, 1)])
