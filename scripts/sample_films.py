"""Write a few short films to try shotfind on: python -m scripts.sample_films FOLDER

Each shot is a slow pan or zoom over one of the openly licensed photos that scikit-image ships.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from tests.films import original, write_film

WIDTH, HEIGHT = 640, 360
RATE = 24
SHOT_SECONDS = 3


class View(NamedTuple):
    """A window on a photo: its centre and its width, as shares of the photo."""

    x: float
    y: float
    width: float


class Shot(NamedTuple):
    photo: str
    start: View
    end: View


FILMS = {
    "launch-day.mp4": [
        Shot("rocket", View(0.5, 0.5, 1.0), View(0.5, 0.55, 0.85)),
        Shot("astronaut", View(0.45, 0.28, 0.95), View(0.44, 0.25, 0.75)),
        Shot("rocket", View(0.5, 0.78, 0.6), View(0.5, 0.5, 0.6)),
        Shot("hubble_deep_field", View(0.5, 0.5, 1.0), View(0.55, 0.45, 0.8)),
    ],
    "morning-at-home.mp4": [
        Shot("coffee", View(0.5, 0.5, 1.0), View(0.48, 0.45, 0.85)),
        Shot("chelsea", View(0.5, 0.5, 1.0), View(0.52, 0.52, 0.85)),
        Shot("coffee", View(0.48, 0.3, 0.62), View(0.52, 0.62, 0.62)),
    ],
    "the-garage.mp4": [
        Shot("motorcycle_left", View(0.5, 0.5, 1.0), View(0.52, 0.52, 0.88)),
        Shot("motorcycle_right", View(0.3, 0.5, 0.55), View(0.62, 0.45, 0.55)),
        Shot("motorcycle_left", View(0.72, 0.2, 0.55), View(0.7, 0.62, 0.55)),
    ],
    "crew-portrait.mp4": [
        Shot("astronaut", View(0.5, 0.3, 1.0), View(0.47, 0.28, 0.9)),
        Shot("astronaut", View(0.35, 0.72, 0.7), View(0.5, 0.78, 0.8)),
        Shot("hubble_deep_field", View(0.3, 0.6, 0.45), View(0.6, 0.5, 0.4)),
    ],
    "under-the-microscope.mp4": [
        Shot("ihc", View(0.5, 0.3, 1.0), View(0.5, 0.65, 0.9)),
        Shot("retina", View(0.45, 0.5, 0.8), View(0.35, 0.47, 0.55)),
        Shot("ihc", View(0.3, 0.3, 0.6), View(0.65, 0.35, 0.6)),
    ],
    "cat-nap.mp4": [
        Shot("chelsea", View(0.52, 0.42, 0.62), View(0.54, 0.44, 0.72)),
        Shot("coffee", View(0.4, 0.5, 0.8), View(0.6, 0.5, 0.8)),
        Shot("chelsea", View(0.55, 0.7, 0.75), View(0.5, 0.55, 0.95)),
    ],
}


def pictures(shot: Shot) -> Iterator[NDArray[np.uint8]]:
    photo = original(shot.photo)
    pixels = np.asarray(photo)
    for progress in np.linspace(0, 1, SHOT_SECONDS * RATE):
        eased = progress * progress * (3 - 2 * progress)
        x, y, share = (start + eased * (end - start) for start, end in zip(shot.start, shot.end, strict=True))
        width = share * photo.width
        height = width * HEIGHT / WIDTH
        left = np.clip(x * photo.width - width / 2, 0, photo.width - width)
        top = np.clip(y * photo.height - height / 2, 0, photo.height - height)
        zoom = WIDTH / width
        to_screen = np.array([[zoom, 0, -left * zoom], [0, zoom, -top * zoom]])
        yield cv2.warpAffine(pixels, to_screen, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REPLICATE)


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, shots in FILMS.items():
        if not (folder / name).exists():
            unfinished = folder / f"{name}.part"
            write_film(unfinished, (picture for shot in shots for picture in pictures(shot)), RATE, format="mp4")
            unfinished.replace(folder / name)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
