"""Time `similar` for an indexed video in a synthetic library of 42,576 videos, the size of LxTube §IV.B.

    python benchmarks/similar_scale.py LIBRARY --work DIR [--key-frames N]

LIBRARY is a real library, whose descriptors are perturbed (see synthetic.py). A million key-frames take 5 GB
in DIR. Agreement is with the same search when it compares every key-frame; each real
key-frame has hundreds of synthetic copies, so the top ten are near ties.
"""

import argparse
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np
import synthetic

from shotfind.engine import Library, SimilarOptions
from shotfind.engine.similar import neighbours

VIDEOS = 42_576
QUERIES = 30
CHECKED = 3
TOP = 10


def timed(library, path, mode="videos"):
    """Milliseconds on the clock, and of processor time."""
    wall, processor = time.perf_counter(), time.process_time()
    library.similar(path, SimilarOptions(mode=mode, top=TOP))
    return 1e3 * (time.perf_counter() - wall), 1e3 * (time.process_time() - processor)


def exhaustive(library, path, videos):
    """The best videos of each part of the library, compared in full, and then the best of those."""
    with patch.multiple(neighbours, EXACT_ROWS=np.inf, PAIRED_VIDEOS=VIDEOS):
        parts = [tuple(map(str, videos[first : first + 1000])) for first in range(0, len(videos), 1000)]
        best = [match.video for part in parts for match in library.similar(path, SimilarOptions(inside=part))]
        return library.similar(path, SimilarOptions(top=TOP, inside=tuple(map(str, best))))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("library", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--key-frames", type=int, default=1_000_000)
    arguments = parser.parse_args()
    library = Library(arguments.work / f"synthetic-{arguments.key_frames}")
    if not library.summary().videos:
        synthetic.build(arguments.library, library.folder, arguments.key_frames, VIDEOS)
        library = Library(library.folder)
    videos = [file.video for file in library.files()]
    queries = videos[:: VIDEOS // QUERIES][:QUERIES]
    print(f"{VIDEOS:,} synthetic videos, {arguments.key_frames:,} key-frames")
    print("first query, which builds the shortlist: {:.0f} ms ({:.0f} of CPU)".format(*timed(library, videos[1])))
    for mode in ("videos", "segments", "compile"):
        times = np.array([timed(library, path, mode) for path in queries])
        (median, processor), slow = np.median(times, axis=0), np.percentile(times[:, 0], 95)
        print(f"{mode}: median {median:.0f} ms ({processor:.0f} of CPU), p95 {slow:.0f} ms", flush=True)
    for path in queries[:CHECKED]:
        found, best = library.similar(path, SimilarOptions(top=TOP)), exhaustive(library, path, videos)
        shared = len({match.video for match in found} & {match.video for match in best})
        ratio = sum(match.score for match in found) / sum(match.score for match in best)
        print(f"agreement: {shared} of the top {TOP}, with {ratio:.1%} of their score", flush=True)


if __name__ == "__main__":
    main()
