"""Texture: a bag of 1,000 words over SIFT descriptors on a dense grid (LxTube §III.A)."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

SHAPE = (1000,)
VOCABULARY = Path(__file__).with_name("sift_vocabulary.npz")  # built by scripts/sift_vocabulary.py
AREA = 160 * 120  # pixels; every picture is scaled to this, which gives about 1,000 patches
ORIENTATIONS = 8
FLAT = 1.0  # grey levels a pixel; a patch with a weaker mean gradient is noise
_PIECE = 128  # patches whose distances to all the words stay in the processor's cache


def describe(picture: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The square root of each word's share, out of 255. A flat picture gives zeros."""
    projection, words = _vocabulary()
    patches = dense_sift(picture)
    points = np.column_stack([patches @ projection, np.ones(len(patches), np.float32)])
    nearest = [(piece @ words).argmax(axis=1) for piece in np.split(points, range(_PIECE, len(points), _PIECE))]
    counts = np.bincount(np.concatenate(nearest), minlength=SHAPE[0])
    roots: NDArray[np.float64] = np.sqrt(counts / max(len(points), 1))
    return np.rint(255 * roots).astype(np.uint8)


def dense_sift(picture: NDArray[np.uint8]) -> NDArray[np.float32]:
    """(patches, 128): upright RootSIFT of a 16-pixel patch at every fourth pixel, without the flat ones."""
    cells = _orientation_cells(_small_grey(picture))
    patches = sliding_window_view(cells, (4, 4, ORIENTATIONS)).reshape(-1, 16 * ORIENTATIONS)
    totals = patches.sum(axis=1)
    textured = totals > 16 * FLAT
    roots: NDArray[np.float32] = np.sqrt(patches[textured] / totals[textured, None])
    return roots


def _small_grey(picture: NDArray[np.uint8]) -> cv2.typing.MatLike:
    height, width = picture.shape[:2]
    scale = (AREA / (height * width)) ** 0.5
    size = max(16, round(width * scale)), max(16, round(height * scale))
    return cv2.resize(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), size, interpolation=cv2.INTER_AREA)


def _orientation_cells(grey: cv2.typing.MatLike) -> NDArray[np.float32]:
    """(height / 4, width / 4, 8): gradient strength by direction, pooled once for all the patches."""
    dx = cv2.Sobel(grey, cv2.CV_32F, 1, 0, scale=1 / 8)
    dy = cv2.Sobel(grey, cv2.CV_32F, 0, 1, scale=1 / 8)
    strength, angle = (plane.ravel() for plane in cv2.cartToPolar(dx, dy))
    position = angle * np.float32(ORIENTATIONS / (2 * np.pi))
    lower = position.astype(np.int32)
    upper_share = strength * (position - np.floor(position))
    planes = np.zeros(grey.size * ORIENTATIONS, np.float32)
    pixels = np.arange(0, len(planes), ORIENTATIONS)
    wrap = ORIENTATIONS - 1  # a mask, since numpy's modulo is slow
    planes[pixels + (lower & wrap)] = strength - upper_share
    planes[pixels + ((lower + 1) & wrap)] = upper_share
    return np.asarray(cv2.pyrDown(cv2.pyrDown(planes.reshape(*grey.shape, ORIENTATIONS))), np.float32)


@cache
def _vocabulary() -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The (128, 32) principal axes, and the (33, 1000) words along them.

    The last row is minus half of each word's square, so the nearest word has the largest product with a point and a 1.
    """
    with np.load(VOCABULARY) as arrays:
        projection, words = arrays["projection"].astype(np.float32), arrays["words"].astype(np.float32)
    return projection, np.ascontiguousarray(np.vstack([words.T, -(words**2).sum(axis=1) / 2]))
