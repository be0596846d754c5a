"""The pictures that a kitty terminal holds for us, each freed once no cache or widget has its cells."""

import random
import weakref
from collections import deque
from collections.abc import Callable
from itertools import count
from threading import Lock, Timer

from PIL import Image
from rich.style import Style

from shotfind.tui.terminal import tmux
from shotfind.tui.terminal.detection import Terminal
from shotfind.tui.terminal.graphics import kitty
from shotfind.tui.terminal.graphics.cells import Line
from shotfind.tui.terminal.internals import PlaceholderStyle

PAUSE = 0.4  # seconds without a picture, after which tmux is asked how they went
HIDDEN_PAUSE = 2.0
RECENT = 150  # pictures: more than a screen shows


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


class Resender:
    """Sends pictures again when tmux may have dropped them.

    tmux drops passthrough while a pane is hidden, while it redraws one, and while its terminal lags. It redraws
    the text afterwards, but it never read the pictures. The terminal cannot be asked what arrived, since its
    answer would go to whichever pane has the focus.
    """

    def __init__(self, write: Callable[[str], None]) -> None:
        self._write = write
        self._unsure: dict[int, str] = {}  # uploads by image id, oldest first
        self._epoch: str | None = None  # None at first, as starting the app redraws the pane
        self._timer: Timer | None = None
        self._lock = Lock()

    def sent(self, image: int, upload: str) -> None:
        with self._lock:
            self._unsure[image] = upload
            if len(self._unsure) > RECENT:
                del self._unsure[next(iter(self._unsure))]
            self._check_in(PAUSE)

    def forget(self, images: set[int]) -> None:
        with self._lock:
            self._unsure = {image: upload for image, upload in self._unsure.items() if image not in images}

    def _check_in(self, seconds: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = Timer(seconds, self._check)
        self._timer.daemon = True
        self._timer.start()

    def _check(self) -> None:
        pane = tmux.pane()
        with self._lock:
            if pane is None or (pane.visible and pane.epoch == self._epoch):
                self._unsure.clear()
            if pane is None or not self._unsure:
                return
            self._epoch = pane.epoch if pane.visible else None
            if pane.visible:
                self._write("".join(self._unsure.values()))
            self._check_in(PAUSE if pane.visible else HIDDEN_PAUSE)
