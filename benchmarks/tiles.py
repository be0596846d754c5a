"""Time a new page of tiles against rich-pixels' own renderer: python benchmarks/tiles.py FOOTAGE"""

import argparse
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import numpy as np
import rich_pixels
from PIL import Image
from rich.console import Console
from rich.segment import Segment
from textual.strip import Strip

from shotfind.engine import Pixels
from shotfind.engine.media.discovery import find_videos
from shotfind.engine.media.video.playback import frames
from shotfind.engine.media.video.probe import probe
from shotfind.tui.terminal.detection import Terminal
from shotfind.tui.terminal.graphics.painter import Painter

TILES, COLUMNS, ROWS = 30, 25, 7
Draw = Callable[[Pixels], list[Strip]]


def thumbnail(path: str) -> Pixels:
    _, picture = next(frames(probe(path), start=0.5))
    return np.asarray(Image.fromarray(picture).resize((320, 180), Image.Resampling.BOX))


def peer(picture: Pixels) -> list[Strip]:
    segments = rich_pixels.HalfcellRenderer().render(Image.fromarray(picture), (COLUMNS, 2 * ROWS))
    return [Strip(line, COLUMNS) for line in Segment.split_lines(segments)]


def ours(terminal: Terminal) -> Draw:
    painter = Painter(terminal, write=print)
    return lambda picture: painter.strips(object(), picture, COLUMNS, ROWS)


def time_page(draw: Draw, pictures: list[Pixels], colors: str) -> tuple[float, float, int]:
    """CPU milliseconds to strips, and on to the bytes that Textual writes; and how many those are."""
    console = Console(color_system="256" if colors == "256" else "truecolor")
    Strip.render_ansi.cache_clear()  # every round is a new page
    start = time.process_time()
    strips = [strip for picture in pictures for strip in draw(picture)]
    drawn = time.process_time()
    sent = "".join(strip.render(console) for strip in strips).encode()
    return 1000 * (drawn - start), 1000 * (time.process_time() - start), len(sent)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("footage", type=Path, nargs="+")
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()
    pictures = [thumbnail(file.path) for file in islice(find_videos(arguments.footage), TILES)]
    print(f"{len(pictures)} tiles of {COLUMNS}×{ROWS} cells; least CPU time of {arguments.rounds} rounds")
    for colors in ("truecolor", "256"):
        truecolor = colors == "truecolor"
        renderers = {
            "rich-pixels": peer,
            "quadrants": ours(Terminal("quadrants", truecolor)),
            "sextants": ours(Terminal("sextants", truecolor)),
        }
        rounds = [[time_page(draw, pictures, colors) for draw in renderers.values()] for _ in range(arguments.rounds)]
        best = np.min(rounds, axis=0)
        for name, (to_strips, to_bytes, size) in zip(renderers, best, strict=True):
            print(
                f"{colors:10}{name:12} to strips {to_strips:6.1f} ms ({best[0, 0] / to_strips:4.1f}×)"
                f"  to bytes {to_bytes:6.1f} ms ({best[0, 1] / to_bytes:4.1f}×)"
                f"  {size / (len(pictures) * COLUMNS * ROWS):4.1f} bytes a cell"
            )


if __name__ == "__main__":
    main()
