"""The lock that lets one process at a time change a library's columns or its format."""

from __future__ import annotations

import os
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from shotfind.engine.errors import ShotfindError


@contextmanager
def writer_lock(folder: Path, on_wait: Callable[[str], None] | None = None) -> Iterator[None]:
    """With `on_wait`, which hears who holds it, wait for the lock; else refuse."""
    from filelock import FileLock, Timeout

    lock, holder = FileLock(folder / "writer.lock"), folder / "writer.txt"
    try:
        lock.acquire(timeout=0)
    except Timeout:
        who = holder.read_text(errors="replace") if holder.exists() else "another process"
        if on_wait is None:
            raise ShotfindError(f"{who} is changing the library {folder}: try again when it has finished") from None
        on_wait(who)
        lock.acquire(poll_interval=0.25)
    try:
        holder.write_text(f"process {os.getpid()} on {socket.gethostname()}")
        yield
    finally:
        lock.release()
