"""A Dask cluster as a pool. Its workers must see the videos and the library at the same paths.

Each of their threads hands its tasks to a local pool of its own, which ends a hang and outlives a crash.
"""

from __future__ import annotations

import ipaddress
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urlsplit

from shotfind.engine.errors import ShotfindError
from shotfind.engine.indexing.workers import pool
from shotfind.engine.indexing.workers.local import LocalPool
from shotfind.engine.models.devices import choose_devices

T = TypeVar("T")
_CONNECT_SECONDS = 10


class _Setting(NamedTuple):
    device: str  # as requested: each worker looks for its own
    log: Path
    hang_seconds: float


_local_pools: dict[tuple[_Setting, int], LocalPool] = {}  # in a Dask worker: by setting and thread


class ClusterPool:
    def __init__(self, address: str, device: str, log: Path) -> None:
        self._setting = _Setting(device, log, pool.HANG_SECONDS)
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

    def submit(self, task: Callable[[], T], runs_model: bool = False) -> Future[T]:
        """Dask gives the tasks of a worker that dies to another."""
        local: Future[T] = Future()

        def settle(remote: Any) -> None:
            try:
                local.set_result(remote.result())
            except self._killed_worker:
                local.set_exception(pool.WorkerLost("its Dask worker died"))
            except BaseException as error:
                lost = remote.cancelled()
                local.set_exception(ConnectionError("the Dask scheduler went away") if lost else error)

        self._client.submit(_run, self._setting, task, runs_model, pure=False).add_done_callback(settle)
        return local

    def take_warning(self) -> str:
        return ""

    def close(self) -> None:
        with suppress(Exception):  # the cluster may have gone, in any of Dask's many ways
            self._client.run(_close_local_pools, self._setting, on_error="ignore")
        self._client.close()


def _run(setting: _Setting, task: Callable[[], T], runs_model: bool) -> T:
    key = setting, threading.get_ident()
    if key not in _local_pools:
        devices = choose_devices(setting.device).names
        _local_pools[key] = LocalPool(1, devices, setting.log, setting.hang_seconds, nvdec=False)
    return _local_pools[key].submit(task, runs_model).result()


def _close_local_pools(setting: _Setting) -> None:
    for key in [key for key in _local_pools if key[0] == setting]:
        _local_pools.pop(key).close()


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
