"""How much planted footage `duplicates` finds, what else it lists, and how its cost grows.

    python benchmarks/duplicates.py planted FOOTAGE... --work DIR [--tuning] [--seed N] [--model NAME]
    python benchmarks/duplicates.py scale LIBRARY --work DIR [--key-frames N...]

`planted` indexes the footage with reels and copies of it (see planting.py). They come from half of its videos,
chosen by name: the half that the thresholds were not tuned on, or with --tuning the other. Every other pair is
printed, since real footage has duplicates of its own.

`scale` makes synthetic libraries from a real one (see synthetic.py), which take 5 GB for a million key-frames.
Each video's descriptors are scrambled in a way of its own, so that it is unrelated to the others but keeps its own
look-alike scenes. One video in ten starts with the same intro, and one in ten holds an excerpt of another.
"""

import argparse
import resource
import time
import zlib
from collections import Counter
from pathlib import Path

import numpy as np
import planting
import synthetic
from planting import Place

from shotfind.engine import IndexOptions, Library
from shotfind.engine.descriptors import embedding
from shotfind.engine.indexing.analyses.descriptors import SIFT
from shotfind.engine.indexing.analyses.embeddings import EMBEDDING
from shotfind.engine.store.columns import BLANK, CUT, SHOT, THUMBNAIL
from shotfind.engine.store.writer import writing

EXCERPTS, COPIES = 64, 9
TOLERANCE = 1.0  # seconds, at each of the four ends
VIDEO, EXCERPT = 100, 8  # key-frames in a synthetic one
KEPT = 0.7  # the cosine of a synthetic excerpt's descriptors with its source's, as is usual for a real one


def timed(library):
    began = time.process_time()
    found = library.duplicates()
    return found, time.process_time() - began


def sides(one):
    return Place(one.video, one.start, one.end), Place(one.other, one.other_start, one.other_end)


def overlap(one, other):
    return one.video == other.video and min(one.end, other.end) > max(one.start, other.start)


def error(found, plant):
    """Of the worst end of the best pair that overlaps it on both sides, or else infinite."""
    pairs = [pair for one in found for pair in (sides(one), sides(one)[::-1])]
    pairs = [(ours, theirs) for ours, theirs in pairs if overlap(ours, plant.copy) and overlap(theirs, plant.source)]
    ends = (np.subtract([*ours[1:], *theirs[1:]], [*plant.copy[1:], *plant.source[1:]]) for ours, theirs in pairs)
    return min((np.abs(differences).max() for differences in ends), default=np.inf)


def origin(place, plants):
    """Where the footage has the middle of a place."""
    middle = (place.start + place.end) / 2
    for _, source, copy in (vars(plant).values() for plant in plants):
        if copy.video == place.video and copy.start <= middle < copy.end:
            return source.video, middle + source.start - copy.start
    return place.video, middle


def shown(place):
    return f"{place.video.name} {place.start:.1f}–{place.end:.1f} s"


def planted(arguments):
    library, folder = Library(arguments.work / "library"), arguments.work.resolve() / "planted"
    folder.mkdir(parents=True, exist_ok=True)
    library.index(arguments.footage, IndexOptions(model=arguments.model))
    real = [file for file in library.files() if file.key_frames and folder not in file.video.parents]
    half = {one.video: one.duration for one in real if zlib.crc32(one.video.name.encode()) % 2 != arguments.tuning}
    plants = planting.reels(half, EXCERPTS, folder, arguments.seed)
    plants += planting.copies(half, COPIES, folder, arguments.seed)
    library.index(folder)
    found, seconds = timed(library)
    errors = np.array([error(found, plant) for plant in plants])
    for plant, wrong in zip(plants, errors, strict=True):
        if wrong > TOLERANCE:
            outcome = "missed" if np.isinf(wrong) else f"{wrong:.1f} s off"
            print(f"  {outcome}: {plant.kind}, {shown(plant.copy)}, from {shown(plant.source)}")
    for one in found:
        (video, middle), (other, other_middle) = (origin(side, plants) for side in sides(one))
        if video != other or abs(middle - other_middle) > 2 * TOLERANCE:
            print(f"  not planted: {' and '.join(map(shown, sides(one)))}, from {video.name} and {other.name}")
    for kind in [*Counter(plant.kind for plant in plants), "all"]:
        own = errors[[kind in (plant.kind, "all") for plant in plants]]
        counts = f"{np.isfinite(own).sum()} of {len(own)} found, {(own <= TOLERANCE).sum()} within {TOLERANCE} s"
        print(f"{kind}: {counts}, median error {np.median(own[np.isfinite(own)]):.2f} s")
    print("pairs by kind:", dict(Counter(one.kind for one in found)))
    summary = library.summary()
    print(f"{summary.videos} videos, {summary.key_frames:,} key-frames, {summary.model}: {seconds:.0f} s of CPU")


