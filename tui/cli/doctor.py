"""`shotfind doctor`."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from shotfind.engine import Library, Pixels, ShotfindError, describe_machine
from shotfind.tui.cli.conventions import DONE, NOTHING_OR_FAILED, LibraryFolder
from shotfind.tui.printable import counted, printable, roughly

if TYPE_CHECKING:
    from shotfind.tui.terminal.detection import Terminal

_PICTURE_CELLS = (48, 12)
_GRAPHICS = {
    "kitty": "real pixels everywhere (kitty placeholders)",
    "sixel": "real pixels (sixel) once the keys rest, quadrant blocks until then",
    "sextants": "sextant blocks",
    "quadrants": "quadrant blocks",
}


def doctor(library: LibraryFolder = None) -> int:
    """Show the device, decoder, models, library, settings and what the terminal can draw."""
    from shotfind.tui.settings import Settings, read_settings, settings_path
    from shotfind.tui.terminal.detection import detect

    status, settings = DONE, Settings()
    _show_machine()
    try:
        _show_library(Library(library))
    except ShotfindError as error:
        status = _show_fault("library", error)
    try:
        settings = read_settings()
        _show("settings", f"{settings_path()}{'' if settings_path().exists() else ' (absent: using the defaults)'}")
    except ShotfindError as error:
        status = _show_fault("settings", error)
    if sys.stdout.isatty():
        _show_terminal(detect(settings.graphics, settings.colors))
    else:
        _show("terminal", "none: the output goes to a file or a pipe")
    return status


def _show(topic: str, fact: object) -> None:
    print(f"{topic:10}{printable(fact)}", flush=True)


def _show_fault(topic: str, error: ShotfindError) -> int:
    _show(topic, f"FAULT: {error}")
    return NOTHING_OR_FAILED


def _show_machine() -> None:
    machine = describe_machine()
    _show("device", f"{machine.device}, with {counted(machine.cores, 'core')}")
    if machine.device_warning:
        _show("", machine.device_warning)
    decoding = "NVDEC and the CPU" if machine.nvdec else "the CPU (no NVDEC)"
    _show("decoder", f"PyAV {machine.pyav} with FFmpeg {machine.ffmpeg}, on {decoding}")
    states = (f"{name} {'downloaded' if has else 'not downloaded'}" for name, has in machine.downloaded.items())
    _show("models", ", ".join(states))


def _show_library(library: Library) -> None:
    states, summary = Counter(file.state for file in library.files()), library.summary()
    _show("library", library.folder)
    if not states:
        _show("", "empty: run `shotfind index FOLDER`")
        return
    frames = counted(summary.key_frames, "key-frame")
    _show("", f"{roughly(summary.seconds)} in {frames}, {summary.embedded:,} seen by {summary.model}")
    _show("", "files: " + ", ".join(f"{count:,} {state}" for state, count in states.most_common()))


def _show_terminal(terminal: Terminal) -> None:
    from shotfind.tui.terminal.inline import printed

    name = (terminal.name or "unnamed") + (", through tmux" if terminal.tmux else "")
    colors = "24-bit colour" if terminal.truecolor else "256 colours"
    _show("terminal", f"{name}, {colors}, {'light' if terminal.light else 'dark'}")
    _show("pictures", _GRAPHICS[terminal.graphics])
    for advice in _tmux_advice(terminal):
        _show("tmux", advice)
    print("\nYou should see a round disc, on a smooth rainbow, above a grey ramp:")
    print(printed(_test_card(), *_PICTURE_CELLS, terminal))


def _tmux_advice(terminal: Terminal) -> Iterator[str]:
    from shotfind.tui.terminal import tmux

    if not terminal.tmux:
        return
    pane = tmux.pane()
    if terminal.graphics == "quadrants" and not (pane and pane.passthrough):
        yield "if your terminal has real pixels, add to ~/.tmux.conf: set -g allow-passthrough on"
    if terminal.graphics == "sixel" and pane and not pane.passthrough:
        yield "for real pixels in the tiles too, add to ~/.tmux.conf: set -g allow-passthrough on"
    if pane and "RGB" not in pane.features:
        yield "if the rainbow has bands, add to ~/.tmux.conf: set -as terminal-features ',*:RGB'"
    if terminal.graphics == "sixel" and not terminal.tmux_sixel:
        yield "this tmux has no sixel of its own, so it shows in the app only; the picture below is blocks"


def _test_card() -> Pixels:
    """Shows up a wrong aspect, too few colours and tinted greys."""
    import numpy as np

    y, x = np.mgrid[:180, :320]
    hue = x[..., None] / 320 - np.array([0, 1 / 3, 2 / 3])
    card = 127.5 + 127.5 * np.cos(2 * np.pi * hue)
    card[144:] = x[144:, :, None] * 255 / 319
    radius = np.hypot(x - 160, y - 72)
    card[radius < 60] = 0
    card[radius < 52] = 255
    return np.asarray(card, np.uint8)
