"""No GPU is needed. A stand-in for one decodes to NV12, as NVDEC does, and runs the torch model that GPUs run."""

import json
import tempfile
from contextvars import ContextVar
from functools import cache

import av
import numpy as np
import pytest

from shotfind.engine import MODELS
from shotfind.engine.benchmark import film, run, timing
from shotfind.engine.errors import GpuCannotDecode
from shotfind.engine.indexing import run as indexing
from shotfind.engine.indexing.decoding.spans import Span
from shotfind.engine.indexing.workers.process import WorkerProcess
from shotfind.engine.media.video.decoder import Decoder
from shotfind.engine.models import image_encoder
from shotfind.engine.models.devices import Devices, choose_devices
from shotfind.engine.models.image_encoder import Encoded, TorchEncoder

device = ContextVar("device", default="cpu")
cpu_encoder, decode = image_encoder.image_encoder, Decoder._decode
torch_encoder = cache(TorchEncoder)


@cache
def seen(model, pixels):
    """Each picture costs the model only once."""
    side = model.picture_side
    return torch_encoder(model, "cpu")(np.frombuffer(pixels, np.uint8).reshape(1, side, side, 3).copy())


def exact(model, pictures):
    return Encoded(*map(np.concatenate, zip(*(seen(model, one.tobytes()) for one in pictures), strict=True)))


def with_a_card(request):
    return Devices(("cuda:0",)) if request == "auto" else choose_devices(request)


@pytest.fixture(autouse=True)
def short_film(monkeypatch, tmp_path):
    monkeypatch.setattr(film, "SIZE", (320, 180))
    monkeypatch.setattr(film, "SHOTS", dict.fromkeys(list(film.SHOTS)[:3], 25))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


@pytest.fixture
def benchmark_card(monkeypatch, shotfind):
    """Runs the command on a card with this model and this change to its frames. Gives the checks that fail."""

    def benchmark(model_on_card=exact, alter=lambda _: None):
        def work(worker, task, _):
            device.set(worker.device)
            if worker.device == "cuda:0" and isinstance(task, Span) and alter is None:
                raise GpuCannotDecode("no such codec")
            return task()

        def decode_as_nvdec(*arguments):
            if device.get() != "cuda:0":
                return decode(*arguments)
            frames = [frame.reformat(format="nv12") for frame in decode(*arguments)]
            for frame in frames:
                alter(frame)
            return frames

        def encoder(model, *_):
            run_model = model_on_card if device.get() == "cuda:0" else exact
            return cpu_encoder(model) if device.get() == "cpu" else lambda pictures, _: run_model(model, pictures)

        for module in (run, indexing):
            monkeypatch.setattr(module, "choose_devices", with_a_card)
        monkeypatch.setattr(run, "call_in_child", lambda *_: {"cuda:0": "a stand-in"})
        monkeypatch.setattr(timing, "nvdec_fault", str)
        monkeypatch.setattr(WorkerProcess, "run", work)
        monkeypatch.setattr(Decoder, "_decode", decode_as_nvdec)
        monkeypatch.setattr(image_encoder, "image_encoder", encoder)
        status, printed, _ = shotfind("benchmark", "--minutes", 0.05, "--json")
        result = json.loads(printed, parse_constant=pytest.fail)
        failed = {check["name"]: check["cause"] for check in result["checks"] if not check["passed"]}
        assert (status, result["passed"]) == (int(bool(failed)), not failed)
        assert result["timing"]["footage_on_nvdec"] == (0 if "NVDEC" in failed else result["timing"]["footage"])
        return failed

    return benchmark


def test_a_right_gpu_passes_though_the_cpus_model_is_an_approximation(benchmark_card):
    assert benchmark_card() == {}


