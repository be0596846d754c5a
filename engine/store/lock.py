"""Locks on a library. They are `flock`s, which also hold between hosts on NFS, and end when their process does."""

from __future__ import annotations

import fcntl
import os
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from shotfind.engine.errors import ShotfindError

OnWait = Callable[[str], object]  # hears who is being waited for, again and again, and may raise to give up
_POLL_SECONDS = 0.1


class Lock:
    """Its file says who holds it."""

    def __init__(self, path: Path, descriptor: int | None = None) -> None:
        """With a `descriptor`, this process holds it already."""
        self.path, self.descriptor = path, descriptor

    @property
    def holder(self) -> str:
        return self.path.read_text(errors="replace") or "another process"

    @property
    def is_held(self) -> bool:
        """It needs no write access, and two that ask at once do not take each other for the holder."""
        try:
            with self.path.open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except FileNotFoundError:
            return False
        except BlockingIOError:
            return True
        return False

    def try_to_take(self) -> bool:
        if self.descriptor is None:
            self.descriptor = os.open(self.path, os.O_RDWR | os.O_CREAT, 0o666)
            try:
                fcntl.flock(self.descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                self.close()
                return False
            self.path.write_text(f"process {os.getpid()} on {socket.gethostname()}")
        return True

    def take(self, on_wait: OnWait, may_try: Callable[[], bool] = lambda: True) -> None:
        while not (may_try() and self.try_to_take()):
            on_wait(self.holder)
            time.sleep(_POLL_SECONDS)

    def close(self) -> None:
        """The lock stays with any child process that was given its descriptor."""
        if self.descriptor is not None:
            os.close(self.descriptor)
            self.descriptor = None


@contextmanager
def writer_lock(folder: Path, on_wait: OnWait | None = None, gives_way: bool = False) -> Iterator[None]:
    """Lets one process at a time change the columns or the format. Without `on_wait`, it refuses to wait.

    A writer that `gives_way` may work for days. It lets the others go first, and lets go when `is_wanted` says so.
    """
    with closing(Lock(folder / "writer.lock")) as lock:
        if on_wait and gives_way:
            lock.take(on_wait, lambda: not is_wanted(folder))
        elif not lock.try_to_take():
            if on_wait is None:
                who = lock.holder
                raise ShotfindError(f"{who} is changing the library {folder}: try again when it has finished")
            with closing(Lock(folder / "writer.wanted")) as wanted:
                lock.take(on_wait, wanted.try_to_take)
        yield


def is_wanted(folder: Path) -> bool:
    """Whether a writer with a short job waits for the lock."""
    return Lock(folder / "writer.wanted").is_held


@contextmanager
def indexer_lock(folder: Path, on_wait: OnWait) -> Iterator[None]:
    """The run that does the work keeps this while it gives way, so that no later run takes the work over."""
    with closing(Lock(folder / "indexer.lock")) as lock:
        lock.take(on_wait)
        yield
