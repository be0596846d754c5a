"""The two themes. They are grey but for one accent, so that the colours on screen are the footage's."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from rich.color import Color as RichColor
from rich.style import Style
from textual import constants
from textual.theme import Theme

from shotfind.engine import Color
from shotfind.tui.terminal import palette
from shotfind.tui.terminal.styles import NUMBERED, rich_color


@dataclass(frozen=True)
class Inks:
    """For the widgets that draw their own lines."""

    text: Style
    faint: Style
    accent: Style
    warning: Style
    selected: Style
    paper: Color  # the sketch's canvas
    theme: Theme


def _inks(name: str, back: str, panel: int, text: str, faint: str, accent: str, warning: str) -> Inks:
    grey = f"#{panel:02x}{panel:02x}{panel:02x}"
    theme = Theme(
        name=f"shotfind-{name}",
        dark=name == "dark",
        primary=accent,
        accent=accent,
        warning=warning,
        foreground=text,
        background=back,
        surface=grey,
        panel=grey,
    )
    return Inks(
        text=Style(color=text, bgcolor=back),
        faint=Style(color=faint, bgcolor=back),
        accent=Style(color=accent, bgcolor=back, bold=True),
        warning=Style(color=warning, bgcolor=back),
        selected=Style(color=back, bgcolor=accent, bold=True),
        paper=(panel, panel, panel),
        theme=theme,
    )


# Every colour is one of the standard 256, so the themes look the same at either depth.
DARK = _inks("dark", "#121212", 0x30, "#d0d0d0", "#8a8a8a", "#ffaf5f", "#ff8787")
LIGHT = _inks("light", "#ffffff", 0xDA, "#262626", "#6c6c6c", "#005fd7", "#af0000")


@lru_cache(maxsize=4096)
def colored(ink: Color | None, ground: Color) -> Style:
    """Without an `ink`, black or white: whichever shows better on that ground."""
    if ink is None:
        red, green, blue = ground
        ink = (0, 0, 0) if 0.3 * red + 0.59 * green + 0.11 * blue > 125 else (255, 255, 255)
    if constants.COLOR_SYSTEM == "256":  # Rich's own choice turns red to orange, and forest to grey
        numbers = palette.nearest(np.array([ink, ground])).tolist()
        return Style.from_color(*(rich_color(NUMBERED + number) for number in numbers))
    return Style.from_color(RichColor.from_rgb(*ink), RichColor.from_rgb(*ground))
