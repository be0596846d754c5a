"""Trace altered 6-second excerpts to their sources with `--mode segments` (see excerpts.py).

    python benchmarks/tracing.py FOOTAGE... --work DIR [--tuning] [--seed N] [--kinds KIND...] [--indexed] [--long]

The library holds all the footage. Excerpts come from half of its videos, chosen by name: the half that the
thresholds were not tuned on, or with --tuning the other. A false match is any result at all when the excerpt's
source is left out. DIR keeps the libraries and the described excerpts between runs.
"""

import argparse
import pickle
import time
import zlib
from dataclasses import replace
from itertools import chain, cycle, islice
from pathlib import Path

import cv2
import excerpts
import numpy as np

from shotfind.engine import IndexOptions, Library, SimilarOptions
from shotfind.engine.indexing.decoding.chunks import THUMBNAILS
from shotfind.engine.similar.finder import SimilarFinder
from shotfind.engine.similar.query_video import Samples, query_video
from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.columns import nearest
from shotfind.engine.store.snapshot import Snapshot

PLAIN, OTHERS = 200, 40  # excerpts of each kind
TOLERANCE = 1.5  # seconds
SEGMENTS = SimilarOptions(mode="segments", top=10)
LONG_SECONDS = 7200
LONG_SIZE = 256, 144


def finder_of(library):
    return SimilarFinder(Snapshot(Catalogue(library.folder)))


def described(excerpt, finder, arguments):
    name = "{}-{}-{}".format("tuning" if arguments.tuning else "excerpt", *excerpt.seed)
    film, kept = arguments.work / f"{name}.mp4", arguments.work / f"{name}-{finder.snapshot.recipe['model']}.pickle"
    if not kept.exists():
        kept.write_bytes(pickle.dumps(query_video(finder.snapshot, film if film.exists() else excerpt.write(film))))
    query = pickle.loads(kept.read_bytes())
    if arguments.indexed:
        return replace(query, samples=Samples(query.times, query.columns[THUMBNAILS].__getitem__))
    return query


def error_of(match, excerpt):
    """In seconds, at the segment's start."""
    return match.start - excerpt.start - excerpt.speed * match.query_start


def summary(errors):
    """`errors` holds None for an excerpt whose video was not the first result."""
    found = [abs(error) for error in errors if error is not None]
    placed = sum(error <= TOLERANCE for error in found)
    return f"{len(found)} of {len(errors)} found, {placed} within {TOLERANCE} s, median error {np.median(found):.2f} s"


def trace(library, chosen, arguments):
    finder, errors, seconds, false = finder_of(library), [], [], 0
    paths = [file.video for file in library.files()]
    for excerpt in chosen:
        query, began = described(excerpt, finder, arguments), time.process_time()
        found = finder.find(query, SEGMENTS)
        seconds.append(time.process_time() - began)
        errors.append(error_of(found[0], excerpt) if found and found[0].video == excerpt.source else None)
        if errors[-1] is None or abs(errors[-1]) > TOLERANCE:
            instead = f"{found[0].video.name} at {found[0].start:.1f} s" if found else "nothing"
            print(f"  missed {excerpt.source.name} at {excerpt.start:.1f} s: found {instead}")
        others = tuple(str(path) for path in paths if path != excerpt.source)
        for match in finder.find(query, replace(SEGMENTS, inside=others))[:1]:
            false += 1
            print(f"  false: {excerpt.source.name} at {excerpt.start:.1f} s, {match.video.name} at {match.start:.1f} s")
    return f"{summary(errors)}, {false} false, median {1e3 * np.median(seconds):.0f} ms of CPU"


def long_film(library, path):
    """The landscape videos' key-frames end to end, then mirrored stills. Returns where each video starts."""
    videos = [library.video(file.video) for file in library.files() if file.key_frames]
    videos = [video for video in videos if np.divide(*video.thumbnail(0).shape[:2]) < 0.8]
    seconds = [range(int(video.duration)) for video in videos]
    pairs = zip(videos, seconds, strict=True)
    frames = [(video, nearest(video.times, second)) for video, whole in pairs for second in whole]
    real = (cv2.resize(video.thumbnail(index), LONG_SIZE) for video, index in frames)
    stills = (cv2.flip(cv2.resize(video.thumbnail(index), LONG_SIZE), 1) for video, index in cycle(frames[::3]))
    if not path.exists():
        pictures = chain(real, (still for still in stills for _ in range(4)))
        excerpts.encode(path, islice(pictures, LONG_SECONDS), rate=1, crf=20)
    starts = np.cumsum([0, *map(len, seconds)])
    return {video.path: starts[number] for number, video in enumerate(videos) if starts[number + 1] < LONG_SECONDS}


def trace_in_long_film(library, chosen, arguments):
    starts = long_film(library, arguments.work / "long.mp4")
    long = Library(arguments.work / "long-library")
    long.index(arguments.work / "long.mp4", IndexOptions(model="resnet18", motion=False))
    finder, errors = finder_of(long), []
    for excerpt in (excerpt for excerpt in chosen if excerpt.source in starts):
        found = finder.find(described(excerpt, finder, arguments), SEGMENTS)
        errors.append(error_of(found[0], excerpt) - starts[excerpt.source] if found else None)
    return f"{summary(errors)}, in {long.summary().seconds / 3600:.1f} h with resnet18 and no motion"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("footage", nargs="+", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--seed", type=int, default=1, help="the thresholds were chosen on seed 0")
    parser.add_argument("--kinds", nargs="+", choices=excerpts.KINDS, default=excerpts.KINDS)
    parser.add_argument("--indexed", action="store_true", help="use only key-frames, as of a query in the library")
    parser.add_argument("--long", action="store_true", help="look in one simulated two-hour video")
    arguments = parser.parse_args()
    library = Library(arguments.work / "library")
    library.index(arguments.footage)
    half = [file for file in library.files() if zlib.crc32(file.video.name.encode()) % 2 != arguments.tuning]
    durations = {file.video: file.duration for file in half if file.key_frames}
    for kind in arguments.kinds:
        chosen = excerpts.choose(durations, PLAIN if kind == "plain" else OTHERS, kind, arguments.seed)
        print(f"{kind}: {(trace_in_long_film if arguments.long else trace)(library, chosen, arguments)}", flush=True)


if __name__ == "__main__":
    main()
