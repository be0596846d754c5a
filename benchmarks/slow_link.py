"""The real app over a simulated link of 2 Mbit/s with 100 ms of delay.

python benchmarks/slow_link.py LIBRARY [--size 140x40] [--silent]

With SHOTFIND_GRAPHICS=sixel, a page is complete once its tiles are in real pixels.
"""

from __future__ import annotations

import argparse
import json
from contextlib import closing
from itertools import takewhile
from pathlib import Path

from app_latency import screen_size
from pseudo_terminal import PseudoTerminal

RATE, DELAY = 250_000, 0.1  # bytes a second; seconds
KEY_GAP, WORD_GAP = 0.12, 0.4  # seconds: 100 words a minute, and a pause in which a page sets out
WORDS = ("dog ", "beach ", "candle ", "car ", "table")


def typing(terminal: PseudoTerminal) -> dict[str, float]:
    """A page is stale if it sets out between two letters of a word."""
    echoes, stale = [], 0
    for word in WORDS:
        for number, letter in enumerate(word, 1):
            pressed = terminal.press(letter)
            terminal.wait(KEY_GAP)
            terminal.wait(5, for_pane="text")
            echo = terminal.of("text")[0]
            echoes.append(echo.arrived - pressed)
            stale += sum(stroke.size for stroke in terminal.of("tiles") if stroke.written > echo.written)
            if number == len(word):
                terminal.wait(WORD_GAP - KEY_GAP)
    echoes.sort()
    return {
        "echo_median_ms": round(1000 * echoes[len(echoes) // 2]),
        "echo_worst_ms": round(1000 * echoes[-1]),
        "stale_tile_bytes": stale,
    }


def hesitating(terminal: PseudoTerminal) -> dict[str, float]:
    """Keys that come after a rest, while a terminal with sixel is being sent the pixels of a page."""
    echoes = []
    terminal.press("\x0e")
    for number, letter in enumerate("".join(WORDS[:3]).replace(" ", "")):
        terminal.wait(1.2 + 0.1 * number)
        pressed = terminal.press(letter)
        terminal.wait(5, for_pane="text")
        echoes.append(terminal.of("text")[0].arrived - pressed)
    echoes.sort()
    return {
        "echo_after_rest_median_ms": round(1000 * echoes[len(echoes) // 2]),
        "echo_after_rest_worst_ms": round(1000 * echoes[-1]),
    }


def sketching(terminal: PseudoTerminal) -> dict[str, float]:
    """Carries one of three centroids about."""
    terminal.press("\x0e\t2q8t4e ")
    terminal.wait(2)
    sizes, pages = [], []
    for key in "lllkkjjjjh":
        terminal.wait_until_quiet(0.5)
        pressed = terminal.press(key)
        terminal.wait(2, for_pane="tiles")
        terminal.wait_until_quiet(0.5)
        sizes.append(sum(s.size for s in takewhile(lambda stroke: stroke.pane != "tiles", terminal.strokes)))
        pages += [stroke.arrived - pressed for stroke in terminal.of("tiles")[-1:]]
    return {"sketch_move_worst_bytes": max(sizes), "results_worst_ms": round(1000 * max(pages))}


def measure(library: Path, size: tuple[int, int], silent: bool) -> dict[str, float]:
    with closing(PseudoTerminal(library, size, RATE, DELAY, silent)) as terminal:
        terminal.wait(60, for_pane="tiles")
        terminal.wait(5)
        terminal.wait_until_quiet(1)
        return typing(terminal) | hesitating(terminal) | sketching(terminal)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("--size", type=screen_size, default=(140, 40))
    parser.add_argument("--silent", action="store_true", help="no buffers, and a terminal that never answers")
    arguments = parser.parse_args()
    print(json.dumps(measure(arguments.library, arguments.size, arguments.silent), indent=1))
