"""Each feature from a cold shell, in Python and in the app, at a usual size and at ten times that.

    python -m benchmarks.features SOURCE_LIBRARY FILM WORK [--cpu] [--ways WAY...]

WORK keeps the synthetic libraries, which the first run builds with the ffmpeg command. Python has its modules and
models loaded. The app's time runs from a key to the last thing that it draws.
"""

import argparse
import re
import resource
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks import feature_libraries, word_lookup
from benchmarks.feature_libraries import CLIPS, HOUR, long_video, working_copy
from benchmarks.pseudo_terminal import PseudoTerminal
from shotfind.engine import (
    Detail,
    Filters,
    Library,
    Query,
    Step,
    Thing,
    export_clips,
    format_transcript,
    write_query,
)
from shotfind.tui.screens.clips.export import FORMATS

SCALES = 1, 10
QUIET, PATIENCE = 0.2, 120  # seconds
VIDEO_FORMATS = "clips", "joined", "copy", "stills", "sheet"  # these decode, so they get the basket "few"
WORD = word_lookup.vocabulary()[50]
NEW_SEARCH, NEXT_VIEW, BY_NAME, ENTER, PAGE_UP = "\x0e/\x7f", "\x07", "\x0c", "\r", "\x1b[5~"
PLAYING = r"\.0*[1-9]\d* of 1?\d:00:00!"  # the clock has left the whole second at which the shot starts
_ESCAPES = re.compile(rb"\x1b\[[\d;?]*[A-Za-z]")


class Bench:
    """A working copy of one size's library."""

    def __init__(self, folder, scale, scratch):
        self.scale, self.scratch, self.long = scale, scratch, long_video(folder)
        self.folder = working_copy(folder / "library", scratch / "library")
        self.old = working_copy(folder / "old" / "library", scratch / "old")
        self.library = Library(self.folder)
        self.marks, self.change = list(self.library.basket), None
        self.late = scale * HOUR - 100.0
        self.placed = Query((Step(things=(Thing(0.2, 0.5, f"a tree {scratch.name[-3:]}"),)),))  # in no cache
        self.box = Query((Step(image=Detail(self.long, self.late, (0.3, 0.3, 0.7, 0.7))),))
        write_query(self.placed, scratch / "placed.json")
        write_query(self.box, scratch / "box.json")
        export_clips([mark.clip for mark in self.marks], "json", scratch / "list.json")

    def filled(self, text):
        return text.format(**vars(self), word=WORD, down="l" * (self.scale * CLIPS - 1))

    def move(self):
        self.change = self.library.basket.move(self.marks[-1], 0)

    def open_rarest(self):
        return self.library.subjects(min(self.library.subjects(), key=lambda subject: subject.shots))


class Feature(NamedTuple):
    """Keys go on from where the feature before has left the app. `|` waits for the screen, and the last are timed."""

    name: str
    shell: str | None
    python: Callable[[Bench], object]
    keys: str | None
    shows: str = ""  # a pattern that the app must draw; after a final `!` it goes on moving


def export(format, before="q"):
    basket = "few" if format in VIDEO_FORMATS else "clips"
    return Feature(
        f"Export `{format}`, {'3; 30' if basket == 'few' else '30; 300'} clips",
        f"basket export {basket} --format {format} --to {{scratch}}/out",
        lambda b: export_clips([mark.clip for mark in b.library.baskets[basket]], format, b.scratch / "out"),
        f"{before}|e|{PAGE_UP}{'j' * list(FORMATS).index(format)}|{ENTER}",
        "Wrote",
    )


FEATURES = [
    Feature("The archive's first page", "videos", lambda b: Library(b.folder).posters(top=128), "", "night"),
    Feature("`status`", "status", lambda b: b.library.status(), None),
    Feature(
        "The shots of a video of 1; 10 hours",
        None,
        lambda b: b.library.search(Query(filters=Filters(inside=(str(b.long),))), 128),
        f"{ENTER}|{ENTER}",
        "shot 1",
    ),
    Feature("… a frame late in it", None, lambda b: b.library.video(b.long).picture(b.late), "z|9"),
    Feature("… the player", None, lambda b: next(b.library.video(b.long).frames(b.late)), "z|p", PLAYING),
    Feature(
        "… its transcript",
        "transcript '{long}' --format vtt",
        lambda b: format_transcript(b.library.video(b.long).lines(), "vtt"),
        "q|W",
    ),
    Feature("A box", "search --sketch {scratch}/box.json", lambda b: b.library.search(b.box), f"q|Z|{ENTER}", "hit 1"),
    Feature(
        "A placed word",
        "search --sketch {scratch}/placed.json",
        lambda b: b.library.search(b.placed),
        f"{NEW_SEARCH}|\t4T|a tre|e",
    ),
    Feature(
        "A word that is said or written",
        "search '\"{word}\"'",
        lambda b: b.library.search(f'"{WORD}"'),
        f'{ENTER}|{NEW_SEARCH}|"{WORD[:-1]}|{WORD[-1]}',
        WORD,
    ),
    Feature("`in:`", "search in:day", lambda b: b.library.posters("in:day", 128), f"{NEW_SEARCH}|{BY_NAME}|d", "day"),
    Feature("Subjects", None, lambda b: b.library.subjects(), f"{NEW_SEARCH}|{NEXT_VIEW}", "subject 1"),
    Feature("… opening the rarest", None, Bench.open_rarest, f"{ENTER}|{'l' * 30}h|{ENTER}"),
    Feature("A basket of 30; 300 clips", "basket show", lambda b: list(b.library.basket), "b", "clips"),
    Feature("… moving the last to the top", None, Bench.move, "G|1"),
    Feature("… undoing that", None, lambda b: b.change.undo(), "u"),
    Feature("… trimming one", None, lambda b: b.library.basket.edit(b.marks[0], start=0), "<"),
    *(
        export(format, f"e|{'j' * (len(FORMATS) + 1)}{ENTER}|{{scratch}}/out{ENTER}|q" if format == "otio" else "q")
        for format in FORMATS
        if format not in VIDEO_FORMATS
    ),
    *(export(format, f"q|B|j{ENTER}" if format == "clips" else "q") for format in VIDEO_FORMATS),
    Feature(
        "Marking 30; 300 hits",
        "basket add {scratch}/list.json --to few",
        lambda b: b.library.baskets["few"].extend(b.marks),
        f"q|q|{NEW_SEARCH}|a tree|{ENTER}|{{down}}|:",
        "●",
    ),
]
UPGRADE = Feature("Opening a library of format 1", "videos", lambda b: Library(b.old).posters(top=128), "", "mp4")


