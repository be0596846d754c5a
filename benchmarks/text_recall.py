"""Text-to-shot recall.

    python benchmarks/text_recall.py CAPTIONS [LIBRARY] [--keep DIR] [--model NAME] [--pictures N] [--each N]
        [--framesieve PYTHON]

CAPTIONS holds pictures with captions.csv, which become a slideshow, and footage_captions.csv, whose videos
LIBRARY has among others. A picture's query is its first caption, or with --each its first few.
"""

import argparse
import csv
import json
import math
import tempfile
from pathlib import Path

import av
import framesieve_side
import numpy as np
from PIL import Image

from shotfind.engine import IndexOptions, Library

SECONDS_EACH = 2
SIZE = (480, 360)


def all_captions(path):
    captions = {}
    with path.open(newline="") as file:
        for row in csv.DictReader(file):
            captions.setdefault(row["file"], []).append(row["caption"])
    return captions


def first_captions(path):
    return {name: some[0] for name, some in all_captions(path).items()}


def write_slideshow(pictures, path):
    with av.open(path, "w") as film:
        stream = film.add_stream("libx264", rate=2, width=SIZE[0], height=SIZE[1], options={"preset": "veryfast"})
        for picture in pictures:
            pixels = np.asarray(Image.open(picture).convert("RGB").resize(SIZE, Image.Resampling.BICUBIC))
            for _ in range(2 * SECONDS_EACH):
                film.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        film.mux(stream.encode())


def recall(ranks):
    return {"queries": len(ranks)} | {f"R@{k}": round(np.mean([rank < k for rank in ranks]), 3) for k in (1, 10)}


def rank_of(results, is_right):
    return next((rank for rank, hit in enumerate(results) if is_right(hit)), math.inf)


def slideshow_library(folder, work, model="siglip2", pictures=None):
    """The first `pictures` in the order of their names. What `work` holds already is used again."""
    work.mkdir(exist_ok=True)
    if not (work / "slides.mp4").exists():
        names = sorted(first_captions(folder / "captions.csv"))[:pictures]
        write_slideshow([folder / name for name in names], work / "slides.mp4")
    library = Library(work / model)
    library.index(work / "slides.mp4", IndexOptions(model=model))
    return library


def slideshow_recall(folder, work, model, pictures, each, framesieve):
    library = slideshow_library(folder, work, model, pictures)
    captioned = sorted(all_captions(folder / "captions.csv").items())[:pictures]
    queries = [(number, caption) for number, (_, captions) in enumerate(captioned) for caption in captions[:each]]
    texts, slides = [text for _, text in queries], [work / "slides.mp4"]
    times = {"shotfind": [[hit.time for hit in library.search(text, 10)] for text in texts]}
    if framesieve:
        framesieve_side.index(framesieve, slides, fps=1 / SECONDS_EACH)  # a picture's other frames would be the same
        frames = framesieve_side.best_frames(framesieve, slides, texts, fps=1 / SECONDS_EACH)
        times["framesieve"] = [[time for _, time in ranking] for ranking in frames]
    return {
        tool: recall(
            [
                rank_of(ranking, lambda time, number=number: time // SECONDS_EACH == number)
                for ranking, (number, _) in zip(rankings, queries, strict=True)
            ]
        )
        for tool, rankings in times.items()
    } | {"scenes": int(library.video(slides[0]).cuts.sum())}


def footage_recall(folder, library):
    """Ranks are counted in hits, one for each scene, as the user sees them."""
    captions = first_captions(folder / "footage_captions.csv")
    ranks = [
        rank_of(library.search(caption, 10), lambda hit, name=name: hit.video.name == name)
        for name, caption in captions.items()
    ]
    return recall(ranks)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("captions", type=Path)
    parser.add_argument("library", type=Library, nargs="?")
    parser.add_argument("--keep", type=Path, help="a folder for the slideshow's library, to use again")
    parser.add_argument("--model", default="siglip2", help="for the slideshow")
    parser.add_argument("--pictures", type=int, help="a smaller slideshow")
    parser.add_argument("--each", type=int, default=1, help="captions for each picture")
    parser.add_argument("--framesieve", metavar="PYTHON", help="an interpreter that has it, for the slideshow")
    arguments = parser.parse_args()
    if arguments.library:
        print(json.dumps({"footage": footage_recall(arguments.captions, arguments.library)}), flush=True)
    with tempfile.TemporaryDirectory() as temporary:
        sample = arguments.model, arguments.pictures, arguments.each, arguments.framesieve
        found = slideshow_recall(arguments.captions, arguments.keep or Path(temporary), *sample)
        print(json.dumps({"slideshow": found}))
