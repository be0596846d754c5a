"""Plain, slow readers of what is sent to a terminal, and a scripted terminal to run a program in."""

import base64
import fcntl
import io
import os
import pty
import re
import select
import struct
import subprocess
import sys
import termios

import numpy as np
from PIL import Image


def read_sixel(sequence):
    width, height, body = re.search(r'\x1bP[\d;]*q"1;1;(\d+);(\d+)([^\x1b]*)\x1b', sequence).groups()
    picture, registers = np.full((int(height), int(width), 3), -1), {}
    x = top = color = 0
    for register, rgb, count, character in re.findall(r"#(\d+)(?:;2;([\d;]+))?|(?:!(\d+))?(.)", body):
        if rgb:
            registers[register] = [round(int(level) * 2.55) for level in rgb.split(";")]
        elif register:
            color = registers[register]
        elif character in "$-":
            x, top = 0, top + 6 * (character == "-")
        else:
            for dot in range(6):
                if ord(character) - 63 >> dot & 1:
                    picture[top + dot, x : x + int(count or 1)] = color
            x += int(count or 1)
    return picture


class Kitty:
    """Holds pictures by id, as the terminal would."""

    def __init__(self):
        self.pictures, self.uploads, self.written = {}, 0, ""

    def write(self, codes):
        self.written += codes
        for keys, payload in re.findall(r"\x1b_G([^;]*);([^\x1b]*)", codes):
            keys = dict(pair.split("=") for pair in keys.split(","))
            assert keys["q"] == "2"
            assert len(payload) <= 4096
            if keys.get("a") == "d":
                del self.pictures[int(keys["i"])]
                continue
            if "i" in keys:
                self._id, self._data = int(keys["i"]), ""
            self._data += payload
            if keys["m"] == "0":
                picture = Image.open(io.BytesIO(base64.b64decode(self._data)))
                self.pictures[self._id] = np.asarray(picture.convert("RGB"))
                self.uploads += 1


def run_in_terminal(code, answers, typed=b"", environment=None, pixels=(0, 0)):
    """Runs Python on an 80×24 pseudo-terminal that gives `answers`, by question. Returns all it was sent."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, *pixels))
    modes = termios.tcgetattr(ours)
    os.write(ours, typed)
    kept = {name: os.environ[name] for name in ("HOME", "SHOTFIND_LIBRARY", "XDG_CONFIG_HOME")}
    program = subprocess.Popen(
        [sys.executable, "-c", f"import fcntl; fcntl.ioctl(0, {termios.TIOCSCTTY}, 0)\n{code}"],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        env={**kept, "TERM": "xterm-256color", **(environment or {})},
        start_new_session=True,
    )
    # A passthrough is one question, so that those inside it are not answered by the wrong terminal.
    questions = re.compile("|".join(["\x1bPtmux;.*?[^\x1b]\x1b\\\\", *map(re.escape, answers)]).encode())
    shown, answered = b"", 0
    while program.poll() is None or select.select([ours], [], [], 0)[0]:
        if select.select([ours], [], [], 0.01)[0]:
            shown += os.read(ours, 1 << 16)
            for question in questions.finditer(shown, answered):
                asked = question[0].decode()
                os.write(ours, answers.get("passthrough" if "tmux;" in asked else asked, "").encode())
                answered = question.end()
    assert termios.tcgetattr(ours) == modes
    os.close(ours)
    os.close(theirs)
    assert program.returncode == 0, shown
    return shown.decode()


def scripted(name="", sixel=False, background="0000/0000/0000", others=None):
    """The answers of a terminal."""
    return {
        "\x1b[6n": "\x1b[1;1R",
        "\x1b[>0q": f"\x1bP>|{name}\x1b\\" if name else "",
        "\x1b]11;?": f"\x1b]11;rgb:{background}\a",
        "\x1b[16t": "\x1b[6;20;10t",
        "\x1b[c": "\x1b[?62;4;22c" if sixel else "\x1b[?64;14;22c",
        **(others or {}),
    }
