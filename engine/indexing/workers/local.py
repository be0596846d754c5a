"""This machine as a pool. Tasks run in processes of their own, so a crash or a hang costs no more than its task."""

from __future__ import annotations

import queue
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from shotfind.engine.errors import GpuCannotDecode, UnreadableVideo
from shotfind.engine.indexing.workers import pool
from shotfind.engine.indexing.workers.process import WorkerProcess

T = TypeVar("T")
NVDEC_THREADS = 8  # in one process, so that they share the GPU's primary context
_GPU_TRIES = 2 * NVDEC_THREADS  # failures in a row before a GPU is given up; one crash fails all its threads
NVDEC_CORES = 2  # what those threads keep busy


class LocalPool:
    """`jobs` cores in all: a process of NVDEC threads for each CUDA device, and one process for each core left.

    Models run in processes of their own, one for each device. That keeps torch out of the caller's process.
    """

    def __init__(
        self, jobs: int, devices: Sequence[str], log: Path, hang_seconds: float | None = None, nvdec: bool = True
    ) -> None:
        start = partial(WorkerProcess, log, hang_seconds or pool.HANG_SECONDS)
        gpus = [device for device in devices if device != "cpu"]
        nvdecs = [start(gpu, slots=NVDEC_THREADS) for gpu in gpus if nvdec and gpu.startswith("cuda")]
        cores = [start() for _ in range(max(1, jobs - NVDEC_CORES * len(nvdecs)))]
        self._decoders = _Group(nvdecs, cores, log, at_once=len(cores) + NVDEC_THREADS * len(nvdecs))
        self._models = _Group([start(gpu) for gpu in gpus], [start(threads=jobs)], log, at_once=len(devices))
        self.width = self._decoders.at_once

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

    def __init__(self, gpus: list[WorkerProcess], cpus: list[WorkerProcess], log: Path, at_once: int) -> None:
        self.at_once = at_once
        self._workers, self._log = gpus + cpus, log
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
        if self._gpu_failures < _GPU_TRIES:
            try:
                result = _run_in(self._idle_gpus, task, wait=False)
                self._gpu_failures = 0
                return result
            except (queue.Empty, GpuCannotDecode, UnreadableVideo):  # the CPU is the judge of a file
                pass
            except Exception as error:
                write_log(self._log, f"a task failed on the GPU, and goes to the CPU: {error}")
                self._gpu_failures += 1
                if self._gpu_failures == _GPU_TRIES:
                    self.warnings.append(f"the GPU keeps failing ({error}), so this run goes on with the CPU")
        try:
            return _run_in(self._idle_cpus, task)
        except pool.WorkerLost as error:
            write_log(self._log, f"a task is tried again, as {error}")
            return _run_in(self._idle_cpus, task)


def write_log(log: Path, message: str) -> None:
    with suppress(OSError), log.open("a", errors="backslashreplace") as file:
        print(time.strftime("%Y-%m-%d %H:%M:%S"), message if message.isprintable() else repr(message), file=file)


def _idle_slots(workers: list[WorkerProcess]) -> queue.Queue[tuple[WorkerProcess, int]]:
    """Last in, first out, so that a small run starts few processes."""
    idle: queue.Queue[tuple[WorkerProcess, int]] = queue.LifoQueue()
    for worker in workers:
        for slot in range(worker.slots):
            idle.put((worker, slot))
    return idle


def _run_in(idle: queue.Queue[tuple[WorkerProcess, int]], task: Callable[[], T], wait: bool = True) -> T:
    worker, slot = idle.get(block=wait)
    try:
        return worker.run(task, slot)
    finally:
        idle.put((worker, slot))
