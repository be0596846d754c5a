"""Short films whose every second differs: a camera wanders over a photo."""

import cv2
import numpy as np

from tests.films import photo, write_film

RATE = 10
SIZE = 256, 144


def wander(name, start, end):
    """The frames of those seconds of a 16-second take."""
    scene = photo(name, (640, 640))
    for time in np.arange(round(start * RATE), round(end * RATE)) / RATE:
        left, top = round(190 + 190 * np.sin(time / 2)), round(time * 31)
        yield scene[top : top + SIZE[1], left : left + SIZE[0]].copy()


def black(seconds):
    return [np.zeros((SIZE[1], SIZE[0], 3), np.uint8)] * round(seconds * RATE)


def altered(picture):
    """Cropped, shrunk, dimmed and given a logo."""
    picture = cv2.convertScaleAbs(cv2.resize(picture[8:-8, 20:-10], (192, 108)), alpha=0.8)
    picture[6:20, 150:186] = 210, 30, 40
    return picture


def reel(path, *parts):
    return write_film(path, (picture for part in parts for picture in part), RATE)
