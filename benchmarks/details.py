"""How well a box round a small thing finds that thing elsewhere in other pictures.

    python benchmarks/details.py CAPTIONS WORK [--tuning]

Each of six small photos is pasted into ten of the pictures of CAPTIONS, at a random place, and a fifth to a third as
wide as they are. These and 60 untouched pictures become a slideshow. Each pasted photo is then a query, with nine right
answers. Tuning used other photos on other pictures.
"""

import argparse
import json
from pathlib import Path

import numpy as np
import skimage
from PIL import Image
from text_recall import SECONDS_EACH, SIZE, write_slideshow

from shotfind.engine import Detail, Frame, Library, Query, Step, part_of

TUNING = "astronaut.png", "coffee.png", "logo.png", "motorcycle_left.png", "coins.png", "color.png"
REPORTED = "chelsea.png", "rocket.jpg", "camera.png", "horse.png", "retina.jpg", "chessboard_RGB.png"
EACH, UNTOUCHED = 10, 60


def plant(pictures, photos, work):
    """The box of the photo in each picture that has one, in order."""
    random, boxes, slides = np.random.default_rng(0), [], []
    for number, path in enumerate(pictures[: EACH * len(photos) + UNTOUCHED]):
        picture = Image.open(path).convert("RGB").resize(SIZE)
        if number < EACH * len(photos):
            photo = Image.open(Path(skimage.data_dir, photos[number % len(photos)])).convert("RGB")
            photo.thumbnail([SIZE[0] * random.uniform(1 / 5, 1 / 3)] * 2)
            corner = random.integers(np.subtract(SIZE, photo.size))
            picture.paste(photo, tuple(corner))
            boxes.append(tuple((np.array([corner, corner + photo.size]) / SIZE).ravel().tolist()))
        slides.append(work / f"{number}.png")
        picture.save(slides[-1])
    if not (work / "slides.mp4").exists():
        write_slideshow(slides, work / "slides.mp4")
    return boxes


def precision(library, image, number, kinds):
    """Of the first nine other pictures, the share that have the same photo."""
    slides = dict.fromkeys(int(hit.time // SECONDS_EACH) for hit in library.search(Query((Step(image=image),)), 20))
    others = [slide for slide in slides if slide != number][: EACH - 1]
    return np.mean([slide < EACH * kinds and slide % kinds == number % kinds for slide in others])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("captions", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--tuning", action="store_true")
    arguments = parser.parse_args()
    work, photos = arguments.work, TUNING if arguments.tuning else REPORTED
    work.mkdir(exist_ok=True)
    boxes = plant(sorted(arguments.captions.glob("*.jpg"))[not arguments.tuning :: 2], photos, work)
    library, film, found = Library(work / "library"), work / "slides.mp4", []
    library.index(film)
    for number, box in enumerate(boxes):
        time, cut_out = (number + 0.5) * SECONDS_EACH, work / f"cut_out_{number}.png"
        detail = Detail(film, time, box)
        Image.fromarray(part_of(library.video(film).picture(time), box)).save(cut_out)
        found.append([precision(library, image, number, len(photos)) for image in (Frame(film, time), cut_out, detail)])
    means = np.mean(found, axis=0).round(3).tolist()
    print(json.dumps(dict(zip(["the whole frame", "the box, among whole frames", "the box"], means, strict=True))))
