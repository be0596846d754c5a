"""Nine overlapping zones of a picture, numbered in reading order."""

from __future__ import annotations

from shotfind.engine.line import Box

CENTRES = 0.2, 0.5, 0.8  # along each side
REACH = 0.2  # of a zone, either way from its centre
ZONES: tuple[Box, ...] = tuple(
    (round(x - REACH, 2), round(y - REACH, 2), round(x + REACH, 2), round(y + REACH, 2))
    for y in CENTRES
    for x in CENTRES
)


def zone_box(x: float, y: float) -> Box:
    """The zone whose centre is nearest."""
    return min(ZONES, key=lambda box: (box[0] + REACH - x) ** 2 + (box[1] + REACH - y) ** 2)
