"""A simulated person, who sketches a picture from memory. It uses none of shotfind's descriptors.

They remember the picture as a few areas and lines. An area comes to mind if it is large, vivid, or unlike the rest. The
sizes of the errors are assumptions, not measured on people; `sloppiness` scales them all.
"""

import cv2
import numpy as np
from skimage.color import rgb2lab
from skimage.segmentation import felzenszwalb

from shotfind.engine import Centroid, Color, Edge, Pixels
from shotfind.tui.state.query.palette import PALETTE, SHADES
from shotfind.tui.state.query.sketch import Sketch

SIZE = np.array([96, 54])  # pixels of the picture that stay in memory
POSITION_ERROR = 0.08  # of the picture's side
LIGHT_ERROR = np.array([6.0, 3.0, 3.0])  # L, a, b: the whole picture is remembered in another light
LIGHTNESS_ERROR = 7.0
HUE_ERROR = np.radians(15)
TINT_ERROR = 3.0  # a and b; a grey has no hue to get wrong
EXAGGERATION, CHROMA_ERROR = 0.15, 0.25  # logarithms of a factor: colours are recalled more vivid than they were


def with_shades(colors: list[Color]) -> list[Color]:
    return [*colors, *(shade(color) for color in colors for shade in SHADES.values())]


SWATCHES = [swatch.color for swatch in PALETTE]
SHADED = with_shades(SWATCHES)  # all that a letter and at most one more key paint


def palette_sketch(picture: Pixels, random: np.random.Generator, count: int = 4) -> tuple[Centroid, ...]:
    """`count` colours as they are sketched by keyboard."""
    return tuple(map(by_keyboard, colors(picture, random, count)))


def by_keyboard(centroid: Centroid, choices: list[Color] = SHADED) -> Centroid:
    """The pen goes to the nearest cell, and paints the nearest of the choices."""
    return Centroid(*Sketch(pen=(centroid.x, centroid.y)).step(0, 0).pen, nearest(centroid.color, choices))


def without_foresight(centroid: Centroid) -> Centroid:
    """They paint the nearest swatch, and only then think of shading it."""
    return by_keyboard(centroid, with_shades([nearest(centroid.color, SWATCHES)]))


def nearest(color: Color, choices: list[Color]) -> Color:
    wanted, *offered = rgb2lab(np.array([color, *choices], np.uint8))
    return choices[np.linalg.norm(offered - wanted, axis=1).argmin()]


def colors(
    picture: Pixels, random: np.random.Generator, count: int = 4, sloppiness: float = 1.0
) -> tuple[Centroid, ...]:
    """`count` colours as they are remembered, before any palette limits them."""
    pixels = rgb2lab(cv2.resize(picture, SIZE, interpolation=cv2.INTER_AREA))
    areas = felzenszwalb(pixels / 100, scale=60, min_size=80)
    masks = [areas == area for area in np.unique(areas)]
    medians = np.array([np.median(pixels[mask], axis=0) for mask in masks])
    contrast, chroma = np.linalg.norm(medians - pixels.mean(axis=(0, 1)), axis=1), np.hypot(*medians.T[1:])
    weights = np.bincount(areas.ravel()) * (1 + contrast + chroma)
    light = random.normal(0, LIGHT_ERROR * sloppiness)
    centroids = []
    for area in random.choice(len(masks), count, replace=len(masks) < count, p=weights / weights.sum()):
        x, y = np.clip(_point_in(masks[area], random) + random.normal(0, POSITION_ERROR * sloppiness, 2), 0, 1).tolist()
        centroids.append(Centroid(x, y, _misremembered(medians[area] + light, random, sloppiness)))
    return tuple(centroids)


def lines(picture: Pixels, random: np.random.Generator, count: int = 3, sloppiness: float = 1.0) -> tuple[Edge, ...]:
    """The longest straight borders, of those that span a fifth of the picture's width. Each end is misplaced."""
    grey = cv2.cvtColor(cv2.resize(picture, SIZE, interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2GRAY)
    found = cv2.createLineSegmentDetector().detect(grey)[0]
    ends = np.empty((0, 2, 2)) if found is None else found.reshape(-1, 2, 2)
    lengths = np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1)
    longest = [line for line in np.argsort(-lengths)[:count] if lengths[line] > SIZE[0] / 5]
    drawn = ends[longest] / SIZE + random.normal(0, POSITION_ERROR * sloppiness / 2, (len(longest), 2, 2))
    return tuple(tuple(map(tuple, line)) for line in np.clip(drawn, 0, 1).tolist())


def _point_in(mask: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Likelier the further it is from the area's border."""
    depth = cv2.distanceTransform(np.pad(mask, 1).astype(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1].astype(float)
    row, column = divmod(random.choice(depth.size, p=depth.ravel() / depth.sum()), SIZE[0])
    return (np.array([column, row]) + 0.5) / SIZE


def _misremembered(color: np.ndarray, random: np.random.Generator, sloppiness: float) -> Color:
    errors = random.normal(0, np.array([LIGHTNESS_ERROR, CHROMA_ERROR, HUE_ERROR, TINT_ERROR, TINT_ERROR]) * sloppiness)
    tint = complex(*color[1:]) * np.exp(EXAGGERATION + errors[1] + 1j * errors[2]) + complex(*errors[3:])
    lab = np.array([[[np.clip(color[0] + errors[0], 0, 100), tint.real, tint.imag]]], np.float32)
    return tuple(round(255 * value) for value in cv2.cvtColor(lab, cv2.COLOR_Lab2RGB).ravel().tolist())
