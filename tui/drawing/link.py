"""Paces pictures to the terminal, so that on a slow link keys echo at once and stale pages stay unsent.

SSH buffers megabytes, so a write that returns proves nothing. Instead the terminal is asked where its
cursor is: it answers once it has read all that came before.
"""

import select
import time
from collections import deque
from collections.abc import Callable
from threading import RLock
from typing import NamedTuple

WINDOW = 32_000  # bytes under way on a slow link: about what 2 Mbit/s holds in 100 ms
FAST = 1_000_000  # bytes a second
PROMPT, LATE, LOST = 0.03, 0.08, 2.0  # seconds until an answer
QUIET = 0.2  # seconds without a key, after which typing has paused
FRAME = 0.02  # seconds; by then Textual has written what was handed to it
_POLL = 0.004  # seconds
_STDERR = 2  # where Textual draws
_WHERE_IS_THE_CURSOR = "\x1b[6n"


class _Question(NamedTuple):
    asked_at: float
    spent: int
    under_way: int


def _output_is_clear() -> bool:
    return bool(select.select([], [_STDERR], [], 0)[1])


class Link:
    def __init__(
        self,
        write: Callable[[str], None],
        clock: Callable[[], float] = time.monotonic,
        output_is_clear: Callable[[], bool] = _output_is_clear,
    ) -> None:
        self._write, self._clock, self._output_is_clear = write, clock, output_is_clear
        self.slow = True  # until it shows otherwise
        self.searching = False  # the page on its way is about to be replaced
        self._answers = False
        self._spent = self._asked = self._received = 0  # bytes of pictures
        self._questions: deque[_Question] = deque()
        self._assumed: deque[_Question] = deque(maxlen=100)  # settled by the buffer; an answer may yet come
        self._last_key = -QUIET
        self._lock = RLock()

    @property
    def awaits_answer(self) -> bool:
        return self._answers and bool(self._assumed or self._questions)

    def key_pressed(self) -> None:
        self._last_key = self._clock()

    def spend(self, size: int) -> None:
        with self._lock:
            self._spent += size

    def ask(self) -> None:
        """Call this once the pictures that were spent on have been written."""
        with self._lock:
            if self._spent == self._asked:
                return
            self._asked = self._spent
            self._questions.append(_Question(self._clock(), self._spent, self._spent - self._received))
        self._write(_WHERE_IS_THE_CURSOR)

    def answered(self) -> None:
        with self._lock:
            self._answers = True
            if oldest := self._assumed or self._questions:
                self._receive(oldest.popleft())

    def _receive(self, question: _Question) -> None:
        self._received = max(self._received, question.spent)
        delay, under_way = self._clock() - question.asked_at, question.under_way
        if under_way >= max(WINDOW, FAST * delay) or (self._answers and delay < PROMPT):
            self.slow = False
        elif delay > LATE and under_way < FAST * delay:
            self.slow = True

    def has_room(self, size: int = 0) -> bool:
        """For `size` more bytes. What is larger than the window goes once the link is empty."""
        with self._lock:
            while self._questions and self._settled(self._clock() - self._questions[0].asked_at):
                if not self._answers:
                    self._assumed.append(self._questions[0])
                self._receive(self._questions.popleft())
            if not self.slow:
                return True
            keys_arriving = self._clock() - self._last_key < QUIET
            under_way = self._spent - self._received
            return not (keys_arriving or self.searching) and (under_way + size < WINDOW or not under_way)

    def _settled(self, age: float) -> bool:
        """For a terminal that never answers, the local buffer's draining is the only sign."""
        return age > LOST if self._answers else age > _POLL and self._output_is_clear()

    def wait_for_room(self, size: int = 0) -> None:
        since = self._clock()
        while not self.has_room(size):
            time.sleep(_POLL)
            if self._clock() - since > FRAME:
                self.ask()  # also about pictures that were drawn and then dropped
