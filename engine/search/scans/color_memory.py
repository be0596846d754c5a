"""How people misremember colours. The figures are fitted to simulated sketches, not measured on people."""

from __future__ import annotations

import colorsys
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.descriptors import lab
from shotfind.engine.search.query.query import Color

POSITION_ERROR = 0.09  # of the picture's side
COLOR_ERROR = np.array([11.5, 6.8, 6.8])  # L, a, b
CHROMA_ERROR = np.array([0, 0.2, 0.2])  # for each unit of chroma: a palette has fewer vivid colours than muted ones
STRAY = 0.001  # the likelihood ratio of a centroid that no region explains
CHANCE = 1 / (80 * 50 * 50)  # the density of a typical colour in Lab, anywhere in the picture

# Someone who remembers only a colour's name draws a deep blue sky with the palette's pale one.
VIVID_ODDS = 0.4
VIVID_SATURATION, VIVID_VALUE = 2.4, 0.9  # factors, in HSV
VIVID_ERROR = np.array([0.1, 0.2, 0.2])  # for each unit of chroma

# Of a colour error's variance: the part that all centroids share, and that repeats of one colour share too.
CAST = np.array([0.35, 0.2, 0.2])
REPEAT = 0.4


class Reading(NamedTuple):
    """What a drawn colour may stand for: a Gaussian in Lab."""

    color: NDArray[np.float64]
    error: NDArray[np.float64]
    odds: float


def readings(color: Color) -> tuple[Reading, Reading]:
    """The colour as drawn, and a more vivid one of its hue."""
    hue, saturation, value = colorsys.rgb_to_hsv(*color)
    deepened = colorsys.hsv_to_rgb(hue, min(saturation * VIVID_SATURATION, 0.95), value * VIVID_VALUE)
    drawn, vivid = lab.from_rgb(np.rint([color, deepened]))
    return (
        Reading(drawn, np.hypot(COLOR_ERROR, CHROMA_ERROR * np.hypot(*drawn[1:])), 1.0),
        Reading(vivid, np.hypot(COLOR_ERROR, VIVID_ERROR * np.hypot(*vivid[1:])), VIVID_ODDS),
    )


def correlations(colors: Sequence[Color]) -> NDArray[np.float64]:
    """(3, colours, colours): how a sketch's errors in L, a and b go together."""
    repeats = np.array([[one == other for one in colors] for other in colors])
    cast = CAST[:, None, None]
    return np.asarray(cast + REPEAT * repeats + (1 - cast - REPEAT) * np.eye(len(colors)))
