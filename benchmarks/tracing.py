"""Trace altered 6-second excerpts to their sources with `--mode segments` (see excerpts.py).

    python benchmarks/tracing.py FOOTAGE... --work DIR [--seed N] [--long]

DIR keeps the libraries and the described excerpts between runs. A false match is any result at all when
the excerpt's source is left out. With --long, the excerpts are looked for in one simulated two-hour video.
"""

import argparse
import pickle
from dataclasses import replace
from itertools import chain, cycle, islice
from pathlib import Path

import cv2
import excerpts
import numpy as np

from shotfind.engine import IndexOptions, Library, SimilarOptions
from shotfind.engine.similar.finder import SimilarFinder
from shotfind.engine.similar.query_video import query_video
from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.snapshot import Snapshot

COUNT = 100
TOLERANCE = 1.5  # seconds
SEGMENTS = SimilarOptions(mode="segments", top=1)
LONG_SECONDS = 7200
LONG_SIZE = 256, 144


def finder_of(library):
    return SimilarFinder(Snapshot(Catalogue(library.folder)))


def described(excerpt, finder, work):
    name = "excerpt-{}-{}".format(*excerpt.seed)
    film, kept = work / f"{name}.mp4", work / f"{name}-{finder.snapshot.recipe['model']}.pickle"
    if not kept.exists():
        kept.write_bytes(pickle.dumps(query_video(finder.snapshot, film if film.exists() else excerpt.write(film))))
    return pickle.loads(kept.read_bytes())


def report(errors):
    """`errors` holds each excerpt's error in seconds, or None if its video was not the first result."""
    found = [abs(error) for error in errors if error is not None]
    placed = sum(error <= TOLERANCE for error in found)
    print(f"of {len(errors)} excerpts: {len(found)} found, {placed} within {TOLERANCE} s")
    print(f"median error {np.median(found):.2f} s")


def trace(library, chosen, work):
    finder, errors, false = finder_of(library), [], 0
    paths = [file.video for file in library.files()]
    for excerpt in chosen:
        query = described(excerpt, finder, work)
        found = finder.find(query, SEGMENTS)
        errors.append(found[0].start - excerpt.start if found and found[0].video == excerpt.source else None)
        if errors[-1] is None or abs(errors[-1]) > TOLERANCE:
            print(f"missed {excerpt.source.name} at {excerpt.start:.1f} s; error: {errors[-1]}")
        others = tuple(str(path) for path in paths if path != excerpt.source)
        for match in finder.find(query, replace(SEGMENTS, inside=others)):
            false += 1
            print(f"false: {excerpt.source.name} matched {match.video.name}")
    report(errors)
    print(f"false matches: {false} of {len(chosen)}")


def long_film(library, path):
    """The landscape videos' key-frames end to end, then mirrored stills. Returns where each video starts."""
    videos = [library.video(file.video) for file in library.files() if file.key_frames]
    videos = [video for video in videos if np.divide(*video.thumbnail(0).shape[:2]) < 0.8]
    frames = [(video, index) for video in videos for index in range(len(video))]
    real = (cv2.resize(video.thumbnail(index), LONG_SIZE) for video, index in frames)
    stills = (cv2.flip(cv2.resize(video.thumbnail(index), LONG_SIZE), 1) for video, index in cycle(frames[::3]))
    if not path.exists():
        pictures = chain(real, (still for still in stills for _ in range(4)))
        excerpts.encode(path, islice(pictures, LONG_SECONDS), rate=1, crf=20)
    starts = np.cumsum([0, *map(len, videos)])
    return {
        video.path: start for video, start in zip(videos, starts, strict=False) if start + len(video) < LONG_SECONDS
    }


def trace_in_long_film(library, chosen, work):
    starts = long_film(library, work / "long.mp4")
    long = Library(work / "long-library")
    long.index(work / "long.mp4", IndexOptions(model="resnet18", motion=False))
    finder, errors = finder_of(long), []
    for excerpt in (excerpt for excerpt in chosen if excerpt.source in starts):
        found = finder.find(described(excerpt, finder, work), SEGMENTS)
        errors.append(found[0].start - starts[excerpt.source] - excerpt.start if found else None)
    print(f"in {long.summary().seconds / 3600:.1f} h at one frame a second, with resnet18 and no motion:")
    report(errors)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("footage", nargs="+", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=1, help="the thresholds were chosen on seeds 0 and 100")
    parser.add_argument("--long", action="store_true")
    arguments = parser.parse_args()
    library = Library(arguments.work / "library")
    library.index(arguments.footage)
    durations = {file.video: file.duration for file in library.files() if file.key_frames}
    chosen = excerpts.choose(durations, COUNT, arguments.seed)
    (trace_in_long_film if arguments.long else trace)(library, chosen, arguments.work)


if __name__ == "__main__":
    main()
