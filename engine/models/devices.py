"""What this machine has: its cores, and the GPUs that work."""

from __future__ import annotations

import ctypes
import os
import platform
import re
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from shotfind.engine.errors import ShotfindError
from shotfind.engine.models import hub
from shotfind.engine.models.child_process import call_in_child
from shotfind.engine.models.model import MODELS

_SESSION_NICENESS = 15  # a session's share is spread over its cores, so at 10 a busy app would lose a sixth of each
CUDA_DRIVER = "libcuda.so.1"
_NVDEC_DRIVER = "libnvcuvid.so.1"
_CPU_AS_GPU = "cpu:0"  # to torch the CPU, and to indexing a GPU: it runs the exact model on every key-frame
_DEFAULT_JOBS = 16  # at most: the machine may be shared


class Devices(NamedTuple):
    names: tuple[str, ...]  # as torch spells them
    warning: str = ""  # why a GPU that is there is not used, and what to install


def allowed_cores() -> int:
    """The cores that this process may run on, which SLURM and taskset restrict."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def cores_to_use(jobs: int | None = None) -> int:
    return min(jobs or _DEFAULT_JOBS, allowed_cores())


def lower_priority() -> None:
    """Let other people's work on a shared machine go first."""
    niceness = os.nice(max(0, 10 - os.nice(0)))
    if os.getsid(0) == os.getpid():  # any other session is the user's terminal
        threading.Thread(target=_lower_session, args=(max(niceness, _SESSION_NICENESS),), daemon=True).start()


def _lower_session(niceness: int) -> None:
    """Linux first shares the cores among sessions, and a process's niceness counts only within its own."""
    with suppress(OSError):
        while True:
            with suppress(BlockingIOError):  # the kernel takes ten such changes a second
                Path("/proc/self/autogroup").write_text(str(niceness))
                return
            time.sleep(0.1)


def check_device(request: str) -> None:
    """Refuse a request that no machine could meet. It does not look at this one."""
    if not re.fullmatch(r"auto|cpu|exact|mps|cuda(:(all|[0-9]+(,[0-9]+)*))?", request):
        raise ShotfindError(f"there is no device {request!r}: use auto, cpu, mps, cuda, cuda:N,M or cuda:all")


def choose_devices(request: str) -> Devices:
    """This machine's devices for a request. A GPU is chosen only once it has computed something.

    `auto` falls back on the CPU. Any other request that cannot be met is an error.
    `exact` is the CPU doing a GPU's work in 32 bits, which is slow, and what GPUs are checked against.
    """
    check_device(request)
    if request == "exact":
        return Devices((_CPU_AS_GPU,))
    wanted, kind = request.partition(":")[0], None if request == "cpu" else _gpu_kind()
    if kind is None or wanted not in ("auto", kind):  # without a driver, torch's slow import is spared
        if wanted in ("auto", "cpu"):
            return Devices(("cpu",))
        raise ShotfindError(f"there is no {wanted} device here: use --device cpu")
    try:
        devices: Devices = call_in_child("shotfind.engine.models.gpus:try_gpus", kind, request)
    except ShotfindError as error:
        if request != "auto":
            raise
        return Devices(("cpu",), f"the GPU is not used: {error}")
    return devices


def _gpu_kind() -> str | None:
    if sys.platform == "darwin" and platform.machine() == "arm64":
        return "mps"
    return "cuda" if _can_load(CUDA_DRIVER) else None


def _can_load(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def nvdec_fault() -> str:
    """What a machine with a CUDA device lacks to decode on it, or nothing."""
    from av.codec.hwaccel import hwdevices_available

    if "cuda" not in hwdevices_available():
        return "this PyAV was built without CUDA: install its wheel from PyPI"
    if not _can_load(_NVDEC_DRIVER):
        return f"the driver lacks {_NVDEC_DRIVER}: install it, or give a container the driver capability `video`"
    return ""


@dataclass(frozen=True)
class Machine:
    device: str  # the one that `auto` chooses
    device_warning: str  # why a GPU that is there, or its decoder, is not used, or empty
    cores: int
    pyav: str
    ffmpeg: str
    nvdec: bool  # there is a CUDA device, and FFmpeg and the driver can decode on one
    downloaded: dict[str, bool]  # by model name


def describe_machine() -> Machine:
    """Asking downloads and creates nothing."""
    import av

    (device,), warning = choose_devices("auto")
    fault = nvdec_fault() if device.startswith("cuda") else ""
    return Machine(
        device=device,
        device_warning="; ".join(filter(None, (warning, fault))),
        cores=allowed_cores(),
        pyav=av.__version__,
        ffmpeg=av.ffmpeg_version_info,
        nvdec=device.startswith("cuda") and not fault,
        downloaded={name: bool(hub.cached(model.repo, model.files)) for name, model in MODELS.items()},
    )
