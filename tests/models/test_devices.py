"""No GPU is needed: stand-ins play the NVIDIA driver and the cards."""

import pkgutil
import re
from types import SimpleNamespace

import pytest
import torch

from shotfind.engine import ShotfindError
from shotfind.engine.models import devices, gpus
from shotfind.engine.models.child_process import call_in_child
from shotfind.engine.models.devices import check_device, choose_devices
from shotfind.engine.models.towers import precision
from shotfind.tui.cli import run

K80, V100, T4, H100, B200 = ("K80", 3, 7), ("V100", 7, 0), ("T4", 7, 5), ("H100", 9, 0), ("B200", 10, 0)


def driver_of(cards, version):
    def put(reference, value):
        reference._obj.value = value

    return SimpleNamespace(
        cuInit=lambda _: 0 if cards else 100,
        cuDriverGetVersion=lambda out: put(out, version),
        cuDeviceGetCount=lambda out: put(out, len(cards)),
        cuDeviceGet=put,
        cuDeviceGetName=lambda out, _, device: setattr(out, "value", cards[device.value][0].encode()),
        cuDeviceGetAttribute=lambda out, which, device: put(out, cards[device.value][which - 74]),
    )


@pytest.fixture
def machine(monkeypatch):
    """Fits the machine with cards, of which those numbered in `failing` fail. Returns the list of devices tried."""

    def fit(*cards, failing=(), driver=13000, torch_cuda="13.0"):
        tried = []

        def compute(device):
            tried.append(device)
            if int(device.removeprefix("cuda:")) in failing:
                raise RuntimeError("CUDA error: it failed\nand many more lines")

        monkeypatch.setattr(devices, "_gpu_kind", lambda: "cuda")
        monkeypatch.setattr(devices, "call_in_child", lambda name, *given: pkgutil.resolve_name(name)(*given))
        fake = SimpleNamespace(**vars(gpus.ctypes) | {"CDLL": lambda _: driver_of(cards, driver)})
        monkeypatch.setattr(gpus, "ctypes", fake)
        monkeypatch.setattr(gpus, "_compute", compute)
        monkeypatch.setattr(torch.version, "cuda", torch_cuda)
        return tried

    return fit


@pytest.mark.parametrize(
    ("asked", "numbers"),
    [("auto", [0]), ("cuda", [0]), ("cuda:1", [1]), ("cuda:2,0,2", [2, 0]), ("cuda:all", [0, 1, 2])],
)
def test_one_gpu_is_taken_unless_more_are_asked_for_and_no_other_is_touched(asked, numbers, machine):
    tried = machine(H100, H100, H100)
    assert choose_devices(asked) == (tuple(tried), "")
    assert tried == [f"cuda:{number}" for number in numbers]


@pytest.mark.parametrize(
    ("card", "driver", "torch_cuda", "advice"),
    [
        (V100, 13000, "13.0", r"V100.*has no kernels for it.*install the cu126 build"),
        (H100, 12040, "13.0", r"driver is too old.*install the cu126 build"),
        (T4, 11080, "13.0", r"driver is too old.*install NVIDIA's driver 580 or later, and the cu130 build"),
        (V100, 11080, "13.0", r"install NVIDIA's driver 525 or later, and the cu126 build"),
        (B200, 12080, "13.0", r"install NVIDIA's driver 580 or later"),
        (B200, 13000, "12.6", r"has no kernels for it.*install the cu130 build"),
        (T4, 13000, None, r"built without CUDA.*install the cu130 build"),
        (K80, 11040, "13.0", r"no build of torch is known"),
        (H100, 13000, "13.0", r"\(CUDA error: it failed\): check"),
    ],
)
def test_a_gpu_that_cannot_compute_is_explained_and_only_auto_goes_on(card, driver, torch_cuda, advice, machine):
    machine(card, failing=[0], driver=driver, torch_cuda=torch_cuda)
    chosen = choose_devices("auto")
    assert chosen.names == ("cpu",)
    assert re.search(advice, chosen.warning)
    for asked in ("cuda", "cuda:0", "cuda:all"):
        with pytest.raises(ShotfindError, match=advice + ".*--device cpu"):
            choose_devices(asked)


