"""What a task may know about the worker thread that runs it."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from typing import NamedTuple

HANG_SECONDS = 90.0


class Lane(NamedTuple):
    gpu: int | None = None  # the CUDA device to decode on
    on_beat: Callable[[float], None] = lambda _: None

    def beat(self, extra_seconds: float = 0) -> None:
        """Say that the task is alive. A task that stays silent for too long is killed."""
        self.on_beat(extra_seconds)


current_lane: ContextVar[Lane] = ContextVar("lane", default=Lane())  # noqa: B039
