"""Films made from the openly licensed photos that scikit-image ships, for the tests and the samples."""

from fractions import Fraction
from functools import cache
from itertools import chain, count
from pathlib import Path

import av
import numpy as np
import skimage
from PIL import Image, ImageOps


@cache
def original(name):
    """A shipped photo, by the stem of its file."""
    return Image.open(next(Path(skimage.data_dir).glob(f"{name}.*"))).convert("RGB")


def photo(name, size=(320, 180)):
    """The middle of a photo as RGB pixels of the given (width, height)."""
    return np.array(ImageOps.fit(original(name), size))


def write_film(
    path,
    pictures,
    rate=10,
    codec="libx264",
    *,
    times=None,
    pix_fmt="yuv420p",
    options=None,
    prepare=None,
    **muxer,
):
    """Encode RGB arrays or av frames, evenly at `rate` or at `times` in seconds, and return the path.

    `options` go to the encoder, `prepare(stream)` runs before it opens, and `muxer` goes to `av.open`.
    """
    frames = (p if isinstance(p, av.VideoFrame) else av.VideoFrame.from_ndarray(p) for p in pictures)
    first = next(frames)
    ticks = count() if times is None else (round(time * rate) for time in times)
    quick = {"preset": "veryfast"} if codec == "libx264" else {}
    with av.open(f"file:{path}", "w", **muxer) as container:
        stream = container.add_stream(codec, rate, quick | (options or {}))
        encoder = stream.codec_context
        encoder.width, encoder.height, encoder.pix_fmt = first.width, first.height, pix_fmt
        if prepare:
            prepare(stream)
        for frame, tick in zip(chain([first], frames), ticks, strict=False):
            frame.pts, frame.time_base = tick, 1 / Fraction(rate)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def slideshow(path, names, seconds=3, size=(320, 180), rate=10, **encoding):
    """A film that shows each named photo for `seconds`."""
    stills = [photo(name, size) for name in names]
    return write_film(path, (s for s in stills for _ in range(round(seconds * rate))), rate, **encoding)


def add_silence(container, seconds):
    """Give a file a sound track. That writes its header, so its other streams must be set up already."""
    stream = container.add_stream("pcm_s16le", 8000, layout="mono")
    for second in range(seconds):
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.int16), layout="mono")
        frame.sample_rate, frame.pts = 8000, second * 8000
        container.mux(stream.encode(frame))
