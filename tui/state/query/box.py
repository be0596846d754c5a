"""The box that picks a part of a frame, as the keys move and size it. It stays in the picture, and is never empty."""

from shotfind.engine import Box, Point

STEP = 0.05  # of the picture's side
FIRST_BOX: Box = (0.3, 0.3, 0.7, 0.7)


def centered(box: Box, center: Point) -> Box:
    return _placed(center, box[2] - box[0], box[3] - box[1])


def moved(box: Box, right: int, down: int) -> Box:
    return centered(box, ((box[0] + box[2]) / 2 + right * STEP, (box[1] + box[3]) / 2 + down * STEP))


def grown(box: Box, wider: int, taller: int) -> Box:
    """About its centre."""
    center = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
    return _placed(center, box[2] - box[0] + wider * STEP, box[3] - box[1] + taller * STEP)


def _placed(center: Point, width: float, height: float) -> Box:
    (left, right), (top, bottom) = _span(center[0], width), _span(center[1], height)
    return left, top, right, bottom


def _span(center: float, length: float) -> tuple[float, float]:
    length = min(max(length, 2 * STEP), 1)
    start = min(max(center - length / 2, 0), 1 - length)
    return round(start, 3), round(start + length, 3)
