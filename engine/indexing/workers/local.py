"""This machine as a pool. Tasks run in processes of their own, so a crash or a hang costs no more than its task."""

from __future__ import annotations

import queue
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from shotfind.engine.errors import GpuCannotDecode, UnreadableVideo
from shotfind.engine.indexing.workers import pool
from shotfind.engine.indexing.workers.process import WorkerClosed, WorkerProcess

T = TypeVar("T")
NVDEC_THREADS = 8  # in one process, so that they share the GPU's primary context
_GPU_TRIES = 2 * NVDEC_THREADS  # failures in a row before a GPU is given up; one crash fails all its threads
NVDEC_CORES = 2  # what those threads keep busy
_Slots = queue.Queue[tuple[WorkerProcess, int]]


class Attempt(NamedTuple):
    """One worker's try at a task."""

    task: Callable[[], object]
    runs_model: bool
    device: str
    start: float  # on the monotonic clock
    end: float
    error: Exception | None


_on_attempt: ContextVar[Callable[[Attempt], None]] = ContextVar("on_attempt", default=lambda _: None)


@contextmanager
def reporting_attempts(on_attempt: Callable[[Attempt], None]) -> Iterator[None]:
    """The pools that this thread makes meanwhile report each attempt, from threads of their own."""
    token = _on_attempt.set(on_attempt)
    try:
        yield
    finally:
        _on_attempt.reset(token)


class LocalPool:
    """`jobs` cores in all: a process of NVDEC threads for each CUDA device, and one process for each core left.

    While NVDEC refuses its tasks, the cores that it would have kept busy take them.
    Models run in processes of their own, one for each device. That keeps torch out of the caller's process.
    """

    def __init__(
        self, jobs: int, devices: Sequence[str], log: Path, hang_seconds: float | None = None, nvdec: bool = True
    ) -> None:
        start = partial(WorkerProcess, log, hang_seconds or pool.HANG_SECONDS)
        gpus = [device for device in devices if device != "cpu"]
        nvdecs = [start(gpu, slots=NVDEC_THREADS) for gpu in gpus if nvdec and gpu.startswith("cuda")]
        at_once = max(1, jobs - NVDEC_CORES * len(nvdecs)) + NVDEC_THREADS * len(nvdecs)
        self._decoders = _Group(nvdecs, [start() for _ in range(jobs)], log, at_once, runs_model=False)
        models = [start(gpu, threads=jobs) for gpu in gpus]
        self._models = _Group(models, [start(threads=jobs)], log, len(devices), runs_model=True)
        self.width = at_once

    def submit(self, task: Callable[[], T], runs_model: bool = False) -> Future[T]:
        return (self._models if runs_model else self._decoders).submit(task)

    def take_warning(self) -> str:
        groups = [group for group in (self._decoders, self._models) if group.warnings]
        return groups[0].warnings.pop() if groups else ""

    def close(self) -> None:
        self._decoders.close()
        self._models.close()


class _Group:
    """Workers for one kind of task. What fails on a GPU is run again on a CPU, and what is lost there once more."""

    def __init__(
        self, gpus: list[WorkerProcess], cpus: list[WorkerProcess], log: Path, at_once: int, runs_model: bool
    ) -> None:
        self._workers, self._log, self._runs_model, self._on_attempt = gpus + cpus, log, runs_model, _on_attempt.get()
        self._idle_gpus, self._idle_cpus = _idle_slots(gpus), _idle_slots(cpus)
        self._waiters = ThreadPoolExecutor(at_once)
        self.warnings: list[str] = []
        self._gpu_failures = 0  # in a row

    def submit(self, task: Callable[[], T]) -> Future[T]:
        return self._waiters.submit(self._run, task)

    def close(self) -> None:
        self._waiters.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.close()

    def _run(self, task: Callable[[], T]) -> T:
        if self._gpu_failures >= _GPU_TRIES:
            return self._run_on_cpu(task)
        try:
            result = self._attempt(self._idle_gpus, task, wait=False)
        except (queue.Empty, UnreadableVideo):  # the CPU is the judge of a file
            return self._run_on_cpu(task)
        except WorkerClosed:
            raise
        except GpuCannotDecode as error:
            write_log(self._log, f"NVDEC leaves a span to the CPU: {error}")
            return self._run_on_cpu(task)
        except Exception as error:
            write_log(self._log, f"a task failed on the GPU, and goes to the CPU: {error}")
            result = self._run_on_cpu(task)  # if this fails too, as when a disk has gone, the GPU is not at fault
            self._gpu_failures += 1
            if self._gpu_failures == _GPU_TRIES:
                self.warnings.append(f"the GPU keeps failing ({error}), so this run goes on with the CPU")
        else:
            self._gpu_failures = 0
        return result

    def _run_on_cpu(self, task: Callable[[], T]) -> T:
        try:
            return self._attempt(self._idle_cpus, task)
        except pool.WorkerLost as error:
            write_log(self._log, f"a task is tried again, as {error}")
            return self._attempt(self._idle_cpus, task)

    def _attempt(self, idle: _Slots, task: Callable[[], T], wait: bool = True) -> T:
        worker, slot = idle.get(block=wait)
        start, failure = time.monotonic(), None
        try:
            return worker.run(task, slot)
        except Exception as error:
            failure = error
            raise
        finally:
            idle.put((worker, slot))
            self._on_attempt(Attempt(task, self._runs_model, worker.device, start, time.monotonic(), failure))


def write_log(log: Path, message: str) -> None:
    with suppress(OSError), log.open("a", errors="backslashreplace") as file:
        print(time.strftime("%Y-%m-%d %H:%M:%S"), message if message.isprintable() else repr(message), file=file)


def _idle_slots(workers: list[WorkerProcess]) -> _Slots:
    """Last in, first out, so that a small run starts few processes."""
    idle: _Slots = queue.LifoQueue()
    for worker in workers:
        for slot in range(worker.slots):
            idle.put((worker, slot))
    return idle
