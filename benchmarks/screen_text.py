"""On-screen text: how many words are found, and at what cost beside rapidocr on one frame a second.

    python benchmarks/screen_text.py signs SIGNS
    python benchmarks/screen_text.py films FILMS WORDS CACHE [--cached-only]

SIGNS holds pictures with words.csv, which become a slideshow. WORDS is a word list, one a line. CACHE keeps what
rapidocr read in each second of each film, and the CPU time that it took, so that its long run can be interrupted.
"""

import argparse
import csv
import json
import re
import resource
import tempfile
import time
from collections import Counter
from functools import cache
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageOps

from shotfind.engine import IndexOptions, Library, Query, Step

SECONDS_EACH = 2
SIZE = (1280, 720)
QUICK = IndexOptions(model="resnet18", segmentation="codec")  # the key-frames have no part in reading the screen


def words_of(texts, letters):
    return {word for text in texts for word in re.findall(r"[^\W\d_]+", text.lower()) if len(word) >= letters}


def cpu_seconds():
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def read_screen(films, folder):
    """A library of the films, and the CPU time of back-filling their on-screen text, with the worker's start."""
    library = Library(folder / "library")
    library.index(films, QUICK)
    before = cpu_seconds()
    library.index(films, IndexOptions(screen_text=True, jobs=1))
    return library, cpu_seconds() - before


def written(library, word):
    return library.search(Query([Step(written=word)]), top=1000)


def signs(arguments, folder):
    pictures = sorted(arguments.signs.glob("*.jpg"))
    with av.open(folder / "signs.mp4", "w") as film:
        stream = film.add_stream("libx264", rate=2, width=SIZE[0], height=SIZE[1], options={"preset": "veryfast"})
        for picture in pictures:
            pixels = np.asarray(ImageOps.pad(Image.open(picture).convert("RGB"), SIZE))
            for _ in range(2 * SECONDS_EACH):
                film.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        film.mux(stream.encode())
    library, seconds = read_screen(folder / "signs.mp4", folder)
    with (arguments.signs / "words.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    numbers = {picture.name: number for number, picture in enumerate(pictures)}
    found = {
        (number, word): any(hit.start <= (number + 0.5) * SECONDS_EACH < hit.end for hit in written(library, word))
        for number, word in {(numbers[row["file"]], word) for row in rows for word in words_of([row["word"]], 5)}
    }
    half = len(pictures) // 2
    for name, part in (
        ("first half", range(half)),
        ("second half", range(half, len(pictures))),
        ("all", numbers.values()),
    ):
        results = [is_found for (number, _), is_found in found.items() if number in part]
        print(f"{name}: {sum(results)} of {len(results)} words, {np.mean(results):.1%}")
    print(f"{seconds:.0f} s of CPU")


@cache
def rapidocr():
    """With its defaults, but on one thread: idle threads would spin, and add to its CPU time."""
    from rapidocr import RapidOCR

    return RapidOCR(params={"EngineConfig.onnxruntime.intra_op_num_threads": 1, "Global.log_level": "critical"})


def baseline(film, path, cached_only):
    """By second, the lines that rapidocr read; and its CPU time. An unread second costs as much as the nearest."""
    rows = [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []
    read = {int(row["time"] + 1e-4): row for row in rows}
    with av.open(film) as container, path.open("a", buffering=1) as file:
        seconds = range(int(np.ceil(container.streams.video[0].duration * container.streams.video[0].time_base)))
        for frame in () if cached_only else container.decode(video=0):
            if (second := int(frame.time + 1e-4)) not in read:
                pixels, before = frame.to_ndarray(format="bgr24"), time.process_time()
                lines = list(rapidocr()(pixels).txts or ())
                read[second] = {"time": frame.time, "cpu": time.process_time() - before, "lines": lines}
                print(json.dumps(read[second]), file=file)
    cost = sum(read[min(read, key=lambda known: abs(known - second))]["cpu"] for second in seconds)
    return [row["lines"] for row in read.values()], len(seconds), cost


def films(arguments, folder):
    real, paths = set(arguments.words.read_text().lower().split()), sorted(arguments.films.glob("*.mp4"))
    arguments.cache.mkdir(exist_ok=True)
    library, spent = read_screen(paths, folder)
    total = Counter()
    for film in paths:
        frames, seconds, cost = baseline(film, arguments.cache / f"{film.stem}.jsonl", arguments.cached_only)
        theirs = Counter(word for lines in frames for word in words_of(lines, 4) & real)
        repeated = {word for word, times in theirs.items() if times > 1}
        ours = words_of((line.text for line in library.video(film).lines() if line.source == "screen"), 4) & real
        found = {word for word in theirs if any(hit.video.name == film.name for hit in written(library, word))}
        counts = Counter(frames=len(frames), seconds=seconds, cost=cost, theirs=len(theirs), found=len(found))
        counts.update(spelt=len(ours & set(theirs)), others=len(ours - set(theirs)))
        counts.update(repeated=len(repeated), repeated_found=len(repeated & found))
        report(film.name, counts)
        print("  missed:", *sorted(set(theirs) - found))
        total.update(counts)
    report("all", total)
    print(f"shotfind took {spent:.0f} s of CPU, and rapidocr {total['cost'] / spent:.1f} times as much")


def report(name, counts):
    def share(part, whole):
        return f"{counts[part]} of {counts[whole]} ({counts[part] / max(counts[whole], 1):.1%})"

    print(
        f"{name}: rapidocr takes {counts['cost']:.0f} s, judged by {share('frames', 'seconds')} frames. Its real words:"
        f" {share('found', 'theirs')} found, {share('spelt', 'theirs')} spelt alike; of those that it read twice,"
        f" {share('repeated_found', 'repeated')} found. {counts['others']} others were read."
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    for command, paths in ((signs, ["signs"]), (films, ["films", "words", "cache"])):
        own = commands.add_parser(command.__name__)
        own.set_defaults(command=command)
        for path in paths:
            own.add_argument(path, type=Path)
    own.add_argument("--cached-only", action="store_true", help="compare with those frames alone that CACHE has")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        arguments.command(arguments, Path(folder))


if __name__ == "__main__":
    main()
