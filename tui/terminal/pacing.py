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
PROMPT, LATE, LOST = 0.03, 0.08, 2.0  # seconds until an answer that shows a fast link, a slow one, or is given up
TYPING_PAUSE = 0.2  # seconds without a key, after which typing has paused
FRAME = 0.02  # seconds; by then Textual has written what was handed to it
_POLL = 0.004  # seconds
_STDERR = 2  # where Textual draws
_WHERE_IS_THE_CURSOR = "\x1b[6n"


class _Question(NamedTuple):
    asked_at: float
    sent: int
    under_way: int


def _output_is_clear() -> bool:
    return bool(select.select([], [_STDERR], [], 0)[1])


class Pacer:
    def __init__(
        self,
        write: Callable[[str], None],
        outdated: Callable[[], bool],
        clock: Callable[[], float] = time.monotonic,
        output_is_clear: Callable[[], bool] = _output_is_clear,
    ) -> None:
        """`outdated` says whether the pictures that wait are about to be replaced."""
        self._write, self._outdated, self._clock, self._output_is_clear = write, outdated, clock, output_is_clear
        self.slow = True  # until an answer shows otherwise
        self._ever_answered = False
        self._sent = self._asked = self._received = 0  # bytes of pictures
        self._questions: deque[_Question] = deque()
        self._assumed: deque[_Question] = deque(maxlen=100)  # taken as answered; the answer may yet come
        self._last_key = -TYPING_PAUSE
        self._lock = RLock()

    @property
    def awaits_answer(self) -> bool:
        return self._ever_answered and bool(self._assumed or self._questions)

    @property
    def seconds_since_key(self) -> float:
        return self._clock() - self._last_key

    def key_pressed(self) -> None:
        self._last_key = self._clock()

    def count(self, size: int) -> None:
        """Note that so many bytes of pictures are about to be written."""
        with self._lock:
            self._sent += size

    def ask(self) -> None:
        """Ask how much has arrived. Call this once the counted pictures have been written."""
        with self._lock:
            if self._sent == self._asked:
                return
            self._asked = self._sent
            self._questions.append(_Question(self._clock(), self._sent, self._sent - self._received))
        self._write(_WHERE_IS_THE_CURSOR)

    def answered(self) -> None:
        with self._lock:
            self._ever_answered = True
            if oldest := self._assumed or self._questions:
                self._receive(oldest.popleft())

    def _receive(self, question: _Question) -> None:
        self._received = max(self._received, question.sent)
        delay, under_way = self._clock() - question.asked_at, question.under_way
        if under_way >= max(WINDOW, FAST * delay) or (self._ever_answered and delay < PROMPT):
            self.slow = False
        elif delay > LATE and under_way < FAST * delay:
            self.slow = True

    def has_room(self, size: int = 0) -> bool:
        """For `size` more bytes. What is larger than the window goes once the link is empty."""
        with self._lock:
            while self._questions and self._settled(self._clock() - self._questions[0].asked_at):
                if not self._ever_answered:
                    self._assumed.append(self._questions[0])
                self._receive(self._questions.popleft())
            if not self.slow:
                return True
            keys_arriving = self.seconds_since_key < TYPING_PAUSE
            under_way = self._sent - self._received
            return not (keys_arriving or self._outdated()) and (under_way + size < WINDOW or not under_way)

    def _settled(self, age: float) -> bool:
        """For a terminal that never answers, the local buffer's draining is the only sign."""
        return age > LOST if self._ever_answered else age > _POLL and self._output_is_clear()

    def wait_for_room(self, size: int = 0) -> None:
        since = self._clock()
        while not self.has_room(size):
            time.sleep(_POLL)
            if self._clock() - since > FRAME:
                self.ask()  # also about pictures that were drawn and then dropped
