"""What the terminal can draw."""

import fcntl
import os
import re
import struct
import termios
from dataclasses import dataclass, replace
from typing import Literal, cast, get_args

from shotfind.tui.terminal import probe, tmux
from shotfind.tui.terminal.probe import Answers, Probe

Graphics = Literal["kitty", "sixel", "sextants", "quadrants"]
GRAPHICS = ("auto", *get_args(Graphics))
COLORS = ("auto", "truecolor", "256")

SLOW_ROUND_TRIP = 0.03  # seconds
_TRUECOLOR_TERMS = re.compile("alacritty|contour|direct|foot|ghostty|kitty|rio|wezterm")
_QUESTIONS = probe.NAME + probe.BACKGROUND + probe.CELL_SIZE + probe.SIXEL_LIMITS


@dataclass(frozen=True)
class Terminal:
    graphics: Graphics = "quadrants"
    truecolor: bool = True
    cell_size: tuple[int, int] = (8, 16)  # pixels across and down
    tmux: bool = False
    light: bool = False
    name: str = ""  # as the terminal gives it; inside tmux, the terminal that tmux runs in
    tmux_sixel: bool = False  # tmux draws sixel itself, so it needs no passthrough
    passes_sixel: bool = False  # tmux hands sixel to a terminal that draws it
    sixel_colors: int = 256
    sixel_side: int = 1000  # pixels: the terminal cuts off a larger picture
    slow_link: bool = False  # pictures are sent later and in fewer colours
    typed: str = ""  # keys pressed before or during the probe, which had to read them

    def for_the_app(self) -> "Terminal":
        """Its screen never scrolls, so it needs no tmux to keep its pictures, and can have more by passthrough."""
        return replace(self, tmux_sixel=self.tmux_sixel and not self.passes_sixel)

    @property
    def keeps_sixel(self) -> bool:
        """Text does not replace a picture: tmux keeps it above, and Konsole below, where the next picture bares it."""
        return self.tmux_sixel or self.name.startswith("Konsole")

    @property
    def sharpens_tiles(self) -> bool:
        """tmux holds only a few pictures of its own, and sends them all again whenever one changes."""
        return self.graphics == "sixel" and not self.tmux_sixel

    def fit(self, size: tuple[int, int], columns: int, rows: int) -> tuple[int, int]:
        """The most cells, within `columns` × `rows`, that have the aspect of a picture of `size` pixels."""
        across, down = size[0] / self.cell_size[0], size[1] / self.cell_size[1]
        scale = min(columns / across, rows / down)
        return max(1, round(across * scale)), max(1, round(down * scale))


def detect(graphics: str = "auto", colors: str = "auto") -> Terminal:
    """Call this before importing Textual, which reads its colour depth from the environment once."""
    terminal = _from_environment()
    if probe.can_probe():
        with probe.probing() as asker:
            if asker.answers_within(_first_wait()):
                terminal = _from_answers(terminal, asker)
        terminal = replace(terminal, typed=asker.typed)
    if graphics != "auto":
        terminal = replace(terminal, graphics=cast(Graphics, graphics))
    if colors != "auto":
        terminal = replace(terminal, truecolor=colors == "truecolor")
    os.environ["TEXTUAL_COLOR_SYSTEM"] = "truecolor" if terminal.truecolor else "256"
    return terminal


def has_placeholders(name: str) -> bool:
    """No question reveals kitty's Unicode placeholders: WezTerm, Konsole and iTerm2 have only the rest."""
    if version := re.match(r"kitty\((\d+)\.(\d+)", name):
        return (int(version[1]), int(version[2])) >= (0, 28)
    return name.lower().startswith("ghostty")


def window_cell_size() -> tuple[int, int] | None:
    """From the window's size in pixels, which SSH and tmux pass on when the terminal gives it."""
    if not os.isatty(probe.STDOUT):
        return None
    rows, columns, width, height = struct.unpack("4H", fcntl.ioctl(probe.STDOUT, termios.TIOCGWINSZ, bytes(8)))
    return (width // columns, height // rows) if 0 < columns <= width and 0 < rows <= height else None


def _first_wait() -> float:
    """Seconds. A real terminal answers in the end, but a bare pseudo-terminal must not delay the start."""
    real = {"SSH_CONNECTION", "TMUX", "WINDOWID", "TERM_PROGRAM"} & os.environ.keys()
    return probe.PATIENCE / 2 if real or _TRUECOLOR_TERMS.search(os.environ.get("TERM", "")) else 0.25


def _from_environment() -> Terminal:
    term = os.environ.get("TERM", "")
    in_tmux = "TMUX" in os.environ or term.startswith("tmux")
    declared = os.environ.get("COLORTERM") in ("truecolor", "24bit") or bool(_TRUECOLOR_TERMS.search(term))
    # tmux takes RGB, and reduces it for those of its terminals that need that.
    return Terminal(truecolor=declared or in_tmux, tmux=in_tmux)


def _from_answers(terminal: Terminal, asker: Probe) -> Terminal:
    inner = outer = asker.ask(_QUESTIONS + probe.ERASE_LINE + probe.ATTRIBUTES)
    in_tmux = inner.name.startswith("tmux")
    name, placeholders, sixel = inner.name, has_placeholders(inner.name), inner.sixel
    tmux_sixel = passes_sixel = False
    if in_tmux:
        pane = tmux.pane()
        outer = _ask_through_tmux(asker, pane)
        name = outer.name or (pane.terminal if pane else "")
        placeholders = has_placeholders(name) and (pane is None or pane.passthrough)
        passes_sixel = outer.sixel and pane is not None  # passthrough needs the pane's position
        tmux_sixel = inner.sixel and ("sixel" in pane.features if pane else outer.sixel)
        sixel = passes_sixel or tmux_sixel
    placeholders &= "NO_COLOR" not in os.environ  # Textual would turn the ids, which are colours, to grey
    # tmux answers for itself at once, and any one answer may be late for a busy terminal.
    round_trip = asker.round_trips[-1] if in_tmux else min(asker.round_trips)
    cell_size = outer.cell_size or inner.cell_size or window_cell_size()
    return Terminal(
        graphics="kitty" if placeholders else "sixel" if sixel and cell_size else "quadrants",
        # Every terminal recent enough to give its name takes RGB.
        truecolor=terminal.truecolor or bool(inner.name) or _keeps_rgb(asker),
        cell_size=cell_size or terminal.cell_size,
        tmux=in_tmux,
        light=outer.light or inner.light,
        name=name,
        tmux_sixel=tmux_sixel,
        passes_sixel=passes_sixel,
        slow_link=round_trip > SLOW_ROUND_TRIP,
        sixel_colors=outer.sixel_colors or terminal.sixel_colors,
        sixel_side=outer.sixel_side or terminal.sixel_side,
    )


def _keeps_rgb(asker: Probe) -> bool:
    """Asked only in doubt, since tmux mistakes the question for a sixel picture."""
    return asker.ask(probe.KEEPS_RGB + probe.ERASE_LINE + probe.ATTRIBUTES).keeps_rgb


def _ask_through_tmux(asker: Probe, pane: tmux.Pane | None) -> Answers:
    questions = tmux.wrap(_QUESTIONS + probe.ATTRIBUTES)
    if pane is None:  # tmux is on the user's side of SSH, and only silence shows that passthrough is off
        return asker.ask(questions, seconds=2 * asker.round_trips[-1] + 0.1)
    if not (pane.passthrough and pane.focused):
        return Answers()
    return asker.ask(questions)
