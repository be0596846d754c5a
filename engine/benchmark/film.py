"""A film to measure with. It is drawn, since no footage ships, and costs a decoder about what real footage does."""

from __future__ import annotations

import colorsys
from collections.abc import Iterator
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

SIZE = 1920, 1080
RATE = 25
# Each shot's caption, which gives the model something to name, and its frames. The cuts fall between the seconds.
SHOTS = {"lemon": 83, "volcano": 141, "violin": 58, "zebra": 112, "canoe": 37, "castle": 129, "pizza": 96, "tank": 94}
_BITS_A_PIXEL = 0.08  # 4 Mb/s at 1080p
_GRAIN = 4  # levels


def seconds() -> float:
    return sum(SHOTS.values()) / RATE


def write_film(path: Path) -> None:
    """H.264 in the High profile, with B-frames."""
    random = np.random.default_rng(0)
    with av.open(f"file:{path}", "w") as film:
        stream = film.add_stream("libx264", RATE, {"preset": "superfast"})
        codec = stream.codec_context
        codec.width, codec.height = SIZE
        codec.pix_fmt, codec.color_range, codec.colorspace = "yuv420p", ColorRange.MPEG, Colorspace.ITU709
        codec.bit_rate, codec.thread_type = round(_BITS_A_PIXEL * SIZE[0] * SIZE[1] * RATE), "AUTO"
        shots = (_pan(_scene(caption, random), frames, random) for caption, frames in SHOTS.items())
        for number, frame in enumerate(chain.from_iterable(shots)):
            frame.pts, frame.time_base = number, Fraction(1, RATE)
            film.mux(stream.encode(frame))
        film.mux(stream.encode())


def write_repeated(film: Path, times: int, path: Path) -> None:
    """Copies the film's packets, since encoding hours would take longer than indexing them."""
    with av.open(f"file:{path}", "w") as repeated:
        for number in range(times):
            with av.open(f"file:{film}") as source:
                (pictures,) = source.streams.video
                copy = repeated.streams.video[0] if number else repeated.add_stream_from_template(pictures)
                shift = number * round(seconds() / float(pictures.time_base or 1))
                for packet in source.demux(pictures):
                    if packet.pts is not None and packet.dts is not None:
                        packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, copy
                        repeated.mux(packet)


def _scene(caption: str, random: np.random.Generator) -> Image.Image:
    """Clouds, shapes and the caption, a quarter wider than the frame."""
    width, height = SIZE[0] * 5 // 4, SIZE[1]

    def color() -> tuple[int, ...]:
        return tuple(round(255 * part) for part in colorsys.hsv_to_rgb(*random.uniform((0, 0.6, 0.4), 1)))

    clouds = Image.fromarray(random.integers(256, size=(9, 20), dtype=np.uint8))
    grounds = [Image.new("RGB", (width, height), color()) for _ in range(2)]
    scene = Image.composite(grounds[0], grounds[1], clouds.resize((width, height), Image.Resampling.BICUBIC))
    draw = ImageDraw.Draw(scene)
    for _ in range(12):
        circle = random.uniform(0, width), random.uniform(0, height), random.uniform(0.05, 0.25) * height
        draw.regular_polygon(circle, int(random.integers(3, 9)), random.uniform(0, 360), color())
    place, font = (width / 2, random.uniform(0.2, 0.8) * height), ImageFont.load_default(height / 4)
    draw.text(place, caption, "white", font, "mm", stroke_width=height // 90, stroke_fill="black")
    return scene


def _pan(scene: Image.Image, frames: int, random: np.random.Generator) -> Iterator[av.VideoFrame]:
    """Moves across the scene. Grain keeps the encoder from predicting the frames for nothing."""
    width, height = SIZE
    converted = av.VideoFrame.from_ndarray(np.asarray(scene), "rgb24").reformat(
        format="yuv444p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG
    )
    planes: NDArray[np.uint8] = np.asarray(converted.to_ndarray(), np.uint8)
    grain = random.integers(_GRAIN + 1, size=(2 * height, width), dtype=np.uint8)
    for left in np.linspace(0, scene.width - width, frames).astype(int):
        shown, top = planes[:, :, left : left + width], random.integers(height)
        luma, chroma = shown[0] + grain[top : top + height], shown[1:, ::2, ::2]
        yield av.VideoFrame.from_ndarray(np.vstack([luma, chroma.reshape(-1, width)]), "yuv420p")
