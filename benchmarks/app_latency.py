"""From a key press until the last byte of the tiles has been written, for the real app on a pseudo-terminal.

python benchmarks/app_latency.py LIBRARY [--size 140x40]
"""

from __future__ import annotations

import argparse
import json
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

import numpy as np
from pseudo_terminal import PseudoTerminal

PAGE_DOWN, PAGE_UP = "\x1b[6~", "\x1b[5~"
# Along the top row and back along two others, so that no position repeats and no edit is in a cache.
WALK = "l" * 12 + "jjj" + "h" * 12 + "jjj" + "l" * 10
PHRASE = "a tall green tree beside a wide stream of water"
PATIENCE, QUIET, WARM_UP = 2.0, 0.3, 5.0  # seconds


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


def measure(library_folder: Path, size: tuple[int, int] = (140, 40)) -> dict[str, float]:
    with closing(PseudoTerminal(Path(library_folder), size)) as terminal:
        terminal.wait(60, for_pane="sketch")
        first_paint = terminal.of("sketch")[0].written - terminal.started
        terminal.wait(WARM_UP)
        prepare(terminal, "\t5q")
        terminal.wait(120, for_pane="tiles")  # the first run after installing compiles the kernels
        prepare(terminal, "X1q ")
        one = latencies(terminal, WALK)
        prepare(terminal, " X2q3w4e5r6t7y8a9s5jd1c ")
        ten = latencies(terminal, WALK)
        prepare(terminal, " X5f")
        latencies(terminal, "qwertyasdgzxcvb")
        undo = latencies(terminal, "u" * 15 + "U" * 15)
        prepare(terminal, "X4T")
        first_word = latencies(terminal, PHRASE[:21])
        prepare(terminal, "\r8T")
        second_word = latencies(terminal, PHRASE[21:])
        prepare(terminal, "\r 1")
        moving = latencies(terminal, WALK)
        prepare(terminal, " X5f\r")
        paging = latencies(terminal, [PAGE_DOWN] * 10 + [PAGE_UP] * 10)
        prepare(terminal, "\x0e/\x7f")  # a new search, in the text box
        typing = latencies(terminal, f"the {PHRASE[2:]}")
    figures = {"first_paint_ms": round(1000 * first_paint, 1)}
    edits = {"edit_1_centroid": one, "edit_10_centroids": ten}
    words = {"first_word": first_word, "second_word": second_word, "move_word": moving, "typing": typing}
    for name, times in (edits | words | {"undo": undo, "paging": paging}).items():
        figures[f"{name}_keys"] = len(times)
        for share in (50, 95) if times else ():
            figures[f"{name}_p{share}_ms"] = round(float(np.percentile(times, share)), 1)
    figures["key_to_paint_p95_ms"] = max(figures["edit_1_centroid_p95_ms"], figures["edit_10_centroids_p95_ms"])
    return figures


def screen_size(text: str) -> tuple[int, int]:
    columns, rows = map(int, text.split("x"))
    return columns, rows


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("--size", type=screen_size, default=(140, 40))
    arguments = parser.parse_args()
    print(json.dumps(measure(arguments.library, arguments.size), indent=1))
