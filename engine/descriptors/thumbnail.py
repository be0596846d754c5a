"""Key-frames as JPEG, which encodes ten times as fast as WebP and which every viewer opens."""

from __future__ import annotations

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

MAX_SIDE = 320
MAX_PIXELS = 320 * 180
MAX_BYTES = 10_000  # busy pictures lose quality until they fit

# JPEG's standard tables spend too much on coarse detail for a picture that is shown enlarged, and too little on fine.
# These give about the error of its quality 80 in a tenth fewer bytes.
_FREQUENCIES = np.add.outer(np.arange(8), np.arange(8)).ravel()
_STEPS = np.array([6 + 1.75 * _FREQUENCIES, 7 + 3 * _FREQUENCIES])  # of luma and of chroma
_TABLES = [np.rint(_STEPS * coarseness).clip(max=255).astype(int).tolist() for coarseness in (1, 1.4, 2, 3, 5)]


def describe(picture: NDArray[np.uint8]) -> bytes:
    import cv2

    height, width = picture.shape[:2]
    shrink = min(1, MAX_SIDE / max(height, width), (MAX_PIXELS / (height * width)) ** 0.5)
    size = max(1, round(width * shrink)), max(1, round(height * shrink))
    small = np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), np.uint8)
    for tables in _TABLES:
        data = _jpeg(small, qtables=tables, optimize=True, subsampling="4:2:0")
        if len(data) <= MAX_BYTES:
            break
    return data


def encode(picture: NDArray[np.uint8], quality: int, full_chroma: bool = False) -> bytes:
    return _jpeg(picture, quality=quality, subsampling="4:4:4" if full_chroma else "4:2:0")


def _jpeg(picture: NDArray[np.uint8], **options: Any) -> bytes:
    file = io.BytesIO()
    Image.fromarray(picture).save(file, "JPEG", **options)
    return file.getvalue()


def decode(data: bytes) -> NDArray[np.uint8]:
    return np.asarray(Image.open(io.BytesIO(data), formats=["JPEG"]))


def look_alike(one: NDArray[np.uint8], other: NDArray[np.uint8]) -> bool:
    """Whether two pictures differ by no more than scaling and compression explain."""
    differences = np.abs(miniature(one).astype(int) - miniature(other))
    return bool(differences.mean() < 5 and differences.max() < 40)


def miniature(picture: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """All that `look_alike` sees of a picture."""
    return np.asarray(Image.fromarray(picture).resize((32, 18), Image.Resampling.BOX))
