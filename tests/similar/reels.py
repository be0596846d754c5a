"""Short films whose every second differs: a camera wanders over a photo."""

import cv2
import numpy as np
from PIL import Image, ImageDraw

from tests.films import photo, write_film

RATE = 10
SIZE = 256, 144


def wander(name, start, end, speed=1):
    """The frames of those seconds of a 16-second take."""
    scene = photo(name, (640, 640))
    for time in np.arange(round(start * RATE), round(end * RATE), speed) / RATE:
        left, top = round(190 + 190 * np.sin(time / 2)), round(time * 31)
        yield scene[top : top + SIZE[1], left : left + SIZE[0]].copy()


def walker(seconds, seed):
    """A small figure strolls before a fixed camera, never twice in the same way."""
    figure, knots = photo("astronaut", (20, 32)), np.random.default_rng(seed).uniform(20, 216, seconds // 2 + 2)
    for time in np.arange(seconds * RATE) / RATE:
        picture, left = photo("coffee", SIZE), round(np.interp(time / 2, range(len(knots)), knots))
        picture[60:92, left : left + 20] = figure
        yield picture


def black(seconds):
    return [np.zeros((SIZE[1], SIZE[0], 3), np.uint8)] * round(seconds * RATE)


def altered(picture):
    """Cropped, shrunk, dimmed and given a logo."""
    picture = cv2.convertScaleAbs(cv2.resize(picture[8:-8, 20:-10], (192, 108)), alpha=0.8)
    picture[6:20, 150:186] = 210, 30, 40
    return picture


def over_fill(picture, size):
    """As large as it fits in that size, over a blurred copy of itself."""
    fill = cv2.blur(cv2.resize(picture, size), (21, 21))
    scale = min(size[0] / picture.shape[1], size[1] / picture.shape[0])
    inset = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    top, left = (size[1] - inset.shape[0]) // 2, (size[0] - inset.shape[1]) // 2
    fill[top : top + inset.shape[0], left : left + inset.shape[1]] = inset
    return fill


def card(lines, seconds, slide=False):
    """White words on black, or black ones on a slide with a heading and an emblem."""
    picture = Image.new("RGB", SIZE, "white" if slide else "black")
    draw = ImageDraw.Draw(picture)
    if slide:
        draw.rectangle((0, 0, SIZE[0], 34), "navy")
        draw.text((20, 10), "Earth science", "white", font_size=16)
        draw.ellipse((205, 100, 235, 130), "teal")
    draw.text((30, 55), "\n".join(lines), "black" if slide else "white", font_size=14)
    return [np.asarray(picture)] * round(seconds * RATE)


def credits(names, seconds):
    """They scroll by two pixels a frame."""
    roll = Image.new("RGB", (SIZE[0], SIZE[1] + 2 * RATE * seconds))
    ImageDraw.Draw(roll).text((90, 10), "\n".join(names), "white", font_size=15, spacing=16)
    return [np.asarray(roll)[top : top + SIZE[1]] for top in range(0, 2 * RATE * seconds, 2)]


def reel(path, *parts):
    return write_film(path, (picture for part in parts for picture in part), RATE)
