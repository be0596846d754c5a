"""A key-frame's five likeliest ImageNet labels (thesis §6.3.2)."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

KEPT = 5


def describe(probabilities: NDArray[np.float32]) -> tuple[NDArray[np.uint16], NDArray[np.float16]]:
    """From (n, 1000) probabilities to (n, 5) labels and their probabilities, likeliest first."""
    labels = np.argsort(-probabilities, axis=1, kind="stable")[:, :KEPT]
    return labels.astype(np.uint16), np.take_along_axis(probabilities, labels, axis=1).astype(np.float16)
