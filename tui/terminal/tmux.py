"""Sees and draws through tmux, whose options are read but never changed."""

import os
import subprocess
from dataclasses import dataclass


@dataclass(frozen=True)
class Pane:
    terminal: str  # the name of the terminal that tmux runs in
    features: frozenset[str]  # what tmux believes of that terminal, such as RGB and sixel
    passthrough: bool
    visible: bool
    focused: bool  # the terminal's answers go to the pane with the focus
    origin: tuple[int, int]  # the column and row of its first cell in that terminal
    epoch: str  # changes when tmux has discarded output, or has had to redraw the pane
    client: str = ""  # changes when a terminal attaches


_FIELDS = (
    "#{client_termtype}",
    "#{client_termfeatures}",
    "#{allow-passthrough}",
    "#{&&:#{&&:#{session_attached},#{window_active}},#{==:#{pane_in_mode},0}}",
    "#{pane_active}",
    "#{pane_left}",
    "#{pane_top}",
    "#{?#{==:#{status-position},top},#{status},off}",
    "#{client_discarded} #{window_visible_layout}",
    "#{client_pid}",
)


def pane() -> Pane | None:
    """Ours; None unless tmux runs on this machine."""
    if "TMUX" not in os.environ:
        return None
    command = ["tmux", "display-message", "-p", "-t", os.environ.get("TMUX_PANE", ""), "|".join(_FIELDS)]
    try:
        line = subprocess.run(command, capture_output=True, text=True, timeout=1, check=True).stdout
        terminal, features, passthrough, visible, active, left, top, status, epoch, client = line.strip().split("|")
        origin = int(left), int(top) + int({"off": "0", "on": "1"}.get(status, status))
    except (OSError, ValueError, subprocess.SubprocessError):
        return None  # $TMUX outlives its server, or enters a container
    return Pane(
        terminal,
        frozenset(features.split(",")),
        passthrough=passthrough not in ("0", "off"),  # before 3.3 there is no such option, and all passes
        visible=visible == "1",
        focused=visible == active == "1",
        origin=origin,
        epoch=epoch,
        client=client,
    )


def wrap(sequence: str) -> str:
    """An escape sequence for tmux to hand to the terminal unread."""
    return "\x1bPtmux;" + sequence.replace("\x1b", "\x1b\x1b") + "\x1b\\"
