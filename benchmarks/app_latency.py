"""From a key press until the last byte of the tiles has been written, for the real app on a pseudo-terminal.

    python benchmarks/app_latency.py LIBRARY [--size 140x40] [--indexing FOOTAGE]

With FOOTAGE, a second app gets most of the same keys while `shotfind index FOOTAGE` commits, which must take over a
minute. LIBRARY must be fully indexed, and is as before afterwards.
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
from pseudo_terminal import PseudoTerminal

from shotfind.engine import Library
from shotfind.engine.store.catalogue import FILE_NAME
from shotfind.engine.store.writer import writing

PAGE_DOWN, PAGE_UP = "\x1b[6~", "\x1b[5~"
# Along the top row and back along two others, so that no position repeats and no edit is in a cache.
WALK = "l" * 12 + "jjj" + "h" * 12 + "jjj" + "l" * 10
PHRASE = "a tall green tree beside a wide stream of water"
PATIENCE, QUIET, WARM_UP = 2.0, 0.3, 5.0  # seconds
Times = dict[str, list[float]]  # by the kind of key


def latencies(terminal: PseudoTerminal, keys: Iterable[str]) -> list[float]:
    """In milliseconds. A key that changes no tile has none."""
    found = []
    for key in keys:
        pressed = terminal.press(key)
        terminal.wait(PATIENCE, for_pane="tiles")
        terminal.wait_until_quiet(QUIET)
        found += [1000 * (stroke.written - pressed) for stroke in terminal.of("tiles")[-1:]]
    return found


def prepare(terminal: PseudoTerminal, keys: str) -> None:
    terminal.press(keys)
    terminal.wait(1.0)
    terminal.wait_until_quiet(QUIET)


def first_paint(terminal: PseudoTerminal) -> float:
    """In milliseconds. Returns once the app is warm, with the keys in the sketch."""
    terminal.wait(60, for_pane="sketch")
    painted = terminal.of("sketch")[0].written - terminal.started
    terminal.wait(WARM_UP)
    prepare(terminal, "\t5q")
    terminal.wait(120, for_pane="tiles")  # the first run after installing compiles the kernels
    return 1000 * painted


def main_keys(terminal: PseudoTerminal) -> Times:
    """They begin in the sketch, and end in the text box."""
    prepare(terminal, "X2q3w4e5r6t7y8a9s5jd1c ")
    times = {"edit_10_centroids": latencies(terminal, WALK)}
    prepare(terminal, " X4T")
    times["first_word"] = latencies(terminal, PHRASE[:21])
    prepare(terminal, "\r8T")
    times["second_word"] = latencies(terminal, PHRASE[21:])
    prepare(terminal, "\r X5f\r\x0e/\x7f")  # a new search, in the text box
    times["typing"] = latencies(terminal, f"the {PHRASE[2:]}")
    return times


def other_keys(terminal: PseudoTerminal) -> Times:
    """They begin in the text box."""
    prepare(terminal, "\x0e\t")
    prepare(terminal, "X1q ")
    times = {"edit_1_centroid": latencies(terminal, WALK)}
    prepare(terminal, " X5f")
    latencies(terminal, "qwertyasdgzxcvb")
    times["undo"] = latencies(terminal, "u" * 15 + "U" * 15)
    prepare(terminal, f"X4T{PHRASE[:21]}\r8T{PHRASE[21:]}\r 1")
    times["move_word"] = latencies(terminal, WALK)
    prepare(terminal, " X5f\r")
    times["paging"] = latencies(terminal, [PAGE_DOWN] * 10 + [PAGE_UP] * 10)
    return times


@contextmanager
def twin_of(library: Path) -> Iterator[Path]:
    """A catalogue of its own, over the same column files. An indexer only appends to them, which is cut off again."""
    try:
        with tempfile.TemporaryDirectory(dir=library.parent) as twin:
            shutil.copy(library / FILE_NAME, twin)
            shutil.copytree(library / "columns", Path(twin, "columns"), copy_function=os.link)
            yield Path(twin)
    finally:
        with writing(library):
            pass


def while_indexing(library: Path, footage: Path, size: tuple[int, int]) -> tuple[Times, int]:
    """With the number of commits meanwhile. The indexer has a session of its own, as in another terminal."""
    with twin_of(library) as twin, closing(PseudoTerminal(twin, size)) as terminal:
        first_paint(terminal)
        before, command = Library(twin).summary(), [sys.executable, "-m", "shotfind.tui", "index", "--library", twin]
        with subprocess.Popen([*command, footage], stderr=subprocess.DEVNULL, start_new_session=True) as indexer:
            try:
                while indexer.poll() is None and Library(twin).summary().key_frames == before.key_frames:
                    terminal.wait(1.0)
                first = Library(twin).summary().commits
                times = main_keys(terminal)
                if indexer.poll() is not None:
                    raise SystemExit(f"the indexer ended before the keys did, with status {indexer.returncode}")
            finally:
                indexer.send_signal(signal.SIGINT)
        return times, Library(twin).summary().commits - first


def percentiles(times: Times, prefix: str = "") -> dict[str, float]:
    figures: dict[str, float] = {}
    for name, some in times.items():
        figures[f"{prefix}{name}_keys"] = len(some)
        for share in (50, 95) if some else ():
            figures[f"{prefix}{name}_p{share}_ms"] = round(float(np.percentile(some, share)), 1)
    return figures


def measure(library: Path, size: tuple[int, int] = (140, 40), footage: Path | None = None) -> dict[str, float]:
    with closing(PseudoTerminal(library, size)) as terminal:
        figures = {"first_paint_ms": round(first_paint(terminal), 1)}
        figures |= percentiles(main_keys(terminal) | other_keys(terminal))
    figures["key_to_paint_p95_ms"] = max(figures["edit_1_centroid_p95_ms"], figures["edit_10_centroids_p95_ms"])
    if footage:
        times, figures["indexing_commits"] = while_indexing(library, footage, size)
        figures |= percentiles(times, "indexing_")
        for name in times:
            figures[f"indexing_{name}_ratio"] = round(figures[f"indexing_{name}_p95_ms"] / figures[f"{name}_p95_ms"], 2)
    return figures


def screen_size(text: str) -> tuple[int, int]:
    columns, rows = map(int, text.split("x"))
    return columns, rows


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("library", type=Path)
    parser.add_argument("--size", type=screen_size, default=(140, 40))
    parser.add_argument("--indexing", type=Path, metavar="FOOTAGE")
    arguments = parser.parse_args()
    print(json.dumps(measure(arguments.library.resolve(), arguments.size, arguments.indexing), indent=1))
