"""A worker process, from both ends: `WorkerProcess` starts this module as a program, and sends it tasks."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Sequence
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TypeVar

from shotfind.engine.errors import ShotfindError
from shotfind.engine.indexing.workers.pool import Worker, WorkerLost, current_worker
from shotfind.engine.models.devices import lower_priority

T = TypeVar("T")


class WorkerClosed(ShotfindError):
    """Its pool was closed on purpose, so nothing has failed."""

    def __init__(self, message: str = "indexing was stopped") -> None:
        super().__init__(message)


class WorkerProcess:
    """It starts when it is first needed, and again after it is lost. Each of its `slots` runs one task at a time."""

    def __init__(self, log: Path, hang_seconds: float, device: str = "cpu", threads: int = 1, slots: int = 1) -> None:
        self.device, self.slots = device, slots
        self._log, self._hang_seconds, self._threads = log, hang_seconds, threads
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._connections: Sequence[Connection] = ()
        self._closed = False

    def run(self, task: Callable[[], T], slot: int) -> T:
        process, connection = self._started(slot)
        try:
            connection.send((task, self.device, self._threads))
            kind, value = "heartbeat", 0.0
            while kind == "heartbeat" and connection.poll(self._hang_seconds + value):
                kind, value = connection.recv()
        except (EOFError, OSError):
            if self._closed:
                raise WorkerClosed from None
            raise WorkerLost(f"its worker crashed ({_kill(process)})") from None
        if kind == "heartbeat" or isinstance(value, MemoryError):
            _kill(process)
            raise WorkerLost("its worker hung" if kind == "heartbeat" else "its worker ran out of memory")
        if isinstance(value, Exception):
            raise value
        return value  # type: ignore[return-value]

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._process:
                _kill(self._process)

    def _started(self, slot: int) -> tuple[subprocess.Popen[bytes], Connection]:
        with self._lock:
            if self._closed:
                raise WorkerClosed
            if self._process is None or self._process.poll() is not None:
                self._connections, theirs = zip(*(Pipe() for _ in range(self.slots)), strict=True)
                descriptors = [end.fileno() for end in theirs]
                threads = {"OMP_NUM_THREADS": str(self._threads), "OPENBLAS_NUM_THREADS": "1"}
                with self._log.open("ab") as log:
                    self._process = subprocess.Popen(
                        [sys.executable, "-P", "-X", "faulthandler", "-m", __name__, *map(str, descriptors)],
                        stdin=subprocess.PIPE,
                        stdout=log,
                        stderr=log,
                        pass_fds=descriptors,
                        env=os.environ | threads | {"OPENCV_FOR_THREADS_NUM": "1"},
                        start_new_session=True,  # for `lower_priority`; and Ctrl-C is the indexer's to handle
                    )
                for end in theirs:
                    end.close()
            return self._process, self._connections[slot]


def _kill(process: subprocess.Popen[bytes]) -> str:
    """Returns how it ended."""
    with process:  # closes its stdin, and waits
        process.kill()
    status = process.returncode
    return str(signal.strsignal(-status)).lower() if status < 0 else f"status {status}"


def _serve(connection: Connection) -> None:
    try:
        while True:
            task, device, threads = connection.recv()
            current_worker.set(Worker(device, threads, lambda seconds: connection.send(("heartbeat", seconds))))
            try:
                outcome = task()
            except Exception as error:
                if not isinstance(error, ShotfindError):
                    traceback.print_exc()
                outcome = error
            connection.send(("outcome", outcome))
    except (EOFError, ConnectionError):  # the indexer has gone
        pass
    except BaseException:
        traceback.print_exc()
    os._exit(1)


if __name__ == "__main__":
    lower_priority()
    for descriptor in sys.argv[1:]:
        threading.Thread(target=_serve, args=(Connection(int(descriptor)),), daemon=True).start()
    os.read(0, 1)  # returns when the indexer has gone, however it died
    os._exit(0)
