"""Copies text to the clipboard of the machine that the user sits at, also through SSH and tmux."""

import asyncio
import os
from base64 import b64encode
from contextlib import suppress
from subprocess import DEVNULL, PIPE
from typing import Any

from textual.app import App

from shotfind.tui.terminal.internals import set_local_clipboard, write_raw


def copy(app: App[Any], text: str) -> None:
    """Returns at once. Terminals may refuse without a word, so it also shows what was copied."""
    data = os.fsencode(text)  # a file name keeps its own bytes, whatever their encoding
    set_local_clipboard(app, text)
    write_raw(app, f"\x1b]52;c;{b64encode(data).decode()}\a")
    app.notify(text, title="Copied")
    if "TMUX" in os.environ:
        app.run_worker(_load_tmux_buffer(data), group="clipboard")


async def _load_tmux_buffer(data: bytes) -> None:
    """By default tmux drops a program's OSC 52, but sends its own."""
    with suppress(FileNotFoundError):  # a container can inherit $TMUX without the program
        tmux = await asyncio.create_subprocess_exec(
            "tmux", "load-buffer", "-w", "-", stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL
        )
        await tmux.communicate(data)