def test_an_old_card_beside_a_new_one_is_passed_over_unless_it_is_named(machine):
    machine(V100, H100, failing=[0])
    for asked in ("auto", "cuda", "cuda:all"):
        names, warning = choose_devices(asked)
        assert (names, warning[:12]) == (("cuda:1",), "cuda:0, V100")
    with pytest.raises(ShotfindError, match="V100"):
        choose_devices("cuda:0,1")


def test_a_driver_without_a_card_is_no_cause_for_a_warning(machine):
    machine()
    assert choose_devices("auto") == (("cpu",), "")


@pytest.mark.parametrize(("cards", "asked"), [((), "cuda"), ((T4,), "cuda:63"), ((T4,), "mps")])
def test_a_device_that_is_not_there_is_refused(cards, asked, machine):
    machine(*cards)
    check_device(asked)  # as on a cluster's head node
    with pytest.raises(ShotfindError, match=r"no .*device"):
        choose_devices(asked)


@pytest.mark.parametrize("asked", ["tpu", "cuda:", "cuda:0,", "CUDA:x", ""])
def test_a_request_that_no_machine_could_meet_is_refused(asked):
    with pytest.raises(ShotfindError, match="use auto, cpu"):
        check_device(asked)


def test_doctor_says_which_build_to_install(machine, capsys):
    machine(V100, failing=[0])
    run(["doctor"])
    assert re.match(r"device +cpu, with .*\n +cuda:0, V100, .*cu126", capsys.readouterr().out)


def test_doctor_promises_no_nvdec_where_the_driver_lacks_it(machine, monkeypatch, capsys):
    machine(H100)
    monkeypatch.setattr(devices, "_NVDEC_DRIVER", "libabsent.so.1")
    monkeypatch.setattr("av.codec.hwaccel.hwdevices_available", lambda: ["cuda"])
    run(["doctor"])
    assert re.match(r"device +cuda:0, .*\n +the driver lacks libabsent.*\n.*no NVDEC", capsys.readouterr().out)


def test_a_card_is_described_with_its_driver_and_the_type_that_it_computes_in(machine, monkeypatch, tmp_path):
    machine(V100, H100)
    ones = torch.ones
    monkeypatch.setattr(torch, "ones", lambda *shape, device: ones(*shape))
    monkeypatch.setattr(gpus, "precision", lambda _: torch.autocast("cpu", torch.bfloat16))
    monkeypatch.setattr(gpus, "_DRIVER_VERSION", tmp_path / "version")
    (tmp_path / "version").write_text("580.1\n")
    facts = gpus.describe(["cuda:1"])
    assert (facts["cuda:1"], facts["driver"]) == ("H100, in bfloat16", "580.1, for CUDA 13")


def test_the_trial_computation_passes_on_a_working_device_and_fails_on_another():
    gpus._compute("cpu")
    with pytest.raises(RuntimeError):
        gpus._compute("meta")  # it holds no numbers


@pytest.mark.parametrize(("major", "expected"), [(6, None), (7, torch.float16), (8, torch.bfloat16)])
def test_each_card_computes_in_the_type_that_its_hardware_has(major, expected, monkeypatch):
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: {"cuda:1": (major, 5)}[device])
    monkeypatch.setattr(torch, "autocast", lambda _, dtype, enabled: dtype if enabled else None)
    assert (precision("cuda:1"), precision("cpu")) == (expected, None)


def test_a_torch_that_crashes_leaves_the_cpu(tmp_path, monkeypatch):
    (tmp_path / "torch.py").write_text("import os; os.kill(os.getpid(), 9)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    monkeypatch.setattr(devices, "_gpu_kind", lambda: "cuda")
    names, warning = choose_devices("auto")
    assert names == ("cpu",)
    assert "killed by signal 9" in warning
    with pytest.raises(ShotfindError, match="killed by signal 9"):
        choose_devices("cuda")


def test_a_child_returns_its_result_or_its_error_whatever_it_prints(tmp_path):
    assert call_in_child("os:write", 1, b"noise") == 5
    with pytest.raises(FileNotFoundError):
        call_in_child("os:stat", tmp_path / "absent")
    with pytest.raises(ShotfindError, match="ValueError: invalid literal"):
        call_in_child("builtins:int", "x")
