"""The pictures that a kitty terminal holds for us, each freed once no cache or widget has its cells."""

import random
import weakref
from collections import deque
from collections.abc import Callable
from itertools import count
from threading import Lock

from PIL import Image
from rich.style import Style

from shotfind.tui.terminal.detection import Terminal
from shotfind.tui.terminal.graphics import kitty
from shotfind.tui.terminal.graphics.cells import Line
from shotfind.tui.terminal.graphics.resender import Resender
from shotfind.tui.terminal.internals import PlaceholderStyle


class KittyImages:
    def __init__(self, terminal: Terminal, write: Callable[[str], None]) -> None:
        self._terminal = terminal
        self._write = write
        self._serials = count(random.randrange(kitty.IDS))  # other panes of one tmux share the ids
        self._held: set[int] = set()
        self._dropped: deque[int] = deque()  # filled by finalisers, which may run inside the lock
        self._resender = Resender(write)
        self._lock = Lock()

    def send(self, picture: Image.Image, columns: int, rows: int, paper: Style) -> list[Line]:
        """Sends the picture, and returns the placeholders that show it."""
        with self._lock:
            image = next(image for image in map(kitty.image_id, self._serials) if image not in self._held)
            dropped = {self._dropped.popleft() for _ in range(len(self._dropped))} & self._held
            self._held = self._held - dropped | {image}
        upload = kitty.upload(image, picture, columns, rows, self._terminal)
        self._write(upload + self._free(dropped))
        if self._terminal.tmux:
            self._resender.sent(image, upload)
        style = PlaceholderStyle(image, paper)
        weakref.finalize(style, self._dropped.append, image)  # strips that are joined or cut keep the style
        return kitty.placeholders(style, columns, rows)

    def close(self) -> None:
        with self._lock:
            held, self._held = self._held, set()
        if held:
            self._write(self._free(held))

    def _free(self, images: set[int]) -> str:
        self._resender.forget(images)
        return "".join(kitty.delete(image, self._terminal) for image in images)
