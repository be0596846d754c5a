"""Work that input must not wait for."""

from collections import deque
from collections.abc import Callable, Hashable
from contextvars import copy_context
from dataclasses import dataclass
from functools import partial
from threading import Condition, Thread
from typing import Any, TypeVar

from textual.app import App

from shotfind.engine import ShotfindError

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class _Job:
    name: Hashable
    work: Callable[[], Any]
    done: Callable[[Any], object] | None
    failed: Callable[[str], object]
    delay: int


class Background:
    """One thread of jobs. Of those with one name the newest wins: older ones are dropped or go unheard."""

    def __init__(
        self,
        app: App[Any],
        name: str,
        wait_for_turn: Callable[[], None] = lambda: None,
        together: Callable[[], bool] = lambda: False,
    ) -> None:
        """While `together` holds, a run of jobs with one delay is answered at once, at its end."""
        self._app = app
        self._wait_for_turn, self._together = wait_for_turn, together
        self._finished: deque[tuple[_Job, object, Exception | None]] = deque()
        self._waiting: dict[Hashable, _Job] = {}
        self._wanted: dict[Hashable, _Job] = {}  # waiting, running, or on the way back
        self._changed = Condition()
        self._closed = False
        Thread(target=self._run, name=name, daemon=True).start()

    @property
    def idle(self) -> bool:
        return not self._wanted

    def submit(
        self,
        name: Hashable,
        work: Callable[[], T],
        done: Callable[[T], object] | None = None,
        failed: Callable[[str], object] | None = None,
        delay: int = 0,
    ) -> None:
        """`done` and `failed` run in the app's own thread. A job waits for all with a lower `delay`."""
        with self._changed:
            self.cancel(name)
            job = _Job(name, partial(copy_context().run, work), done, failed or self._complain, delay)
            self._waiting[name] = self._wanted[name] = job
            self._changed.notify()

    def cancel(self, name: Hashable) -> None:
        with self._changed:
            self._waiting.pop(name, None)
            self._wanted.pop(name, None)
            if self._finished:  # they may have been waiting for this job
                self._app.call_later(self._deliver)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._wanted.clear()
            self._changed.notify()

    def _complain(self, message: str) -> None:
        self._app.notify(message, severity="error")

    def _run(self) -> None:
        while not self._closed:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._closed)
            self._wait_for_turn()  # before a job is chosen, so that it is the newest
            with self._changed:
                if self._closed or not self._waiting:
                    continue
                job = self._waiting.pop(min(self._waiting.values(), key=lambda job: job.delay).name)
            try:
                self._finished.append((job, job.work(), None))
            except Exception as error:
                self._finished.append((job, None, error))
            with self._changed:
                more = any(other.delay == job.delay for other in self._waiting.values())
                if not self._closed and not (more and self._together()):
                    self._app.call_later(self._deliver)

    def _deliver(self) -> None:
        while self._finished:
            job, value, error = self._finished.popleft()
            if error is not None and not isinstance(error, ShotfindError):
                raise error
            if self._wanted.get(job.name) is not job:
                continue
            del self._wanted[job.name]
            if error is not None:
                job.failed(str(error))
            elif job.done is not None:
                job.done(value)
