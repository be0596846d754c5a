"""The two themes. They are grey but for one accent, so that the colours on screen are the footage's."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from rich.color import Color as RichColor
from rich.style import Style
from textual import constants
from textual.theme import Theme as TextualTheme

from shotfind.engine import Color
from shotfind.tui.state.query.palette import luma
from shotfind.tui.terminal import palette


@dataclass(frozen=True)
class Theme:
    """Styles for the widgets that draw their own lines, and a Textual theme for the rest."""

    text: Style
    faint: Style
    accent: Style
    warning: Style
    selected: Style
    in_range: Style  # of the hits between a range's start and the cursor
    match: Style  # of the words that were searched for
    heading: Style
    label: Style  # of words on the canvas and on pictures
    paper: Color  # the sketch's canvas
    textual: TextualTheme


def _theme(name: str, back: str, panel: int, text: str, faint: str, accent: str, warning: str) -> Theme:
    grey = f"#{panel:02x}{panel:02x}{panel:02x}"
    textual = TextualTheme(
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
    return Theme(
        text=Style(color=text, bgcolor=back),
        faint=Style(color=faint, bgcolor=back),
        accent=Style(color=accent, bgcolor=back, bold=True),
        warning=Style(color=warning, bgcolor=back),
        selected=Style(color=back, bgcolor=accent, bold=True),
        in_range=Style(color=back, bgcolor=text),
        match=Style(color=accent, bgcolor=back, bold=True, underline=True),
        heading=Style(color=text, bgcolor=back, bold=True),
        label=Style(color=back, bgcolor=text),
        paper=(panel, panel, panel),
        textual=textual,
    )


# Every colour is one of the standard 256, so the themes look the same at either depth.
DARK = _theme("dark", "#121212", 0x30, "#d0d0d0", "#8a8a8a", "#ffaf5f", "#ff8787")
LIGHT = _theme("light", "#ffffff", 0xDA, "#262626", "#6c6c6c", "#005fd7", "#af0000")


@lru_cache(maxsize=4096)
def colored(foreground: Color | None, background: Color) -> Style:
    """Without a `foreground`, black or white: whichever shows better on that background."""
    if foreground is None:
        foreground = (0, 0, 0) if luma(background) > 125 else (255, 255, 255)
    if constants.COLOR_SYSTEM == "256":  # Rich's own choice turns red to orange, and forest to grey
        numbers = palette.nearest(np.array([foreground, background])).tolist()
        return Style.from_color(*(palette.rich_color(palette.NUMBERED + number) for number in numbers))
    return Style.from_color(RichColor.from_rgb(*foreground), RichColor.from_rgb(*background))
