"""Videos that reuse real footage in known places: reels of altered excerpts, and re-encoded copies."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import excerpts
import numpy as np

RATE = 15
SIZE = 384, 216
KINDS = "scaled", "letterboxed", "reposted"
SECONDS = 4, 10  # of an excerpt
REEL = 8  # excerpts, of which the first comes again at the end
CODECS = {".mp4": ("libx264", 12), ".webm": ("libvpx", 20), ".avi": ("mpeg4", 10)}  # and frames a second


class Place(NamedTuple):
    video: Path
    start: float
    end: float


@dataclass(frozen=True)
class Plant:
    kind: str
    source: Place
    copy: Place


def reels(durations: dict[Path, float], count: int, folder: Path, seed: int) -> list[Plant]:
    """`count` excerpts that start at any moment and do not overlap. Reels that exist are not written again."""
    random, plants = np.random.default_rng(seed), []
    sources = _sources(durations, count, random)
    for number, first in enumerate(range(0, len(sources), REEL)):
        reel, time, planted = folder / f"reel-{seed}-{number}.mp4", 0.0, []
        for turn, source in enumerate([*sources[first : first + REEL], sources[first]], first):
            end = time + round((source.end - source.start) * RATE) / RATE
            planted.append(Plant(KINDS[turn % len(KINDS)], source, Place(reel, time, end)))
            time = end
        if not reel.exists():
            excerpts.encode(reel, (picture for plant in planted for picture in _altered(plant, seed)), RATE, crf=28)
        plants += [*planted, Plant("within one video", planted[0].copy, planted[-1].copy)]
    return plants


def copies(durations: dict[Path, float], count: int, folder: Path, seed: int) -> list[Plant]:
    """Whole short videos at another size, rate and codec. Every other one is letterboxed."""
    short = sorted(path for path, duration in durations.items() if 4 <= duration <= 20)
    plants = []
    for number, source in enumerate(np.random.default_rng(seed).permutation(np.array(short))[:count]):
        suffix = list(CODECS)[number % len(CODECS)]
        path, seconds, (codec, rate) = folder / f"copy-{seed}-{number}{suffix}", durations[source], CODECS[suffix]
        plants.append(Plant("whole copy", Place(source, 0, seconds), Place(path, 0, seconds)))
        if not path.exists():
            with av.open(str(path), "w") as container:
                stream = container.add_stream(codec, rate, width=256, height=192, bit_rate=200_000)
                for picture in excerpts.pictures(source, 0, seconds, rate):
                    fitted = letterboxed(picture, (256, 192)) if number % 2 else _scaled(picture, (256, 192))
                    container.mux(stream.encode(av.VideoFrame.from_ndarray(fitted)))
                container.mux(stream.encode())
    return plants


def letterboxed(picture: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    scale = min(np.divide(size, picture.shape[1::-1]))
    inset = _scaled(picture, tuple(round(side * scale) for side in picture.shape[1::-1]))
    framed = np.zeros((size[1], size[0], 3), np.uint8)
    top, left = (np.subtract(framed.shape, inset.shape) // 2)[:2]
    framed[top : top + inset.shape[0], left : left + inset.shape[1]] = inset
    return framed


def _scaled(picture: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)


def _sources(durations: dict[Path, float], count: int, random: np.random.Generator) -> list[Place]:
    """A video has a turn for each 30 seconds or part of them, and the excerpt lies within that part."""
    turns = [
        (path, duration * part / parts, duration / parts)
        for path, duration in sorted(durations.items())
        if duration >= SECONDS[0] + 2
        for parts in [math.ceil(duration / 30)]
        for part in range(parts)
    ]
    places = []
    for turn in random.permutation(len(turns))[:count]:
        path, first, length = turns[turn]
        seconds = random.uniform(SECONDS[0], min(SECONDS[1], length - 1))
        start = first + random.uniform(0, length - seconds - 0.5)
        places.append(Place(path, start, start + seconds))
    return places


def _altered(plant: Plant, seed: int):
    """Stretched to the reel's shape, or set between bars. A repost is also cropped, brightened and given a logo."""
    source, random = plant.source, np.random.default_rng([seed, round(plant.copy.start * RATE)])
    kept = random.uniform(0.8, 0.95, 2)
    corner, gain = random.uniform(0, 1 - kept), 1 + random.choice([-1, 1]) * random.uniform(0.1, 0.25)
    for picture in excerpts.pictures(source.video, source.start, plant.copy.end - plant.copy.start, RATE):
        if plant.kind == "reposted":
            (top, left), (height, width) = (np.array([corner, kept]) * picture.shape[:2]).astype(int)
            picture = cv2.convertScaleAbs(picture[top : top + height, left : left + width], alpha=gain)
            picture = excerpts.with_logo(picture, 0.75, 0.04)
        yield _scaled(picture, SIZE) if plant.kind == "scaled" else letterboxed(picture, SIZE)
