"""Pictures with text on them."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

SIZE = 640, 360


def slide(*lines, background=None, size=SIZE, height=22, ink=(20, 20, 60)):
    """Each line is (x, y, text), and may end with its own height, in pixels."""
    picture = Image.new("RGB", size, (245, 245, 240)) if background is None else Image.fromarray(background)
    draw = ImageDraw.Draw(picture)
    for x, y, text, *own in lines:
        draw.text((x, y), text, ink, ImageFont.load_default(*own or [height]))
    return np.array(picture)


def shown(*slides, rate=10):
    """The frames of (seconds, picture) pairs."""
    return [picture for seconds, picture in slides for _ in range(round(seconds * rate))]
