"""Scenes (thesis §6.7.1): a shot, or a part of a long take that changes.

Where only the codec's key-frames were decoded, shots are unknown, and cuts are guessed from `changes`: the percentage
of each key-frame that differs from the one before. Those guesses need one key-frame of context in front.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

LONG_TAKE = 20.0  # seconds; a shorter shot is one scene, whatever happens in it
_SHORTEST_PART = 5.0  # seconds
_STAYS = 3  # key-frames that a change must last


def parts_of_take(times: NDArray[np.float64], embeddings: NDArray[np.float32], distance: float) -> list[int]:
    """The key-frames at which a long take's content has moved `distance` from how the current part began."""
    starts, first = [], 0
    while (settled := int(times.searchsorted(times[first] + _SHORTEST_PART))) < len(times):
        opening = embeddings[first:settled].mean(axis=0)
        opening /= max(float(np.linalg.norm(opening)), 1e-9)
        moved = _first_lasting_change(embeddings, opening, settled, distance)
        if moved is None or times[-1] - times[moved] < _STAYS:
            break
        starts.append(first := moved)
    return starts


def _first_lasting_change(
    embeddings: NDArray[np.float32], opening: NDArray[np.float32], first: int, distance: float
) -> int | None:
    lasted = 0
    for frame in range(first, len(embeddings)):
        lasted = lasted + 1 if 1 - embeddings[frame] @ opening > distance else 0
        if lasted == _STAYS:
            return frame - _STAYS + 1
    return None


def cuts_by_pixels(changes: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Before the model has run: most of the picture changes, and far more than at the key-frame before."""
    before, now = changes[:-1].astype(int), changes[1:].astype(int)
    return np.asarray((now > 85) | (now > before + 40) | _breaks_stillness(changes))


def cuts_by_embedding(
    embeddings: NDArray[np.float32], changes: NDArray[np.uint8], cut_distance: float
) -> NDArray[np.bool_]:
    """The embedding moves by `cut_distance`, or by half of that where the pixels agree."""
    distances = 1 - np.einsum("ij,ij->i", embeddings[:-1], embeddings[1:])
    needed = np.where(cuts_by_pixels(changes), cut_distance / 2, cut_distance)
    return np.asarray((distances > needed) | _breaks_stillness(changes))


def _breaks_stillness(changes: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Slides and graphics mean much the same to a model, yet each is a scene."""
    return np.asarray((changes[:-1] == 0) & (changes[1:] > 15))
