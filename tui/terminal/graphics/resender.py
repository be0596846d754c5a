"""Sends pictures again when tmux may have dropped them.

tmux drops passthrough while a pane is hidden, while it redraws one, and while its terminal lags. It redraws
the text afterwards, but it never read the pictures. The terminal cannot be asked what arrived, since its
answer would go to whichever pane has the focus.
"""

from collections.abc import Callable
from threading import Lock, Timer

from shotfind.tui.terminal import tmux

PAUSE = 0.4  # seconds without a picture, after which tmux is asked how they went
HIDDEN_PAUSE = 2.0
RECENT = 150  # pictures: more than a screen shows


class Resender:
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
