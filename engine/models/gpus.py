"""Tries this machine's GPUs, and explains why one fails. It imports torch, so it runs in a child process."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch

from shotfind.engine.errors import ShotfindError
from shotfind.engine.models.devices import CUDA_DRIVER, Devices
from shotfind.engine.models.towers import precision

_CAPABILITY_ATTRIBUTES = 75, 76  # CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR and _MINOR
_DRIVER_VERSION = Path("/sys/module/nvidia/version")


class Build(NamedTuple):
    """A build of torch for one version of CUDA."""

    name: str
    cuda: int
    driver: int  # the oldest that runs it
    capabilities: range  # of the cards that it has kernels for, times ten


_BUILDS = (
    Build("cu130 build of torch", cuda=13, driver=580, capabilities=range(75, 130)),
    Build("cu126 build of torch 2.14", cuda=12, driver=525, capabilities=range(50, 100)),  # 2.15 has none
)


class Card(NamedTuple):
    """An NVIDIA GPU, as its driver describes it."""

    name: str
    capability: int  # times ten
    driver_cuda: int  # the newest CUDA that the driver runs


def try_gpus(kind: str, request: str) -> Devices:
    """See `choose_devices`. Trying a GPU takes some of its memory, so no more are tried than the request needs."""
    gpus: dict[str, Card | None] = {f"cuda:{n}": card for n, card in enumerate(_cards())} if kind == "cuda" else {}
    if kind == "mps" and torch.backends.mps.is_available():
        gpus["mps"] = None
    if not gpus and request != "auto":
        raise ShotfindError(f"there is no {kind} device here: use --device cpu")
    numbers = request.partition(":")[2]
    named = [] if numbers in ("", "all") else [f"cuda:{int(number)}" for number in numbers.split(",")]
    if not set(named) <= set(gpus):
        raise ShotfindError(f"there is no device {request}: this machine has {', '.join(gpus)}")
    working, faults = [], []
    for device in dict.fromkeys(named or gpus):
        try:
            _compute(device)
        except Exception as error:  # torch raises several unrelated types
            faults.append(_explain(device, gpus[device], error))
            continue
        working.append(device)
        if not numbers:
            break
    if faults and request != "auto" and (named or not working):
        raise ShotfindError(f"{faults[0]}, or use --device cpu")
    return Devices(tuple(working) or ("cpu",), "; ".join(faults))


def describe(devices: Sequence[str]) -> dict[str, str]:
    """What a measurement on these GPUs depends on, by name."""
    facts, cards = {}, _cards() if devices[0].startswith("cuda") else []
    for device in devices:
        name = cards[torch.device(device).index].name if cards else "Apple's GPU"
        with precision(device):
            product = torch.ones(1, 1, device=device) @ torch.ones(1, 1, device=device)
        facts[device] = f"{name}, in {str(product.dtype).removeprefix('torch.')}"
    if cards:
        version = _DRIVER_VERSION.read_text().strip() if _DRIVER_VERSION.exists() else "version unknown"
        facts["driver"] = f"{version}, for CUDA {cards[0].driver_cuda}"
    return facts | {"torch": torch.__version__ + (f", for CUDA {torch.version.cuda}" if cards else "")}


def _compute(device: str) -> None:
    """A convolution, a product and a sum, for which torch uses cuDNN, cuBLAS and a kernel of its own."""
    ones = torch.ones(1, 1, 8, 8, device=device)
    with precision(device):
        total = float(torch.conv2d(ones @ ones, ones).float().sum())
    if total != 8**3:
        raise ArithmeticError("it computes wrongly")


def _explain(device: str, card: Card | None, error: Exception) -> str:
    cause, remedy = str(error).strip().partition("\n")[0], "check that it is free and its driver is sound"
    if card is None:
        return f"{device} cannot be used ({cause}): {remedy}"
    cuda = int((torch.version.cuda or "0").partition(".")[0])
    fitting = [build for build in _BUILDS if card.capability in build.capabilities]
    if not cuda:
        mismatch = "this torch was built without CUDA"
    elif cuda > card.driver_cuda:
        mismatch = f"the driver is too old for this torch, which is built for CUDA {cuda}"
    elif all(build.cuda != cuda for build in fitting):
        mismatch = f"this torch, built for CUDA {cuda}, has no kernels for it"
    else:
        mismatch = ""
    if mismatch:
        cause, remedy = mismatch, _what_to_install(fitting, card.driver_cuda)
    return f"{device}, {card.name}, cannot be used ({cause}): {remedy}"


def _what_to_install(fitting: list[Build], driver_cuda: int) -> str:
    if not fitting:
        return "no build of torch is known to run on it, so choose another GPU"
    build = next((build for build in fitting if build.cuda <= driver_cuda), fitting[0])
    driver = f"NVIDIA's driver {build.driver} or later, and " if build.cuda > driver_cuda else ""
    return f"install {driver}the {build.name}, with the torchvision that goes with it"


def _cards() -> list[Card]:
    """torch is not asked, because it sees no card at all when the driver is too old for it."""
    driver = ctypes.CDLL(CUDA_DRIVER)
    version, count, device, major, minor = (ctypes.c_int() for _ in range(5))
    if driver.cuInit(0) or driver.cuDriverGetVersion(ctypes.byref(version)):
        return []
    driver.cuDeviceGetCount(ctypes.byref(count))
    cards, name = [], ctypes.create_string_buffer(256)
    for number in range(count.value):
        driver.cuDeviceGet(ctypes.byref(device), number)
        driver.cuDeviceGetName(name, len(name), device)
        for value, attribute in zip((major, minor), _CAPABILITY_ATTRIBUTES, strict=True):
            driver.cuDeviceGetAttribute(ctypes.byref(value), attribute, device)
        cards.append(Card(name.value.decode(), 10 * major.value + minor.value, version.value // 1000))
    return cards
