"""Moving shots of photos, and the transitions that join them."""

from functools import cache

import cv2
import numpy as np

from tests.films import photo

WIDTH, HEIGHT = 192, 108
NAMES = ["astronaut", "coffee", "chelsea", "rocket", "motorcycle_left", "ihc"]
BLACK, WHITE = (np.full((HEIGHT, WIDTH, 3), level, np.uint8) for level in (0, 255))


@cache
def scenery(name):
    return cv2.copyMakeBorder(photo(name, (WIDTH * 3 // 2, HEIGHT * 3 // 2)), 0, 0, 0, 2000, cv2.BORDER_REFLECT)


def view(name, x):
    return cv2.warpAffine(scenery(name), np.array([[1, 0, -x], [0, 1, -20.0]]), (WIDTH, HEIGHT))


def shot(name, frames, speed=0.5):
    """A pan across a photo, in pixels a frame."""
    return [view(name, speed * frame) for frame in range(frames)]


def dissolve(old, new, share):
    return cv2.addWeighted(old, 1 - share, new, share, 0)


def wipe(old, new, share):
    return np.where((np.arange(WIDTH) < share * WIDTH)[:, None], new, old)


def iris(old, new, share):
    radius = np.hypot(*np.ogrid[-1 : 1 : HEIGHT * 1j, -1 : 1 : WIDTH * 1j])
    return np.where((radius < np.quantile(radius, share))[..., None], new, old)


def join(old, new, frames, mix=dissolve):
    """Two shots that overlap by so many frames, none of them clean."""
    kept = len(old) - frames
    return [*old[:kept], *(mix(old[kept + n], new[n], (n + 1) / (frames + 1)) for n in range(frames)), *new[frames:]]
