"""Undo and redo, as in a browser (thesis §5.2.1)."""

from collections import deque
from collections.abc import Hashable
from typing import Generic, TypeVar

T = TypeVar("T")
DEPTH = 1000


class History(Generic[T]):
    def __init__(self, first: T) -> None:
        self.present = first
        self._past: deque[T] = deque(maxlen=DEPTH)
        self._future: list[T] = []
        self._gesture: Hashable = None

    def record(self, state: T, gesture: Hashable = None) -> None:
        """States in a row with one `gesture`, such as a drag or a typed word, are undone together."""
        if state == self.present:
            return
        if gesture is None or gesture != self._gesture:
            self._past.append(self.present)
        self.present, self._gesture = state, gesture
        self._future.clear()

    def amend(self, state: T) -> None:
        """Change the present in a way that is not worth an undo."""
        self.present, self._gesture = state, None

    def undo(self) -> None:
        if self._past:
            self._future.append(self.present)
            self.amend(self._past.pop())

    def redo(self) -> None:
        if self._future:
            self._past.append(self.present)
            self.amend(self._future.pop())
