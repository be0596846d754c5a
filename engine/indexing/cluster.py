"""A Dask cluster as a pool. Its workers must see the videos and the library at the same paths."""

from __future__ import annotations

import ipaddress
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar
from urllib.parse import urlsplit

from shotfind.engine.errors import ShotfindError
from shotfind.engine.indexing.pool import WorkerLost

T = TypeVar("T")
_CONNECT_SECONDS = 10


class ClusterPool:
    def __init__(self, address: str) -> None:
        check_address(address)
        try:
            import distributed
        except ImportError:
            raise ShotfindError("--scheduler needs Dask: install shotfind with the extra [cluster]") from None
        dask: Any = distributed
        try:
            self._client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
            self._client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except (
            OSError,
            RuntimeError,
            TypeError,
            ValueError,
        ) as error:  # a missing certificate is a TypeError
            cause = str(error).partition("\n")[0]
            raise ShotfindError(f"cannot use the Dask scheduler at {address}: {cause}") from error
        self._killed_worker: type[Exception] = dask.KilledWorker

    @property
    def width(self) -> int:
        return max(1, int(sum(self._client.nthreads().values())))

    def submit(self, task: Callable[[], T]) -> Future[T]:
        """Dask gives the tasks of a worker that dies to another."""
        local: Future[T] = Future()

        def settle(remote: Any) -> None:
            try:
                local.set_result(remote.result())
            except self._killed_worker:
                local.set_exception(WorkerLost("the decoder crashed"))
            except BaseException as error:
                lost = remote.cancelled()
                local.set_exception(ConnectionError("the Dask scheduler went away") if lost else error)

        self._client.submit(task, pure=False).add_done_callback(settle)
        return local

    def close(self) -> None:
        self._client.close()


def check_address(address: str) -> None:
    """Dask runs any code that it is sent, in both directions, so a plain link must stay on this machine."""
    try:
        parts = urlsplit(address if "://" in address else f"tcp://{address}")
        host = parts.hostname or ""
        local = parts.scheme == "tcp" and "@" not in parts.netloc and parts.path == ""
        if parts.scheme == "tls" or (local and (host == "localhost" or ipaddress.ip_address(host).is_loopback)):
            return
    except ValueError:
        pass
    raise ShotfindError(f"the scheduler {address} is not safe to use: give a tls:// or a loopback address")