class Scrambler:
    """Changes descriptors around the library's average, which `duplicates` measures them from."""

    def __init__(self, writer):
        self.writer, self.random = writer, np.random.default_rng(3)
        sample = self._read(np.linspace(0, writer.rows - 1, 2048).astype(int))
        self._mean, self._deviation = sample.mean(axis=0), sample.std(axis=0)

    def scramble(self, rows):
        self._write(rows, self._scrambled(self._standard(rows)))

    def copy(self, sources, rows):
        """The same thumbnails, in a scene of their own."""
        standard = self._standard(sources)
        self._write(rows, KEPT * standard + (1 - KEPT**2) ** 0.5 * self._scrambled(standard))
        self.writer.overwrite(rows, {one.name: self.writer.read(one, sources) for one in (THUMBNAIL, BLANK, CUT)})
        self.writer.overwrite(np.array([rows[0], rows[-1] + 1]), {CUT.name: np.ones(2, bool)})

    def _scrambled(self, standard):
        parts = np.hsplit(standard, SIFT.shape)
        return np.hstack([part[:, self.random.permutation(part.shape[1])] for part in parts])

    def _standard(self, rows):
        return (self._read(rows) - self._mean) / (self._deviation + 1e-6)

    def _read(self, rows):
        meanings = embedding.decode(*(self.writer.read(column, rows) for column in EMBEDDING))
        return np.hstack([self.writer.read(SIFT, rows), meanings])

    def _write(self, rows, standard):
        words, meanings = np.hsplit(self._mean + standard * self._deviation, SIFT.shape)
        arrays = dict(zip(EMBEDDING, embedding.encode(meanings), strict=True))
        arrays |= {SIFT: words.round().clip(0, 255).astype(np.uint8), SHOT: np.zeros((len(rows), 2))}
        self.writer.overwrite(rows, {column.name: values for column, values in arrays.items()})


def build(source, folder, videos):
    """Video 10n + 1 holds 8 seconds from the middle of the one before it. Video 10n + 2 has the first one's intro."""
    synthetic.build(source, folder, videos * VIDEO, videos)
    with writing(folder) as writer:
        scrambler, rows = Scrambler(writer), np.arange(videos * VIDEO).reshape(videos, VIDEO)
        for video in rows:
            scrambler.scramble(video)
        for number in range(0, videos, 10):
            scrambler.copy(rows[number, 50 : 50 + EXCERPT], rows[number + 1, 20 : 20 + EXCERPT])
            scrambler.copy(rows[0, :EXCERPT], rows[number + 2, :EXCERPT])


def scale(arguments):
    for key_frames in arguments.key_frames:
        folder, videos = arguments.work.resolve() / f"duplicates-{key_frames}", key_frames // VIDEO
        if not folder.exists():
            build(arguments.library, folder, videos)
        found, seconds = timed(Library(folder))
        pairs = [sorted(int(side.video.stem) for side in sides(one)) for one in found if one.video != one.other]
        excerpts = {first for first, second in pairs if first % 10 == 0 and second == first + 1}
        intros = [second for _, second in pairs if second % 10 == 2]
        print(
            f"{key_frames:,} key-frames: {seconds:.0f} s of CPU, {1e3 * seconds / key_frames:.2f} ms each,"
            f" peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.1f} GB with mapped columns;"
            f" {len(excerpts)} of {videos // 10} excerpts; {len(set(intros))} of {videos // 10} intros,"
            f" in {len(intros)} pairs",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(required=True)
    first, second = commands.add_parser("planted"), commands.add_parser("scale")
    first.add_argument("footage", nargs="+", type=Path)
    first.add_argument("--tuning", action="store_true")
    first.add_argument("--seed", type=int, default=1, help="the thresholds were chosen on seed 0")
    first.add_argument("--model")
    second.add_argument("library", type=Path)
    second.add_argument("--key-frames", nargs="+", type=int, default=[100_000, 1_000_000])
    for command, run in ((first, planted), (second, scale)):
        command.add_argument("--work", type=Path, required=True)
        command.set_defaults(run=run)
    arguments = parser.parse_args()
    arguments.run(arguments)


if __name__ == "__main__":
    main()
