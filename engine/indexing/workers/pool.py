"""What indexing asks of a pool of workers, and what a task may know about the worker that runs it."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future
from contextvars import ContextVar
from typing import NamedTuple, Protocol, TypeVar

from shotfind.engine.errors import ShotfindError

T = TypeVar("T")
HANG_SECONDS = 90.0


class WorkerLost(ShotfindError):
    """The process that ran a task died, stopped answering or ran out of memory. The file may be quite healthy."""


class Pool(Protocol):
    @property
    def width(self) -> int:
        """How many tasks run at once."""

    def submit(self, task: Callable[[], T], runs_model: bool = False) -> Future[T]:
        """A task that runs a model gets a whole GPU, or all the cores. Any other gets one core."""

    def take_warning(self) -> str:
        """What the user should hear of the workers, once; mostly nothing."""

    def close(self) -> None: ...


class Worker(NamedTuple):
    device: str = "cpu"  # to decode on, or to run the model on
    threads: int = 1  # that the task may keep busy
    on_heartbeat: Callable[[float], None] = lambda _: None

    @property
    def gpu(self) -> int | None:
        """The number of its CUDA device."""
        return int(self.device.removeprefix("cuda:")) if self.device.startswith("cuda:") else None

    def heartbeat(self, extra_seconds: float = 0) -> None:
        """Say that the task is alive. One that is silent for `HANG_SECONDS`, and the extra time, is killed."""
        self.on_heartbeat(extra_seconds)


current_worker: ContextVar[Worker] = ContextVar("worker", default=Worker())  # noqa: B039
