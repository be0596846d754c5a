"""Shot detection beside PySceneDetect, for accuracy and CPU time, on films and on generated edits (see edits.py).

    pip install --no-deps scenedetect
    python benchmarks/shots.py FILM... [--clips CLIP...] [--edits N] [--seed N]

A film's labels are in NAME_transitions.csv beside it, with the columns first_frame and last_frame: the first frame
that is not the old shot's alone, and the first that is the new shot's alone, counted from 0. For a film without
labels, the shots that hold one of PySceneDetect's cuts are listed. Each clip must be a single shot.

A transition is found if it comes within a frame of its label, and exact if both of its ends do. Times include decoding.
"""

import argparse
import csv
import math
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path
from unittest import mock

import av
import cv2
import edits
import scenedetect
from edits import Label

from shotfind.engine.indexing.decoding import shots
from shotfind.engine.media.video.probe import probe
from shotfind.engine.media.video.sampling import Sampling

OURS, PEER = "shotfind", "PySceneDetect, content"
spent: Counter[str] = Counter()  # CPU seconds


def timed(name: str, function: Callable, *arguments):
    start = time.process_time()
    result = function(*arguments)
    spent[name] += time.process_time() - start
    return result


def ours(film: Path, large_frame: int = shots.LARGE_FRAME) -> list[Label]:
    """As the indexer finds them, which includes rendering the key-frames."""
    footage = probe(film)
    with mock.patch.object(shots, "LARGE_FRAME", large_frame):
        frames = list(shots.ShotKeyFrames(footage, Sampling(), 0, math.inf, None))
    rate = float(footage.frame_rate)
    pairs = [(one.shot[1], other.shot[0]) for one, other in pairwise(frames) if other.shot[0] > one.time]
    return [Label(round(end * rate) - 1, round(start * rate), "") for end, start in pairs]


def peer(detector: Callable) -> Callable[[Path], list[Label]]:
    def detect(film: Path) -> list[Label]:
        starts = [start.frame_num for start, _ in scenedetect.detect(str(film), detector())]
        return [Label(start - 1, start, "cut") for start in starts[1:]]

    return detect


DETECTORS = {
    OURS: ours,
    "shotfind, as from 720p": partial(ours, large_frame=0),
    PEER: peer(scenedetect.ContentDetector),
    "PySceneDetect, adaptive": peer(scenedetect.AdaptiveDetector),
}


def read_labels(path: Path) -> list[Label]:
    with path.open(newline="") as file:
        spans = [(int(row["first_frame"]) - 1, int(row["last_frame"])) for row in csv.DictReader(file)]
    return [Label(before, after, "cut" if after - before == 1 else "gradual") for before, after in spans]


def score(labels: list[Label], found: list[Label]) -> Counter:
    """Each transition that was found may match one label."""
    counts, free = Counter(labels=len(labels), reported=len(found)), list(found)
    for label in labels:
        counts[label.kind] += 1
        near = [t for t in free if t.before <= label.after and t.after >= label.before]
        if near:
            match = min(near, key=lambda t: abs(t.before - label.before) + abs(t.after - label.after))
            free.remove(match)
            counts.update(["found", f"found {label.kind}"])
            counts["exact"] += abs(match.before - label.before) <= 1 and abs(match.after - label.after) <= 1
    return counts


def report(title: str, scores: dict[str, Counter]) -> None:
    print(f"\n{title}: {scores[OURS]['labels']} transitions")
    for name, counts in scores.items():
        found, exact = (2 * counts[key] / (counts["labels"] + counts["reported"]) for key in ("found", "exact"))
        kinds = [f"{k} {counts[f'found {k}']}/{counts[k]}" for k in [*edits.SHARES, "gradual"] if counts[k]]
        false = counts["reported"] - counts["found"]
        print(f"  {name:24} F1 {found:.2f}, exact {exact:.2f}; false {false}; {', '.join(kinds)}")


def compare(film: Path, found: dict[str, list[Label]]) -> None:
    bounds = [Label(-1, 0, ""), *found[OURS], Label(2**31, 2**31, "")]
    held = [[t.after for t in found[PEER] if a.after < t.after <= b.before] for a, b in pairwise(bounds)]
    print(f"\n{film.name}: {sum(map(bool, held))} of {len(held)} shots hold a cut of PySceneDetect's")
    print("  at frames", *(frame for shot in held for frame in shot))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("films", nargs="*", type=Path)
    parser.add_argument("--clips", nargs="+", type=Path, default=[])
    parser.add_argument("--edits", type=int, default=12)
    parser.add_argument("--seed", type=int, default=100, help="of the first edit; 0 to 11 chose the thresholds")
    arguments = parser.parse_args()
    if not arguments.films and not arguments.clips:
        parser.error("give films or --clips")
    cv2.setNumThreads(1)
    frames = 0

    def run(film: Path) -> dict[str, list[Label]]:
        nonlocal frames
        if not frames:  # compile the kernels before the clock starts
            ours(film)
            spent.clear()
        with av.open(str(film)) as container:
            frames += sum(packet.size > 0 for packet in container.demux(video=0))
        return {name: timed(name, detect, film) for name, detect in DETECTORS.items()}

    for film in arguments.films:
        found, labels = run(film), film.with_name(f"{film.stem}_transitions.csv")
        if labels.exists():
            report(film.name, {name: score(read_labels(labels), each) for name, each in found.items()})
        else:
            compare(film, found)
    if arguments.clips:
        scores: dict[str, Counter] = defaultdict(Counter)
        with tempfile.TemporaryDirectory() as folder:
            for seed in range(arguments.seed, arguments.seed + arguments.edits):
                film = Path(folder, f"{seed}.mp4")
                truth = edits.write(film, arguments.clips, seed)
                for name, each in run(film).items():
                    scores[name].update(score(truth, each))
        report(f"{arguments.edits} generated edits", scores)
    print(f"\nCPU time a frame, over {frames:,} frames")
    for name in DETECTORS:
        print(f"  {name:24} {1000 * spent[name] / frames:.3f} ms")


if __name__ == "__main__":
    main()
