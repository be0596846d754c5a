"""Films edited from clips of real footage, with known cuts, dissolves, fades, wipes and flashes."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from excerpts import encode, pictures, with_logo

RATE = 25
SIZE = 256, 144
SHOTS = 20
SHARES = {"cut": 0.45, "dissolve": 0.3, "fade": 0.15, "wipe": 0.1}


class Label(NamedTuple):
    before: int  # the last clean frame of one shot
    after: int  # the first clean frame of the next
    kind: str


@cache
def read(clip: Path, seconds: float = 8) -> np.ndarray:
    """The start of a clip, at the size and rate of an edit."""
    frames = [cv2.resize(p, SIZE, interpolation=cv2.INTER_AREA) for p in pictures(clip, 0, seconds, RATE)]
    while len(frames) > 1 and np.array_equal(frames[-1], frames[-2]):
        frames.pop()
    return np.stack(frames)


def write(path: Path, clips: list[Path], seed: int) -> list[Label]:
    """Edit clips that are one shot each into a film, and compress it hard. Every third film has a logo and a ticker."""
    random = np.random.default_rng(seed)
    frames: list[np.ndarray] = []
    labels, free = [], 0  # `free` counts the frames at the end that a transition may take
    for clip in random.permutation(np.array(clips))[:SHOTS]:
        source = read(clip)
        kind = str(random.choice(list(SHARES), p=list(SHARES.values()))) if free >= 6 else "cut"
        longest = min(free, len(source) - 12, 75 if kind == "dissolve" else 30)
        if longest < 6:
            kind = "cut"
        overlap = 0 if kind == "cut" else round(log_uniform(random, 3 if kind == "dissolve" else 6, longest))
        clean = 6 if random.random() < 0.15 and kind == "cut" else round(log_uniform(random, 12, 150))
        length = min(len(source), overlap + clean + (clean > 6) * int(random.integers(60)))
        start = random.integers(len(source) - length + 1)
        shot = list(source[start : start + length])
        free = length - overlap - 12
        if free > 20 and random.random() < 0.3:
            flashed = overlap + 6 + int(random.integers(free - 10))
            for number, strength in enumerate(random.uniform(60, 180) * 0.6 ** np.arange(random.integers(1, 4))):
                shot[flashed + number] = cv2.convertScaleAbs(shot[flashed + number], alpha=1.2, beta=strength)
            free = length - flashed - 10
        if frames:
            kept = len(frames) - overlap
            frames[kept:] = list(join(kind, frames[kept:], shot[:overlap], random))
            labels.append(Label(kept - 1, len(frames), kind))
        frames += shot[overlap:]
    shown = (broadcast(frame, number) if seed % 3 == 0 else frame for number, frame in enumerate(frames))
    encode(path, shown, RATE, crf=int(random.integers(24, 35)))
    return labels


def join(kind: str, old: list[np.ndarray], new: list[np.ndarray], random: np.random.Generator) -> Iterator[np.ndarray]:
    """The frames of a transition, none of which is clean."""
    progress = np.linspace(0, 1, len(old) + 2)[1:-1]
    if kind == "dissolve":
        yield from (cv2.addWeighted(a, 1 - share, b, share, 0) for a, b, share in zip(old, new, progress, strict=True))
    elif kind == "fade":
        blank = np.full_like(old[0], random.choice([0, 0, 255]))
        yield from join("dissolve", old, [blank] * len(old), random)
        yield from [blank] * random.integers(1, 8)
        yield from join("dissolve", [blank] * len(new), new, random)
    elif kind == "wipe":
        y, x = np.mgrid[-1 : 1 : SIZE[1] * 1j, -1 : 1 : SIZE[0] * 1j]
        order = [x, -x, y, x + y, np.abs(x), np.hypot(x, y), np.arctan2(x, y)][random.integers(7)]
        for a, b, share in zip(old, new, progress, strict=True):
            yield np.where((order <= np.quantile(order, share))[..., None], b, a)


def broadcast(frame: np.ndarray, number: int) -> np.ndarray:
    width, height = SIZE
    picture = with_logo(frame.copy(), 0.75, 0.04)
    picture[-height // 7 :] = 20, 40, 160
    origin = -(number % width), height - 6
    return cv2.putText(picture, "Storms close the coast road - " * 4, origin, cv2.FONT_HERSHEY_DUPLEX, 0.4, (255,) * 3)


def log_uniform(random: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))