@pytest.mark.parametrize("fault", [lambda rgb: rgb[..., ::-1], lambda rgb: rgb // 2 + 128], ids=["BGR", "0 to 1"])
def test_a_model_that_gets_the_wrong_input_fails(benchmark_card, fault):
    failed = benchmark_card(lambda model, pictures: exact(model, fault(pictures)))
    assert "precision" in failed
    assert not failed.keys() & {"key-frames", "pixels", "NVDEC", "model"}


def test_zones_in_the_wrong_places_fail(benchmark_card):
    def reversed_zones(model, pictures):
        result = exact(model, pictures)
        return result._replace(zones=result.zones[:, ::-1])

    assert benchmark_card(reversed_zones).keys() == {"zones"}


@pytest.mark.filterwarnings("ignore:invalid value")
def test_one_overflow_fails(benchmark_card, monkeypatch):
    def overflowing(model, pictures):
        result = exact(model, pictures)
        result.embeddings[0] = np.nan
        return result

    monkeypatch.setattr(run, "DEFAULT_MODEL", MODELS["resnet18"])
    assert "numbers" in benchmark_card(overflowing)


def test_frames_in_the_wrong_range_fail(benchmark_card, monkeypatch):
    monkeypatch.setattr(run, "DEFAULT_MODEL", MODELS["resnet18"])
    assert "pixels" in benchmark_card(alter=lambda frame: setattr(frame, "color_range", 2))


def test_falling_back_on_the_cpu_fails_though_the_results_are_right(benchmark_card, monkeypatch):
    def crashing(*_):
        raise RuntimeError("CUDA error")

    monkeypatch.setattr(run, "DEFAULT_MODEL", MODELS["resnet18"])
    assert benchmark_card(crashing, alter=None) == {"NVDEC": "no such codec", "model": "CUDA error"}


def test_a_cpu_is_measured_only_if_asked_for_and_nothing_is_left_behind(shotfind, films, monkeypatch, tmp_path):
    monkeypatch.setattr("shotfind.engine.models.devices._gpu_kind", lambda: None)
    monkeypatch.setattr(WorkerProcess, "run", lambda _, task, slot: task())
    monkeypatch.setattr(run, "_SAMPLE_SECONDS", 2)
    status, _, message = shotfind("benchmark")
    assert (status, message) == (2, "shotfind: there is no GPU here to measure. --device cpu measures the CPU\n")
    status, report, _ = shotfind("benchmark", films / "home.mp4", "--device", "cpu", "--model", "resnet18")
    assert status == 0
    for fact in ("320×180 h264", "9 s of video", "all on the CPU", "embeddings  pass"):
        assert fact in report
    assert [path.name for path in tmp_path.iterdir()] == ["stdin"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["absent.mp4"], "cannot be opened"), ([__file__], "not a video"), (["--minutes", "nan"], "minutes")],
)
def test_bad_input_is_named(shotfind, arguments, cause):
    status, _, message = shotfind("benchmark", "--device", "cpu", *arguments)
    assert status == 2
    assert cause in message


def test_the_repeated_film_has_every_frame_at_an_even_pace(tmp_path):
    film.write_film(tmp_path / "once.mp4")
    film.write_repeated(tmp_path / "once.mp4", 3, tmp_path / "thrice.mp4")
    with av.open(tmp_path / "thrice.mp4") as repeated:
        assert [frame.time for frame in repeated.decode(video=0)] == pytest.approx(np.arange(225) / film.RATE)


def test_stages_are_timed_while_any_worker_is_at_them_and_loading_is_kept_apart():
    timeline, work = timing.Timeline(), timing.Work
    timeline.spans = [
        work("cuda:0", 102, 106, "", (0, 60)),
        work("cuda:0", 102, 103, "damaged", (60, 120)),
        work("cpu", 103, 110, "", (60, 120)),
        work("cuda:0", 112, 113, "", (120, np.inf)),
    ]
    timeline.batches = [work("cuda:0", 106, 116, ""), work("cuda:0", 116, 117, ""), work("cuda:0", 118, 119, "")]
    assert vars(timeline.timing(100, 120, footage=150)) == {
        "footage": 150,
        "footage_on_nvdec": 90,
        "whole": 20,
        "start_up": 2,
        "decoding": 9,
        "model_loading": 9,
        "model": 3,
    }
