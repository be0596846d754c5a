"""Runs tasks in processes of their own, so that a decoder that crashes or hangs costs only its file."""

from __future__ import annotations

import os
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any, Protocol, TypeVar

from shotfind.engine.errors import GpuCannotDecode, ShotfindError
from shotfind.engine.indexing import lane

T = TypeVar("T")

NVDEC_THREADS = 8  # in one process, so that they share the GPU's primary context
NVDEC_CORES = 2  # what those threads keep busy
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"], "1")


class WorkerLost(ShotfindError):
    """The process that ran a task died or stopped answering."""


class Pool(Protocol):
    @property
    def width(self) -> int:
        """How many tasks run at once."""

    def submit(self, task: Callable[[], T]) -> Future[T]: ...

    def close(self) -> None: ...


class ProcessPool:
    """`jobs` cores in all: a process of NVDEC threads for each GPU, and one process for each core left."""

    def __init__(self, jobs: int, gpus: Sequence[int] = ()) -> None:
        self._workers = [_Worker(1) for _ in range(max(1, jobs - NVDEC_CORES * len(gpus)))]
        self._workers += [_Worker(NVDEC_THREADS, gpu) for gpu in gpus]
        # Last in, first out: a small run wakes few processes, and a GPU's first.
        self._idle: queue.LifoQueue[tuple[_Worker, int]] = queue.LifoQueue()
        for worker in self._workers:
            for thread in range(worker.threads):
                self._idle.put((worker, thread))
        self.width = self._idle.qsize()
        self._waiters = ThreadPoolExecutor(self.width)
        self._closed = False

    def submit(self, task: Callable[[], T]) -> Future[T]:
        return self._waiters.submit(self._run, task)

    def close(self) -> None:
        self._closed = True
        self._waiters.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.close()

    def _run(self, task: Callable[[], T]) -> T:
        worker, thread = self._idle.get()
        try:
            return worker.run(task, thread)
        except (WorkerLost, GpuCannotDecode):
            # The cause may have been a neighbour's file, the GPU or a lack of memory: try alone, on the CPU.
            with closing(_Worker(1)) as alone:
                self._workers.append(alone)
                if self._closed:
                    raise
                return alone.run(task, 0)
        finally:
            self._idle.put((worker, thread))


class _Worker:
    """A process that starts when it is first needed, and again after it is lost."""

    def __init__(self, threads: int, gpu: int | None = None) -> None:
        self.threads = threads
        self._gpu = gpu
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._connections: Sequence[Connection] = ()
        self._closed = False

    def run(self, task: Callable[[], T], thread: int) -> T:
        process, connection = self._started(thread)
        try:
            kind, value = _exchange(connection, (task, self._gpu))
        except WorkerLost:
            _kill(process)
            raise
        if kind == "error":
            raise value
        result: T = value
        return result

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._process:
                _kill(self._process)

    def _started(self, thread: int) -> tuple[subprocess.Popen[bytes], Connection]:
        with self._lock:
            if self._closed:
                raise WorkerLost("indexing was stopped")
            if self._process is None or self._process.poll() is not None:
                self._connections, theirs = zip(*(Pipe() for _ in range(self.threads)), strict=True)
                descriptors = [end.fileno() for end in theirs]
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-m", "shotfind.engine.indexing.worker", *map(str, descriptors)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    pass_fds=descriptors,
                    env=os.environ | _ONE_THREAD,
                    process_group=0,  # Ctrl-C is the indexer's to handle
                )
                for end in theirs:
                    end.close()
            return self._process, self._connections[thread]


def _exchange(connection: Connection, request: object) -> tuple[str, Any]:
    try:
        connection.send(request)
        kind, value = "beat", 0.0
        while kind == "beat":
            if not connection.poll(lane.HANG_SECONDS + value):
                raise WorkerLost("the decoder hung")
            kind, value = connection.recv()
    except (EOFError, OSError):
        raise WorkerLost("the decoder crashed") from None
    return kind, value


def _kill(process: subprocess.Popen[bytes]) -> None:
    with process:  # closes its stdin, and waits
        process.kill()
