"""Asks the terminal questions, before Textual takes over its input."""

import os
import re
import select
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

STDIN, STDOUT = 0, 1
PATIENCE = 3.0  # seconds, once the terminal is known to answer

NAME = "\x1b[>0q"  # XTVERSION
BACKGROUND = "\x1b]11;?\x1b\\"
CELL_SIZE = "\x1b[16t"
SIXEL_LIMITS = "\x1b[?1;1;0S\x1b[?2;4;0S"  # XTSMGRAPHICS: colour registers, largest picture
KEEPS_RGB = "\x1b[48;2;1;2;3m\x1bP$qm\x1b\\\x1b[m"  # DECRQSS: sets a colour and reads it back
ATTRIBUTES = "\x1b[c"  # DA1, which all terminals answer. They answer in order, so it goes last
ERASE_LINE = "\r\x1b[K"  # a few terminals print the questions that they do not know

_POSITION = re.compile(rb"\x1b\[\d+;\d+R")
_ATTRIBUTES = re.compile(rb"\x1b\[\?[\d;]*c")
_ANSWER = re.compile(rb"\x1b[P\]][^\x1b\a]*(?:\x1b\\|\a)|\x1b\[\??[\d;]*[cRSt]")


@dataclass(frozen=True)
class Answers:
    text: str = ""

    @property
    def name(self) -> str:
        """Such as `kitty(0.41.1)` or `tmux 3.5a`."""
        return "".join(self._find(r"\x1bP>\|([ -~]*)"))

    @property
    def sixel(self) -> bool:
        return any("4" in attributes.split(";") for attributes in self._find(r"\x1b\[\?\d+;([\d;]*)c"))

    @property
    def keeps_rgb(self) -> bool:
        return bool(self._find(r"\x1bP1\$r[^\x1b]*(1[:;]2[:;]3)"))

    @property
    def light(self) -> bool:
        channels = self._find(r"\x1b\]11;rgba?:([\da-fA-F]+)/([\da-fA-F]+)/([\da-fA-F]+)")
        levels = [int(digits, 16) / (16 ** len(digits) - 1) for digits in channels]
        return sum(level * share for level, share in zip(levels, (0.299, 0.587, 0.114), strict=False)) > 0.5

    @property
    def cell_size(self) -> tuple[int, int] | None:
        found = self._find(r"\x1b\[6;([1-9]\d*);([1-9]\d*)t")
        return (int(found[1]), int(found[0])) if found else None

    @property
    def sixel_colors(self) -> int | None:
        found = self._find(r"\x1b\[\?1;0;([1-9]\d*)S")
        return int(found[0]) if found else None

    @property
    def sixel_side(self) -> int | None:
        return min(map(int, self._find(r"\x1b\[\?2;0;([1-9]\d*);([1-9]\d*)S")), default=None)

    def _find(self, pattern: str) -> tuple[str, ...]:
        match = re.search(pattern, self.text)
        return match.groups() if match else ()


class Probe:
    def __init__(self) -> None:
        self._received = b""
        self.round_trips: list[float] = []  # seconds, of each exchange that was answered

    @property
    def typed(self) -> str:
        """The keys that arrived among the answers, with Enter as the terminal sent it."""
        return _ANSWER.sub(b"", self._received).decode(errors="ignore").replace("\n", "\r")

    def answers_within(self, seconds: float) -> bool:
        """Asks for the cursor's position: the one answer that Textual will not type out if it comes late."""
        return bool(_POSITION.search(self._exchange("\x1b[6n", _POSITION, seconds)))

    def ask(self, questions: str, seconds: float = PATIENCE) -> Answers:
        """`questions` must include ATTRIBUTES, whose answer ends the wait."""
        return Answers(self._exchange(questions, _ATTRIBUTES, seconds).decode(errors="ignore"))

    def _exchange(self, questions: str, last: re.Pattern[bytes], seconds: float) -> bytes:
        os.write(STDOUT, questions.encode())
        start, received = time.monotonic(), b""
        while (left := start + seconds - time.monotonic()) > 0:
            if not select.select([STDIN], [], [], left)[0] or not (chunk := os.read(STDIN, 4096)):
                break
            received += chunk
            if last.search(received):
                self.round_trips.append(time.monotonic() - start)
                break
        self._received += received
        return received


def can_probe() -> bool:
    """False in a pipe, in a background job, and on consoles that would print the questions."""
    if not os.isatty(STDOUT) or os.environ.get("TERM") in ("dumb", "linux"):
        return False
    try:
        return os.tcgetpgrp(STDIN) == os.getpgrp()
    except OSError:
        return False


@contextmanager
def probing() -> Iterator[Probe]:
    before = termios.tcgetattr(STDIN)
    during = termios.tcgetattr(STDIN)
    during[3] &= ~(termios.ICANON | termios.ECHO)
    during[6][termios.VMIN], during[6][termios.VTIME] = 1, 0
    termios.tcsetattr(STDIN, termios.TCSANOW, during)
    try:
        yield Probe()
    finally:
        termios.tcsetattr(STDIN, termios.TCSANOW, before)
