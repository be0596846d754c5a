"""Ranking by sketched colours. Signatures come in blocks, as (blocks, regions, fields, key-frames)."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.search import color_distance, color_likelihood
from shotfind.engine.search.query import Centroid, ColorModel

THESIS_SPAN = 100.0  # nats between a sketch's best and worst possible rank (thesis eq. 5.7)


def centroid_scores(
    signatures: NDArray[np.uint8], centroid: Centroid, model: ColorModel, out: NDArray[np.float32]
) -> None:
    """One centroid's evidence in nats for each key-frame; under the thesis's models, minus its distance."""
    if model == "likelihood":
        color_likelihood.scan(signatures, centroid, out)
    else:
        color_distance.scan(signatures, centroid, model, out)


def refined_scores(
    signatures: NDArray[np.uint8], rows: NDArray[np.integer], centroids: Sequence[Centroid]
) -> NDArray[np.float32]:
    """The sum of the centroids' likelihood scores for a few rows, allowing for errors that they share."""
    return color_likelihood.joint(signatures, rows, centroids)
