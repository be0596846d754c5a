"""How work leaves the app's thread, and how its outcome and other changes are announced there."""

from collections import deque
from collections.abc import Callable, Hashable
from contextvars import copy_context
from dataclasses import dataclass
from functools import partial
from threading import Condition, Thread
from typing import Any, Generic, ParamSpec, Protocol, TypeVar

from shotfind.engine import ShotfindError

T = TypeVar("T")
P = ParamSpec("P")
EXPECTED_ERRORS = (ShotfindError, OSError)  # any other is a bug


def error_message(error: BaseException) -> str:
    if isinstance(error, OSError) and error.strerror and error.filename:
        return f"{error.strerror}: {error.filename}"
    return str(error) if isinstance(error, EXPECTED_ERRORS) else f"internal error ({type(error).__name__}: {error})"


class MainLoop(Protocol):
    """All that the state needs of the app."""

    def call_later(self, callback: Callable[[], None]) -> object:
        """Run it in the app's thread. Any thread may call this."""

    def report(self, error: Exception) -> None:
        """Show it to the user."""


class Signal(Generic[P]):
    """Calls its listeners at once, in the app's thread, so the next key finds the screen up to date."""

    def __init__(self) -> None:
        self.listeners: list[Callable[P, object]] = []

    def connect(self, *listeners: Callable[P, object]) -> None:
        self.listeners += listeners

    def emit(self, *arguments: P.args, **named: P.kwargs) -> None:
        for listener in list(self.listeners):
            listener(*arguments, **named)


@dataclass(frozen=True, eq=False)
class _Job:
    name: Hashable
    work: Callable[[], Any]
    done: Callable[[Any], object] | None
    failed: Callable[[str], object] | None
    priority: int
    outlives_app: bool


class JobThread:
    """Runs jobs one at a time. A job replaces an older one of its name, whose outcome is then dropped."""

    def __init__(
        self,
        loop: MainLoop,
        name: str,
        wait_for_turn: Callable[[], object] = lambda: None,
        in_batches: Callable[[], bool] = lambda: False,
    ) -> None:
        """While `in_batches` holds, outcomes wait until no job of their priority is left, and arrive together."""
        self._loop = loop
        self._wait_for_turn, self._in_batches = wait_for_turn, in_batches
        self._finished: deque[tuple[_Job, object, Exception | None]] = deque()
        self._waiting: dict[Hashable, _Job] = {}
        self._wanted: dict[Hashable, _Job] = {}  # waiting, running, or finished and not yet delivered
        self._changed = Condition()
        self._closed = False
        self._thread = Thread(target=self._run, name=name, daemon=True)
        self._thread.start()

    @property
    def idle(self) -> bool:
        return not self._wanted

    def submit(
        self,
        name: Hashable,
        work: Callable[[], T],
        done: Callable[[T], object] | None = None,
        failed: Callable[[str], object] | None = None,
        priority: int = 0,
        outlives_app: bool = False,
    ) -> None:
        """`done` and `failed` run in the app's thread. Lower priorities run first. A job named None replaces none.

        If it `outlives_app`, they still run while a closed thread finishes, and then in that thread.
        """
        name = object() if name is None else name
        job = _Job(name, partial(copy_context().run, work), done, failed, priority, outlives_app)
        with self._changed:
            self.cancel(job.name)
            self._waiting[job.name] = self._wanted[job.name] = job
            self._changed.notify()

    def cancel(self, name: Hashable) -> None:
        with self._changed:
            self._waiting.pop(name, None)
            self._wanted.pop(name, None)
            if self._finished:  # their batch may have been waiting for this job
                self._loop.call_later(self._deliver)

    def close(self, finish: bool = False) -> None:
        """Deliver nothing more to the app. Jobs that wait are dropped, unless it is to `finish` them."""
        with self._changed:
            self._closed = True
            self._wanted = {job.name: job for job in list(self._wanted.values()) if finish and job.outlives_app}
            if not finish:
                self._waiting.clear()
            self._changed.notify()

    def join(self) -> None:
        self._thread.join()

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._closed)
                while self._closed and self._finished:
                    self._deliver_after_closing(*self._finished.popleft())
                if not self._waiting:
                    return
            self._wait_for_turn()  # before a job is chosen, so that it is the newest
            self._run_next()  # in a frame of its own, so that an idle thread keeps no job alive

    def _run_next(self) -> None:
        with self._changed:
            if not self._waiting:
                return
            job = self._waiting.pop(min(self._waiting.values(), key=lambda job: job.priority).name)
        try:
            self._finished.append((job, job.work(), None))
        except Exception as error:
            self._finished.append((job, None, error))
        with self._changed:
            more = any(other.priority == job.priority for other in self._waiting.values())
            if not (self._closed or (more and self._in_batches())):
                self._loop.call_later(self._deliver)

    def _deliver(self) -> None:
        while self._finished and not self._closed:
            self._announce(*self._finished.popleft())

    def _deliver_after_closing(self, job: _Job, value: object, error: Exception | None) -> None:
        if job.outlives_app:
            self._announce(job, value, error)

    def _announce(self, job: _Job, value: object, error: Exception | None) -> None:
        if wanted := self._wanted.get(job.name) is job:
            del self._wanted[job.name]
        if error and (not isinstance(error, EXPECTED_ERRORS) or (wanted and not job.failed)):
            self._loop.report(error)
        try:
            if wanted and error and job.failed:
                job.failed(error_message(error))
            elif wanted and not error and job.done:
                job.done(value)
        except Exception as later_error:
            self._loop.report(later_error)
