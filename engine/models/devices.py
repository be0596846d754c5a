"""What this machine has: its cores, and the GPUs that work."""

from __future__ import annotations

import ctypes
import os
import platform
import re
import sys
from dataclasses import dataclass
from typing import NamedTuple

from shotfind.engine.errors import ShotfindError
from shotfind.engine.models import hub
from shotfind.engine.models.child_process import call_in_child
from shotfind.engine.models.model import MODELS

CUDA_DRIVER = "libcuda.so.1"


class Devices(NamedTuple):
    names: tuple[str, ...]  # as torch spells them
    warning: str = ""  # why a GPU that is there is not used, and what to install


def allowed_cores() -> int:
    """The cores that this process may run on, which SLURM and taskset restrict."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def lower_priority() -> None:
    """Let other people's work on a shared machine go first."""
    os.nice(max(0, 10 - os.nice(0)))


def check_device(request: str) -> None:
    """Refuse a request that no machine could meet. It does not look at this one."""
    if not re.fullmatch(r"auto|cpu|mps|cuda(:(all|[0-9]+(,[0-9]+)*))?", request):
        raise ShotfindError(f"there is no device {request!r}: use auto, cpu, mps, cuda, cuda:N,M or cuda:all")


def choose_devices(request: str) -> Devices:
    """This machine's devices for a request. A GPU is chosen only once it has computed something.

    `auto` falls back on the CPU. Any other request that cannot be met is an error.
    """
    check_device(request)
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
    try:
        ctypes.CDLL(CUDA_DRIVER)
    except OSError:
        return None
    return "cuda"


@dataclass(frozen=True)
class Machine:
    device: str  # the one that `auto` chooses
    device_warning: str  # why a GPU that is there is not used, or empty
    cores: int
    pyav: str
    ffmpeg: str
    nvdec: bool  # there is a CUDA device, and this FFmpeg can decode on one
    downloaded: dict[str, bool]  # by model name


def describe_machine() -> Machine:
    """Asking downloads and creates nothing."""
    import av
    from av.codec.hwaccel import hwdevices_available

    (device,), warning = choose_devices("auto")
    return Machine(
        device=device,
        device_warning=warning,
        cores=allowed_cores(),
        pyav=av.__version__,
        ffmpeg=av.ffmpeg_version_info,
        nvdec=device.startswith("cuda") and "cuda" in hwdevices_available(),
        downloaded={name: bool(hub.cached(model.repo, model.files)) for name, model in MODELS.items()},
    )
