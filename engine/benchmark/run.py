"""One benchmark. It indexes as `shotfind index` does, into libraries that it throws away."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from shotfind.engine.benchmark.results import Benchmark, Timing
from shotfind.engine.errors import ShotfindError, UnreadableVideo
from shotfind.engine.export.clip import Clip
from shotfind.engine.export.formats import export_clips
from shotfind.engine.indexing.options import IndexOptions, Progress
from shotfind.engine.library import Library
from shotfind.engine.media.video.footage import Footage
from shotfind.engine.models.child_process import call_in_child
from shotfind.engine.models.devices import choose_devices, cores_to_use
from shotfind.engine.models.model import DEFAULT_MODEL, model_named
from shotfind.engine.paths import absolute

if TYPE_CHECKING:
    from shotfind.engine.benchmark.timing import Timeline

_GPU_MINUTES, _CPU_MINUTES = 120, 4  # of the drawn film: enough for a minute's work or more
_MAX_MINUTES = 24 * 60
_SAMPLE_SECONDS = 60


def run_benchmark(
    video: str | Path | None = None,
    *,
    device: str = "auto",
    model: str | None = None,
    jobs: int | None = None,
    minutes: float | None = None,
    on_step: Callable[[str], None] = lambda _: None,
    on_progress: Callable[[Progress], None] | None = None,
) -> Benchmark:
    """Time the indexing of a video on `device`, and check a sample of it against the CPU.

    Without a `video`, it draws a 1080p film of so many `minutes`. `auto` means a GPU, and is an error without one.
    """
    from shotfind.engine.benchmark.agreement import agreement, exactness, finiteness
    from shotfind.engine.benchmark.timing import gpu_checks

    options = IndexOptions(model=model_named(model or DEFAULT_MODEL.name).name, device=device, jobs=jobs)
    if minutes is not None and (video is not None or not 0 < minutes <= _MAX_MINUTES):
        raise ShotfindError(f"minutes are the length of the drawn film: give up to {_MAX_MINUTES}, and no video")
    devices, warning = choose_devices(device)
    if devices == ("cpu",) and device != "cpu":
        raise ShotfindError(f"{warning or 'there is no GPU here to measure'}. --device cpu measures the CPU")
    with TemporaryDirectory(prefix="shotfind-benchmark-", ignore_cleanup_errors=True) as name:
        folder, where = Path(name), ", ".join(devices)
        if video is None:
            on_step(f"drawing a film in {folder}")
            whole, sample = _drawn(folder, minutes or (_CPU_MINUTES if where.startswith("cpu") else _GPU_MINUTES))
        else:
            whole = absolute(video)
            sample = _sample(whole, folder)
        cpu, exact, checked, timed = (Library(folder / part) for part in ("cpu", "exact", "checked", "timed"))
        # The sample goes first, so that downloading the model and compiling the kernels are not timed.
        on_step("indexing a sample on the CPU, for reference")
        _index(cpu, sample, replace(options, device="cpu"), on_progress)
        on_step(f"indexing the sample on {where}")
        _, of_sample = _index(checked, sample, options, on_progress)
        checks = agreement(cpu, checked)
        if device != "cpu":
            on_step("indexing the sample on the CPU, with the exact model")
            _index(exact, sample, replace(options, device="exact"), on_progress)
            checks += exactness(exact, checked)
        on_step(f"timing the whole video on {where}")
        timing, of_whole = _index(timed, whole, options, on_progress)
        checks = [*gpu_checks(devices, [of_sample, of_whole]), *checks, finiteness(timed)]
        return Benchmark(_setting(devices, options, whole, timing.footage), timing, tuple(checks))


def _drawn(folder: Path, minutes: float) -> tuple[Path, Path]:
    """The whole film, and the sample that it repeats."""
    from shotfind.engine.benchmark import film

    whole, sample = folder / "film.mp4", folder / "sample.mp4"
    film.write_film(sample)
    film.write_repeated(sample, math.ceil(60 * minutes / film.seconds()), whole)
    return whole, sample


def _sample(video: Path, folder: Path) -> Path:
    """The middle minute, cut without encoding."""
    duration = _footage(video).duration or 0
    if 0 < duration <= _SAMPLE_SECONDS:
        return video
    start = max(duration - _SAMPLE_SECONDS, 0) / 2
    return export_clips([Clip(video, start, start + _SAMPLE_SECONDS, start)], "copy", folder)[0]


def _footage(video: Path) -> Footage:
    from shotfind.engine.media.video.probe import probe

    try:
        return probe(video)
    except UnreadableVideo as error:
        raise ShotfindError(f"{video}: {error}") from error


def _index(
    library: Library, video: Path, options: IndexOptions, on_progress: Callable[[Progress], None] | None
) -> tuple[Timing, Timeline]:
    from shotfind.engine.benchmark.timing import Timeline
    from shotfind.engine.indexing.workers.local import reporting_attempts

    timeline, start = Timeline(), time.monotonic()
    with reporting_attempts(timeline.add):
        report = library.index(video, options, on_progress)
    if report.failed or not report.seconds:
        raise ShotfindError(f"{video} could not be indexed: {'; '.join([*report.failed.values(), *report.notes])}")
    return timeline.timing(start, time.monotonic(), report.seconds), timeline


def _setting(devices: Sequence[str], options: IndexOptions, video: Path, seconds: float) -> dict[str, str]:
    from importlib.metadata import version

    import av

    from shotfind.engine.media.video.probe import stream_format

    gpus: dict[str, str] = {}
    if not devices[0].startswith("cpu"):
        gpus = call_in_child("shotfind.engine.models.gpus:describe", devices)
    stream, megabits = stream_format(video), 8e-6 * video.stat().st_size / seconds
    pictures = f"{stream.width}×{stream.height} {stream.codec} at {float(stream.frame_rate):.4g} fps"
    return gpus | {
        "cores": str(cores_to_use(options.jobs)),
        "shotfind": f"{version('shotfind')}, with {options.model}",
        "PyAV": f"{av.__version__}, with FFmpeg {av.ffmpeg_version_info}",
        "video": f"{pictures}, {megabits:.1f} Mb/s",
    }
