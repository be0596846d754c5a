"""A picture to print outside the app, by the best means that the terminal has."""

import random

from PIL import Image
from rich.style import Style

from shotfind.engine import Pixels
from shotfind.tui.terminal import cells, kitty, sixel
from shotfind.tui.terminal.detection import Terminal


def printed(picture: Pixels, columns: int, rows: int, terminal: Terminal) -> str:
    """Starts at the left edge and ends on the picture's last line, with no newline."""
    image = Image.fromarray(picture)
    if terminal.graphics == "kitty":
        columns, rows = terminal.fit(image.size, columns, min(rows, len(kitty.MARKS)))
        image_id = kitty.image_id(random.randrange(kitty.IDS))
        lines = kitty.placeholders(kitty.PlaceholderStyle(image_id, Style()), columns, rows)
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
    return cells.ansi(picture, columns, rows, terminal)
