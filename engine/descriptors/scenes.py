"""Scene cuts (thesis §6.7.1).

`changes` are the percentages of each key-frame that differ from the one before. Cuts are judged with one
key-frame of context in front.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray


def cuts_by_pixels(changes: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Scenes before the model has run: most of the picture changes, and far more than a second earlier."""
    before, now = changes[:-1].astype(int), changes[1:].astype(int)
    return np.asarray((now > 85) | (now > before + 40) | _breaks_stillness(changes))


def cuts_by_embedding(
    embeddings: NDArray[np.float32], changes: NDArray[np.uint8], cut_distance: float
) -> NDArray[np.bool_]:
    """The embedding moves by `cut_distance`, or by half of that where the pixels agree."""
    distances = 1 - np.einsum("ij,ij->i", embeddings[:-1], embeddings[1:])
    needed = np.where(cuts_by_pixels(changes), cut_distance / 2, cut_distance)
    return np.asarray((distances > needed) | _breaks_stillness(changes))


def jump(clip: NDArray[np.uint8]) -> int:
    """After how many tenths of a second the picture suddenly changes; 0 if it does not. It times a cut."""
    steps = np.abs(np.diff(clip.astype(np.int16), axis=0)).mean(axis=(1, 2))
    return int(steps.argmax()) + 1 if steps.max() > 8 + 2 * np.sort(steps)[-3] else 0


def _breaks_stillness(changes: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Slides and graphics mean much the same to a model, yet each is a scene."""
    return np.asarray((changes[:-1] == 0) & (changes[1:] > 15))