def in_a_shell(bench, feature):
    folder = bench.old if feature is UPGRADE else bench.folder
    command = [sys.executable, "-m", "shotfind.tui", *shlex.split(bench.filled(feature.shell)), "--library", folder]
    wall, cpu = time.monotonic(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL, check=False)
    if done.returncode:
        sys.exit(f"{feature.name}: {done.stderr}")
    return time.monotonic() - wall, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu


def in_python(bench, feature):
    wall, cpu = time.monotonic(), time.process_time()
    feature.python(bench)
    return time.monotonic() - wall, time.process_time() - cpu


class App(PseudoTerminal):
    """Also keeps what has been drawn since the last key."""

    def __init__(self, library):
        super().__init__(library, (140, 40))
        self._drawn, self._process = b"", psutil.Process(self.process.pid)

    def _parse(self, read):
        self._drawn += read
        super()._parse(read)

    def run(self, keys, shows):
        """With no keys, it is timed from its start."""
        *before, last = keys.split("|")
        for some in before:
            self.press(some)
            self.settle()
        self._drawn, cpu = b"", self._cpu() if last else 0
        pressed = self.press(last) if last else self.started
        while not (self.strokes and re.search(shows.rstrip("!").encode(), _ESCAPES.sub(b"", self._drawn))):
            if time.monotonic() > pressed + PATIENCE:
                words = _ESCAPES.sub(b"", self._drawn).decode("ascii", "ignore").split()
                sys.exit(f"after {keys!r} the app does not show {shows!r}, but: {' '.join(words[-200:])}")
            self.wait(0.02)
        if last and not shows.endswith("!"):
            self.settle()
        times = self.strokes[-1].written - pressed, self._cpu() - cpu
        if not last:
            self.settle()  # it warms up
        return times

    def settle(self):
        """Until it neither draws nor works."""
        while True:
            before = self._cpu(), len(self.strokes)
            self.wait(QUIET)
            if self._cpu() - before[0] < 0.015 and len(self.strokes) == before[1]:
                return

    def _cpu(self):
        return sum(self._process.cpu_times()[:2])


def by_shell(bench, features):
    return {one.name: in_a_shell(bench, one) for one in features if one.shell}


def by_python(bench, features):
    return {one.name: in_python(bench, one) for one in features}


def by_app(bench, features):
    times = {}
    for folder, some in ((bench.folder, features[:-1]), (bench.old, features[-1:])):
        with closing(App(folder)) as app:
            times |= {one.name: app.run(bench.filled(one.keys), one.shows) for one in some if one.keys is not None}
        Library(folder).runs.stop()  # the app starts to back-fill an upgraded library
    return times


WAYS = {"shell": by_shell, "python": by_python, "app": by_app}


def measured(way, work, scale):
    with tempfile.TemporaryDirectory() as scratch:
        return WAYS[way](Bench(work / str(scale), scale, Path(scratch)), [*FEATURES, UPGRADE])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("source", "film", "work"):
        parser.add_argument(name, type=lambda text: Path(text).resolve())
    parser.add_argument("--cpu", action="store_true", help="give CPU time, as on a busy machine")
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=list(WAYS))
    arguments = parser.parse_args()
    for scale in SCALES:
        if not (folder := arguments.work / str(scale)).exists():
            feature_libraries.build(arguments.source, arguments.film, folder, scale)
    if "python" in arguments.ways:
        measured("python", arguments.work, SCALES[0])  # loads the modules and the models
    columns = {way: [measured(way, arguments.work, scale) for scale in SCALES] for way in arguments.ways}
    print("| Seconds at 10; 100 hours |", " | ".join(map(str.capitalize, columns)), "|")
    print("| --- " * (len(columns) + 1) + "|")
    for name, *_ in (*FEATURES, UPGRADE):
        cells = (
            "; ".join(f"{one[name][arguments.cpu]:.2f}" for one in both if name in one) for both in columns.values()
        )
        print(f"| {name} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
