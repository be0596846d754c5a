"""Excerpts of real footage with simulated alterations, as when a clip is reposted."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import av
import cv2
import numpy as np

SECONDS = 6
RATE = 12
KINDS = "plain", "mirrored", "faster", "slower", "upright", "wide"
_SPEEDS = {"faster": (1.05, 1.25), "slower": (0.8, 0.95)}
_FILLS = {"upright": (360, 640), "wide": (640, 360)}


@dataclass(frozen=True)
class Excerpt:
    source: Path
    start: float
    speed: float
    kind: str
    seed: tuple[int, int]

    def write(self, path: Path) -> Path:
        """Crop by 5-20% each way, shrink to 50-90%, shift brightness by 10-25%, add a logo, and re-encode.

        The kind's own alteration comes on top. For a wide fill, a wide source is first cut to its upright middle.
        """
        random = np.random.default_rng(self.seed)
        kept = random.uniform(0.8, 0.95, 2)
        corner = random.uniform(0, 1 - kept)
        scale = random.uniform(0.5, 0.9)
        gain = 1 + random.choice([-1, 1]) * random.uniform(0.1, 0.25)
        logo = random.choice([0.03, 0.75]), random.choice([0.04, 0.82])

        def alter(picture: np.ndarray) -> np.ndarray:
            (top, left), (height, width) = (np.array([corner, kept]) * picture.shape[:2]).astype(int)
            size = 2 * round(width * scale / 2), 2 * round(height * scale / 2)
            picture = cv2.resize(picture[top : top + height, left : left + width], size)
            if self.kind == "mirrored":
                picture = cv2.flip(picture, 1)
            if self.kind == "wide":
                margin = max(0, size[0] - size[1] * 3 // 4) // 2
                picture = picture[:, margin : size[0] - margin]
            if self.kind in _FILLS:
                picture = over_blurred_fill(picture, *_FILLS[self.kind])
            return with_logo(cv2.convertScaleAbs(picture, alpha=gain), *logo)

        shown = pictures(self.source, self.start, SECONDS * self.speed, RATE / self.speed)
        return encode(path, map(alter, shown), RATE, crf=30)


def choose(durations: dict[Path, float], count: int, kind: str, seed: int) -> list[Excerpt]:
    """Excerpts that start at any moment. A video has a turn for each 30 seconds or part of them."""
    seed = seed * len(KINDS) + KINDS.index(kind)
    random = np.random.default_rng(seed)
    slowest, fastest = _SPEEDS.get(kind, (1, 1))
    long_enough = sorted(path for path, duration in durations.items() if duration >= SECONDS * fastest + 1)
    turns = [path for path in long_enough for _ in range(math.ceil(durations[path] / 30))]
    chosen = []
    for number, turn in enumerate(np.resize(random.permutation(len(turns)), count)):
        speed = random.uniform(slowest, fastest)
        start = random.uniform(0, durations[turns[turn]] - SECONDS * speed - 0.5)
        chosen.append(Excerpt(turns[turn], start, speed, kind, (seed, number)))
    return chosen


def over_blurred_fill(picture: np.ndarray, width: int, height: int) -> np.ndarray:
    fill = cv2.blur(cv2.resize(picture, (width, height)), (31, 31))
    scale = min(width / picture.shape[1], height / picture.shape[0])
    inset = cv2.resize(picture, None, fx=scale, fy=scale)
    top, left = (height - inset.shape[0]) // 2, (width - inset.shape[1]) // 2
    fill[top : top + inset.shape[0], left : left + inset.shape[1]] = inset
    return fill


def pictures(path: Path, start: float, seconds: float, rate: float) -> Iterator[np.ndarray]:
    """The picture on show at each tick, with square pixels. It decodes without the code under test."""
    ticks = list(start + np.arange(round(seconds * rate))[::-1] / rate)
    with av.open(str(path)) as container:
        stream, shown = container.streams.video[0], None
        origin = (container.start_time or 0) / av.time_base
        width = round(stream.width * (stream.sample_aspect_ratio or 1))
        if start > 30:
            container.seek(round((origin + start - 1) * av.time_base))
        for frame in (frame for packet in container.demux(stream) if packet.size for frame in packet.decode()):
            while ticks and shown is not None and ticks[-1] < frame.time - origin:
                ticks.pop()
                yield shown.to_ndarray(format="rgb24", width=width)
            if not ticks:
                return
            shown = frame
        yield from [shown.to_ndarray(format="rgb24", width=width)] * len(ticks)


def with_logo(picture: np.ndarray, x: float, y: float) -> np.ndarray:
    height, width = picture.shape[:2]
    left, top, right, bottom = (np.array([x, y, x + 0.22, y + 0.14]) * ([width, height] * 2)).astype(int)
    cv2.rectangle(picture, (left, top), (right, bottom), (210, 30, 40), cv2.FILLED)
    size = min(width / 450, height / 220)
    cv2.putText(picture, "TV 24", (left + 1, bottom - height // 30), cv2.FONT_HERSHEY_DUPLEX, size, (255,) * 3)
    return picture


def encode(path: Path, frames: Iterator[np.ndarray], rate: int, crf: int) -> Path:
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", rate, {"crf": str(crf), "preset": "veryfast"})
        for number, picture in enumerate(frames):
            if number == 0:
                stream.height, stream.width = picture.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture)))
        container.mux(stream.encode())
    return path
