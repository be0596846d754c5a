"""Excerpts of real footage with simulated alterations, as when a clip is reposted."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import av
import cv2
import numpy as np

SECONDS = 6
RATE = 12


@dataclass(frozen=True)
class Excerpt:
    source: Path
    start: float
    seed: tuple[int, int]

    def write(self, path: Path) -> Path:
        """Crop by 5-20% each way, shrink to 50-90%, shift brightness by 10-25%, add a logo, and re-encode."""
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
            return with_logo(cv2.convertScaleAbs(picture, alpha=gain), *logo)

        return encode(path, map(alter, pictures(self.source, self.start, SECONDS, RATE)), RATE, crf=30)


def choose(durations: dict[Path, float], count: int, seed: int) -> list[Excerpt]:
    """One excerpt from each of `count` videos, starting at any moment."""
    random = np.random.default_rng(seed)
    sources = sorted(path for path, duration in durations.items() if duration >= SECONDS + 1)
    chosen = [sources[index] for index in np.resize(random.permutation(len(sources)), count)]
    return [
        Excerpt(source, random.uniform(0, durations[source] - SECONDS - 0.5), (seed, number))
        for number, source in enumerate(chosen)
    ]


def pictures(path: Path, start: float, seconds: float, rate: float) -> Iterator[np.ndarray]:
    """The picture on show at each tick, with square pixels. It decodes without the code under test."""
    ticks = list(start + np.arange(round(seconds * rate))[::-1] / rate)
    with av.open(str(path)) as container:
        stream, shown = container.streams.video[0], None
        origin = (container.start_time or 0) / av.time_base
        width = round(stream.width * (stream.sample_aspect_ratio or 1))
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
