"""The real app behind a pseudo-terminal, with the time at which each thing that it draws arrives."""

from __future__ import annotations

import math
import os
import pty
import re
import select
import subprocess
import sys
import tempfile
import termios
import time
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from shotfind.tui.state.layout import Panes

_CODES = re.compile(rb"\x1b\[(?:(\d+);(\d+)H|6n|0?c)")
_ANSWERS = {b"n": b"\x1b[1;1R", b"c": b"\x1b[?62;22c"}  # where the cursor is, and what the terminal is
_LONGEST_CODE = 10


class Stroke(NamedTuple):
    """The bytes from one move of the cursor to the next."""

    written: float
    arrived: float
    pane: str  # "text", "tiles", "sketch" or "other"
    size: int


class PseudoTerminal:
    """`rate` (bytes a second) and `delay` simulate a link with deep buffers, as SSH has.

    A `silent` one has no buffers and answers no questions: the app can only notice that its writes block.
    """

    def __init__(
        self,
        library: Path,
        size: tuple[int, int],
        rate: float = math.inf,
        delay: float = 0,
        silent: bool = False,
        program: Sequence[str] = ("-m", "shotfind.tui"),
    ) -> None:
        self._size, self._rate, self._delay, self._silent = size, rate, delay, silent
        self._panes = Panes.fit(*size)
        self._pane, self._free_at, self._unparsed = "other", 0.0, b""
        self._answers: deque[tuple[float, bytes]] = deque()
        self.strokes: list[Stroke] = []
        self._settings = tempfile.TemporaryDirectory()
        self._master, slave = pty.openpty()
        termios.tcsetwinsize(slave, size[::-1])
        inherited = {name: value for name, value in os.environ.items() if name not in ("TMUX", "COLUMNS", "LINES")}
        chosen = {"TERM": "xterm-256color", "COLORTERM": "truecolor", "XDG_CONFIG_HOME": self._settings.name}
        chosen["XDG_STATE_HOME"] = self._settings.name
        command = [sys.executable, *program, "--library", str(library)]
        self.started = time.monotonic()
        self.process = subprocess.Popen(
            command, stdin=slave, stdout=slave, stderr=slave, env=inherited | chosen, start_new_session=True
        )
        os.close(slave)

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self._master)
        self._settings.cleanup()

    def hang_up(self) -> None:
        """Close our end, as when SSH drops."""
        with open(os.devnull) as nothing:
            os.dup2(nothing.fileno(), self._master)

    def press(self, keys: str) -> float:
        """Forgets the strokes so far, and returns the time."""
        self.strokes = []
        now = time.monotonic()
        os.write(self._master, keys.encode())
        return now

    def of(self, pane: str) -> list[Stroke]:
        return [stroke for stroke in self.strokes if stroke.pane == pane]

    def wait(self, seconds: float, for_pane: str | None = None) -> None:
        end = time.monotonic() + seconds
        while (now := time.monotonic()) < end and not (for_pane and self.of(for_pane)):
            while self._answers and self._answers[0][0] <= now:
                os.write(self._master, self._answers.popleft()[1])
            if self._silent and now < self._free_at:
                time.sleep(self._free_at - now)
            elif select.select([self._master], [], [], min(end, *[at for at, _ in self._answers], end) - now)[0]:
                self._parse(os.read(self._master, 1024 if self._silent else 1 << 16))

    def wait_until_quiet(self, seconds: float) -> None:
        while (left := (self.strokes[-1].arrived if self.strokes else 0) + seconds - time.monotonic()) > 0:
            self.wait(left)

    def _parse(self, read: bytes) -> None:
        now, data = time.monotonic(), self._unparsed + read
        cut_code = re.search(rb"\x1b(\[[\d;]*)?\Z", data[-_LONGEST_CODE:])
        self._unparsed = cut_code[0] if cut_code else b""
        start = 0
        for code in _CODES.finditer(data):
            self._receive(now, code.start() - start)
            start = code.end()
            self._free_at = max(self._free_at, now) + len(code[0]) / self._rate
            if code[1]:
                self._pane = self._pane_at(int(code[2]) - 1, int(code[1]) - 1)
            elif not self._silent:
                self._answers.append((self._free_at + self._delay, _ANSWERS[code[0][-1:]]))
        self._receive(now, len(data) - len(self._unparsed) - start)

    def _receive(self, now: float, size: int) -> None:
        self._free_at = max(self._free_at, now) + size / self._rate
        if size > 1:  # a line feed draws nothing
            self.strokes.append(Stroke(now, self._free_at + self._delay, self._pane, size))

    def _pane_at(self, x: int, y: int) -> str:
        (width, height), panes = self._size, self._panes
        if x >= width - panes.side - 2:
            return "sketch" if height - 1 - panes.sketch <= y < height - 1 else "other"
        if y == 0:
            return "text" if x else "other"
        return "tiles" if x and 2 <= y < height - 1 - panes.seek_bar - panes.strip else "other"
