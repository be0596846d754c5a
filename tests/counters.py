"""Films whose every frame shows its own number, so that a test can tell which frame it was given."""

import numpy as np

from shotfind.engine.media.video.key_frames import KeyFrames
from shotfind.engine.media.video.probe import probe
from shotfind.engine.media.video.sampling import Sampling
from tests.films import write_film

BITS = 9
# Every gap between reference frames is filled with B-frames, however much the picture changes.
B_FRAMES = {"x264-params": "bframes=3:b-adapt=0:scenecut=0:keyint=35"}


def numbered(number, size=(144, 64)):
    """Light and dark stripes, one for each bit."""
    width, height = size
    bits = number >> (np.arange(width) * BITS // width) & 1
    return np.tile((60 + 140 * bits).astype(np.uint8)[None, :, None], (height, 1, 3))


def number_in(picture):
    row = picture[len(picture) // 2]
    return sum(int(row[len(row) * (2 * bit + 1) // (2 * BITS)].mean() > 130) << bit for bit in range(BITS))


def counter(path, count, rate=25, size=(144, 64), first=0, **encoding):
    if encoding.get("codec", "libx264") == "libx264":
        encoding.setdefault("options", B_FRAMES)
    return write_film(path, (numbered(first + n, size) for n in range(count)), rate, **encoding)


def key_frames(path, **sampling):
    return list(KeyFrames(probe(path), Sampling(**sampling)))


def timeline(frames):
    """The time, to a hundredth of a second, and the number of each key-frame."""
    return [(round(frame.time, 2), number_in(frame.picture)) for frame in frames]


def every_second(seconds, rate=25):
    """The timeline of a counter that was read right."""
    return [(second, second * rate) for second in range(seconds)]
