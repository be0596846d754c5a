"""A picture to print outside the app, by the best means that the terminal has."""

import random

import numpy as np
import rich_pixels
from PIL import Image
from rich.console import Console
from rich.style import Style

from shotfind.engine import Pixels
from shotfind.tui.terminal import palette
from shotfind.tui.terminal.detection import Terminal
from shotfind.tui.terminal.graphics import cells, kitty, sixel
from shotfind.tui.terminal.internals import PlaceholderStyle


def printed(picture: Pixels, columns: int, rows: int, terminal: Terminal) -> str:
    """Starts at the left edge and ends on the picture's last line, with no newline."""
    image = Image.fromarray(picture)
    if terminal.graphics == "kitty":
        columns, rows = terminal.fit(image.size, columns, min(rows, len(kitty.MARKS)))
        image_id = kitty.image_id(random.randrange(kitty.IDS))
        lines = kitty.placeholders(PlaceholderStyle(image_id, Style()), columns, rows)
        return kitty.upload(image_id, image, columns, rows, terminal) + cells.escaped(lines)
    if terminal.graphics == "sixel":
        columns, rows = terminal.fit(image.size, *sixel.room(columns, rows, terminal))
        if terminal.tmux_sixel or not terminal.tmux:  # else tmux would wipe it when the pane scrolls
            # Terminals differ on where a picture leaves the cursor, so make room first and restore it.
            return (
                "\n" * rows
                + f"\x1b[{rows}A\x1b7{sixel.draw(picture, columns, rows, terminal)}\x1b8"
                + "\n" * (rows - 1)
            )
    columns, rows = terminal.fit(image.size, columns, rows)
    if terminal.graphics == "sextants":  # chosen by the user, who needs to see whether the font has them
        return cells.escaped(cells.block_lines(image, columns, rows, terminal))
    return _half_blocks(image, columns, rows, terminal.truecolor)


def _half_blocks(image: Image.Image, columns: int, rows: int, truecolor: bool) -> str:
    """Printed pictures end up in pagers and logs, so they use the one block glyph that every font has."""
    image = image.resize((columns, 2 * rows), Image.Resampling.BOX)
    if not truecolor:
        image = Image.fromarray(palette.COLORS[palette.nearest(np.asarray(image, np.int64))].astype(np.uint8))
    console = Console(
        width=columns, color_system="truecolor" if truecolor else "256", force_terminal=True, no_color=False
    )
    with console.capture() as capture:
        console.print(rich_pixels.Pixels.from_image(image), end="")
    return capture.get().removesuffix("\n")
