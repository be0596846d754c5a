"""The pictures that a kitty terminal holds for us: sent when first shown, freed when no longer used."""

import asyncio
import random
import weakref
from collections import deque
from collections.abc import Callable, Iterator
from itertools import count
from threading import Lock
from typing import Any

from textual.strip import Strip

from shotfind.tui.pixels import kitty
from shotfind.tui.pixels.terminal import Terminal


class Placed(list[Strip]):
    """Strips of placeholders. Reading one sends their picture, so drawing ahead costs no traffic."""

    def __init__(self, strips: list[Strip], send: Callable[[], None]) -> None:
        super().__init__(strips)
        self._send: Callable[[], None] | None = send

    def __getitem__(self, index: Any) -> Any:
        self.send()
        return super().__getitem__(index)

    def __iter__(self) -> Iterator[Strip]:
        self.send()
        return super().__iter__()

    def send(self) -> None:
        send, self._send = self._send, None
        if send:
            send()


class Gallery:
    def __init__(self, terminal: Terminal, write: Callable[[str], None]) -> None:
        self._terminal = terminal
        self._write = write
        self._serials = count(random.randrange(kitty.IDS))  # other panes of one tmux share the ids
        self._in_use: set[int] = set()
        self._sent: set[int] = set()
        self._dropped: deque[int] = deque()  # filled by finalisers, which may run inside the lock
        self._outbox: dict[int, str] = {}
        self._lock = Lock()

    def reserve(self) -> int:
        with self._lock:
            image = next(image for image in map(kitty.image_id, self._serials) if image not in self._in_use)
            self._in_use.add(image)
            return image

    def place(self, image: int, upload: str, strips: list[Strip]) -> Placed:
        """The terminal keeps the picture for as long as a cache or a widget keeps the result."""
        placed = Placed(strips, lambda: self._post(image, upload))
        weakref.finalize(placed, self._dropped.append, image)
        return placed

    def close(self) -> None:
        with self._lock:
            deletions = "".join(kitty.delete(image, self._terminal) for image in self._sent)
            self._sent.clear()
            self._outbox.clear()
        if deletions:
            # Each screen has its own pictures, and Textual may have left the alternate one by now.
            self._write(deletions if self._terminal.tmux else f"\x1b[?1049h{deletions}\x1b[?1049l")

    def _post(self, image: int, upload: str) -> None:
        with self._lock:
            self._outbox[image] = upload
        try:  # a page goes as one write: thirty would fill Textual's queue and block its event loop
            asyncio.get_running_loop().call_soon(self._flush)
        except RuntimeError:
            self._flush()

    def _flush(self) -> None:
        with self._lock:
            if not self._outbox:
                return
            uploads = "".join(self._outbox.values())
            self._sent.update(self._outbox)
            self._outbox.clear()
            dropped = {self._dropped.popleft() for _ in range(len(self._dropped))}
            deletions = "".join(kitty.delete(image, self._terminal) for image in dropped & self._sent)
            self._sent -= dropped
            self._in_use -= dropped
        self._write(uploads + deletions)
