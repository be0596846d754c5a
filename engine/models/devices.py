"""The processors that may be used."""

from __future__ import annotations

import ctypes
import os
import platform
import re
import sys

from shotfind.engine.errors import ShotfindError


def allowed_cores() -> int:
    """The cores that this process may run on, which SLURM and taskset restrict."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def lower_priority() -> None:
    """Let other people's work on a shared machine go first."""
    os.nice(max(0, 10 - os.nice(0)))


def choose_devices(request: str) -> tuple[str, ...]:
    """torch's names for `auto`, `cpu`, `mps`, `cuda`, `cuda:N`, `cuda:N,M` or `cuda:all`."""
    if not re.fullmatch(r"auto|cpu|mps|cuda(:(all|\d+(,\d+)*))?", request):
        raise ShotfindError(f"there is no device {request!r}: use auto, cpu, mps, cuda, cuda:N,M or cuda:all")
    if request == "cpu":
        return ("cpu",)
    kind, _, numbers = request.partition(":")
    found = [device for device in _accelerators() if kind in ("auto", device.partition(":")[0])]
    if kind == "auto":
        return (*found, "cpu")[:1]
    if not found:
        raise ShotfindError(f"torch finds no {kind} device here: use --device cpu")
    if numbers in ("", "all"):
        return tuple(found if numbers else found[:1])
    chosen = tuple(dict.fromkeys(f"cuda:{int(number)}" for number in numbers.split(",")))
    if not set(chosen) <= set(found):
        raise ShotfindError(f"there is no device {request}: this machine has {', '.join(found)}")
    return chosen


def _accelerators() -> list[str]:
    """Importing torch takes seconds, so it is asked only where a driver exists."""
    if sys.platform == "darwin" and platform.machine() == "arm64":
        import torch

        return ["mps"] if torch.backends.mps.is_available() else []
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return []
    import torch

    return [f"cuda:{number}" for number in range(torch.cuda.device_count() * torch.cuda.is_available())]
