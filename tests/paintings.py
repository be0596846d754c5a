"""Simple pictures whose colours and edges are known."""

import numpy as np

SKY, SAND, RED = (110, 165, 220), (210, 190, 140), (190, 40, 40)


def bands(*colors):
    """Equal horizontal bands, from the top."""
    return np.array(colors, np.uint8).repeat(180 // len(colors), axis=0)[:, None].repeat(320, axis=1)


def divided(start, end):
    """Dark on one side of the line through two points, and light on the other."""
    y, x = (np.indices((180, 320)) + 0.5) / [[[180]], [[320]]]
    side = (x - start[0]) * (end[1] - start[1]) > (y - start[1]) * (end[0] - start[0])
    return np.where(side[..., None], *np.array([[40] * 3, [200] * 3], np.uint8))
