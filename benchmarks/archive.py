"""The views of the archive on a large library, such as one that `synthetic.build` makes.

python benchmarks/archive.py LIBRARY [--build-from REAL_LIBRARY]
"""

from __future__ import annotations

import argparse
import json
import time
from contextlib import closing
from pathlib import Path

import numpy as np
from app_latency import PAGE_DOWN, latencies, prepare
from pseudo_terminal import PseudoTerminal
from synthetic import build

from shotfind.engine import ORDERS, Library, Subject

NAMES = "3", "31", "314", "3141", "31415", "27", "271", "2718", "9m4", "synth 77"
TOP = 128  # as the app asks


def timed(figures, name, work):
    """In milliseconds on the clock, and of all this process's threads on a core."""
    began, spent = time.perf_counter(), time.process_time()
    result = work()
    figures[name] = {
        "ms": round(1000 * (time.perf_counter() - began)),
        "cpu_ms": round(1000 * (time.process_time() - spent)),
    }
    return result


def in_the_engine(folder):
    library, figures = Library(folder), {}
    timed(figures, "open", library.summary)
    for order in ORDERS:
        timed(figures, f"first_by_{order}", lambda order=order: library.posters(top=TOP, order=order))
    timed(figures, "first_name", lambda: library.posters("in:0", TOP))
    timed(figures, f"{len(NAMES)}_names", lambda: [library.posters(f'in:"{name}', TOP) for name in NAMES])
    within, level = None, 1
    while isinstance(
        within := timed(figures, f"subjects_level_{level}", lambda one=within: library.subjects(one))[0], Subject
    ):
        level += 1
    timed(figures, "smallest_subject", lambda: library.subjects(min(library.subjects(), key=lambda one: one.shots)))
    return figures


def in_the_app(folder):
    with closing(PseudoTerminal(folder, (140, 40))) as terminal:
        terminal.wait(120, for_pane="tiles")
        figures = {"first_posters_ms": round(1000 * (terminal.of("tiles")[0].written - terminal.started))}
        terminal.wait(20)  # the text model and the kernels load
        prepare(terminal, "\x0c")
        typing = latencies(terminal, "".join(name + "\x7f" * len(name) for name in ("3141", "2718", "1618")))
        prepare(terminal, "\x0c\r")
        paging = latencies(terminal, [PAGE_DOWN] * 20)
    for name, times in {"name_key": typing, "paging": paging}.items():
        figures |= {f"{name}_p{share}_ms": round(float(np.percentile(times, share))) for share in (50, 95)}
    return figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("--build-from", type=Path, help="first make LIBRARY: 40,000 videos and a million key-frames")
    arguments = parser.parse_args()
    if arguments.build_from:
        build(arguments.build_from, arguments.library, 1_000_000, 40_000, lxtube=False)
    print(json.dumps(in_the_engine(arguments.library) | in_the_app(arguments.library), indent=1))
