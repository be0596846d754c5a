"""The pictures that a kitty terminal holds for us, each freed once no cache or widget has its cells."""

import random
import weakref
from collections import deque
from collections.abc import Callable, Sequence
from itertools import count
from threading import Lock, RLock, Timer

from PIL import Image
from rich.style import Style

from shotfind.tui.terminal import tmux
from shotfind.tui.terminal.detection import Terminal
from shotfind.tui.terminal.graphics import kitty
from shotfind.tui.terminal.graphics.cells import Line
from shotfind.tui.terminal.internals import PlaceholderStyle, Written

PAUSE = 0.4  # seconds without a picture, after which tmux is asked how they went
LONG_PAUSE = 2.0  # seconds between looks for a pane that comes back, or a terminal that attaches
RECENT = 150  # pictures: more than a screen shows


class KittyImages:
    def __init__(self, terminal: Terminal, write: Callable[[str], None]) -> None:
        self._terminal = terminal
        self._write = write
        self._serials = count(random.randrange(kitty.IDS))  # other panes of one tmux share the ids
        self._held: set[int] = set()
        self._dropped: deque[int] = deque()  # filled by finalisers, which may run inside the lock
        self.resender = Resender(write)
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
            self.resender.sent(image, upload)
        style = PlaceholderStyle(image, paper)
        weakref.finalize(style, self._dropped.append, image)  # strips that are joined or cut keep the style
        return kitty.placeholders(style, columns, rows)

    def close(self) -> None:
        with self._lock:
            held, self._held = self._held, set()
        if held:
            self._write(self._free(held))

    def _free(self, images: set[int]) -> str:
        self.resender.forget(images)
        return "".join(kitty.delete(image, self._terminal) for image in images)


class Resender:
    """Sends pictures again when tmux may have dropped them.

    tmux drops passthrough while a pane is hidden, while it redraws one, and while its terminal lags. It redraws
    the text afterwards, but it never read the pictures. The terminal cannot be asked what arrived, since its
    answer would go to whichever pane has the focus. A terminal that attaches later has no pictures at all.
    """

    def __init__(self, write: Callable[[str], None]) -> None:
        self._write = write
        self.repaint: Callable[[], object] = lambda: None  # has the whole screen written again; for any thread
        self._uploads: dict[int, str] = {}  # by image id
        self._unsure: deque[int] = deque(maxlen=RECENT)
        self._lost: set[int] = set()  # each is sent when its cells are next written, since all would take too long
        self._epoch: str | None = None  # None at first, as starting the app redraws the pane
        self._client: str | None = None
        self._timer: Timer | None = None
        self._lock = RLock()

    def sent(self, image: int, upload: str) -> None:
        with self._lock:
            self._uploads[image] = upload
            self._unsure.append(image)
            self._check_in(PAUSE)

    def forget(self, images: set[int]) -> None:
        with self._lock:
            self._lost -= images
            for image in images:
                self._uploads.pop(image, None)

    def watch(self, written: Sequence[Written], is_whole_screen: bool) -> None:
        """Call this just before the cells are written."""
        if not self._lost:
            return
        styles = (segment.style for run in written for segment in run.strip)
        with self._lock:
            for image in self._lost & {style.image for style in styles if isinstance(style, PlaceholderStyle)}:
                self._lost.remove(image)
                self._write(self._uploads[image])
                self.sent(image, self._uploads[image])

    def _check_in(self, seconds: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = Timer(seconds, self._check)
        self._timer.daemon = True
        self._timer.start()

    def _check(self) -> None:
        pane = tmux.pane()
        with self._lock:
            if pane is None or not self._uploads:
                return
            if pane.visible:
                self._catch_up(pane)
            self._epoch = pane.epoch if pane.visible else None
            self._check_in(PAUSE if pane.visible and self._unsure else LONG_PAUSE)

    def _catch_up(self, pane: tmux.Pane) -> None:
        if self._client not in (None, pane.client):
            self._unsure.clear()
            self._lost = set(self._uploads)
            self.repaint()
        elif pane.epoch == self._epoch:
            self._unsure.clear()
        elif uploads := "".join(self._uploads.get(image, "") for image in self._unsure):
            self._write(uploads)
        self._client = pane.client
