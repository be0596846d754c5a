"""What the terminal can draw."""

import os
from dataclasses import dataclass
from typing import Literal

Graphics = Literal["kitty", "sixel", "sextants", "quadrants"]


@dataclass(frozen=True)
class Terminal:
    graphics: Graphics = "quadrants"
    truecolor: bool = True
    cell_size: tuple[int, int] = (8, 16)  # pixels across and down
    tmux: bool = False
    light: bool = False

    def fit(self, size: tuple[int, int], columns: int, rows: int) -> tuple[int, int]:
        """The most cells, within `columns` × `rows`, that have the aspect of a picture of `size` pixels."""
        across, down = size[0] / self.cell_size[0], size[1] / self.cell_size[1]
        scale = min(columns / across, rows / down)
        return max(1, round(across * scale)), max(1, round(down * scale))


def detect(graphics: str = "auto", colors: str = "auto") -> Terminal:
    """Call this before importing Textual, which reads its colour depth from the environment once."""
    truecolor = colors != "256"
    os.environ["TEXTUAL_COLOR_SYSTEM"] = "truecolor" if truecolor else "256"
    return Terminal(
        "sextants" if graphics == "sextants" else "quadrants", truecolor, tmux="TMUX" in os.environ
    )
