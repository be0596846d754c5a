"""Find the black bars that frame a picture: letterbox, pillarbox or both.

Darkness alone makes no bar. Bars come in pairs, are black in every picture, and end at a straight edge,
which a night sky, fireworks or credits lack.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.media.pictures.framing import Crop, Pixels

BRIGHTEST_BLACK = 20  # of 255; bars from tape are not quite black
NOISE = 10  # of 255, above the bars' own level
SPECKS = 0.01  # the share of a bar's line that may be lit
STRAIGHT = 0.7  # the share of an edge that must be lit
EDGE_LINES = 4  # scaling and compression blur an edge over as many
THINNEST_BAR = 0.01  # of the frame
LEAST_PICTURE = 0.24  # of the frame's area; upright phone video in a wide frame keeps 0.32


def find_bars(pictures: Iterable[Pixels]) -> Crop:
    """The bars that all of `pictures` share. It stops taking pictures once there can be none."""
    masks: list[NDArray[np.bool_]] = []
    for picture in pictures:
        masks.append(_lit(picture))
        if masks[-1].shape != masks[0].shape:
            return Crop()
        if len(masks) == 1:
            union = masks[0].copy()
        union |= masks[-1]
        if union.any() and not (min(_dark_margins(union)) or min(_dark_margins(union.T))):
            return Crop()
    if not masks or not union.any():
        return Crop()
    lit = np.stack(masks)  # (picture, row, column)
    (top, bottom), (left, right) = _dark_margins(union), _dark_margins(union.T)
    height, width = union.shape
    rows = _bar_pair(lit[:, :, left : width - right], top, bottom)
    columns = _bar_pair(lit[:, top : height - bottom].swapaxes(1, 2), left, right)
    crop = Crop(*rows, *columns)
    kept_width, kept_height = crop.remainder(1, 1)
    return crop if kept_width * kept_height >= LEAST_PICTURE else Crop()


def _lit(picture: Pixels) -> NDArray[np.bool_]:
    level = np.maximum(np.maximum(picture[..., 0], picture[..., 1]), picture[..., 2])
    black = min(BRIGHTEST_BLACK, *(float(np.median(line)) for line in (level[0], level[:, 0])))
    lit: NDArray[np.bool_] = level > black + NOISE
    return lit


def _dark_margins(lit: NDArray[np.bool_]) -> tuple[int, int]:
    """How many dark rows lie above and below the picture."""
    has_picture = lit.mean(axis=1) > SPECKS
    return int(has_picture.argmax()), int(has_picture[::-1].argmax())


def _bar_pair(lit: NDArray[np.bool_], first: int, last: int) -> tuple[float, float]:
    """The shares of the rows that are bars, given the dark margins at either end."""
    rows = lit.shape[1]
    thinner = min(first, last)
    if thinner < THINNEST_BAR * rows:
        return 0.0, 0.0
    cover = lit.mean(axis=2).max(axis=0)  # of each row, in the picture that lights it best
    if np.median(cover[first : rows - last]) < STRAIGHT / 2:
        return 0.0, 0.0
    edges = _edge(cover, first), _edge(cover[::-1], last)
    if edges[0] and edges[1]:
        return edges[0] / rows, edges[1] / rows
    # Bars are alike, so where the picture is dark along one of them, the other tells its width.
    edge = edges[0] or edges[1]
    return (edge / rows, edge / rows) if edge <= thinner + EDGE_LINES else (0.0, 0.0)


def _edge(cover: NDArray[np.float64], margin: int) -> int:
    """The first row clear of a straight edge at `margin`, or 0 if there is no such edge."""
    straight = cover[margin : margin + EDGE_LINES] >= STRAIGHT
    return margin + int(straight.argmax()) + 1 if straight.any() else 0
