"""`shotfind benchmark`."""

from __future__ import annotations

from contextlib import closing
from dataclasses import asdict
from typing import Annotated

import typer

from shotfind.engine import Benchmark, Timing, run_benchmark
from shotfind.tui.cli.conventions import DONE, NOTHING_OR_FAILED, AsJson, print_json, say
from shotfind.tui.cli.progress_line import ProgressLine
from shotfind.tui.printable import printable, roughly


def benchmark(
    video: Annotated[str | None, typer.Argument(metavar="VIDEO", help="Default: a 1080p film that it draws.")] = None,
    device: Annotated[str, typer.Option(help="As for index, except that auto needs a GPU.")] = "auto",
    model: Annotated[str | None, typer.Option(metavar="NAME", help="As for index.")] = None,
    jobs: Annotated[int | None, typer.Option(metavar="N", min=1, help="As for index.")] = None,
    minutes: Annotated[
        float | None, typer.Option(metavar="N", help="Of the drawn film, at 30 MB each. Default: 120, or 4 on a CPU.")
    ] = None,
    as_json: AsJson = False,
) -> int:
    """Time indexing on a GPU, and check its results against the CPU's."""

    def announce(step: str) -> None:
        line.close()
        say(step)

    with closing(ProgressLine()) as line:
        result = run_benchmark(
            video, device=device, model=model, jobs=jobs, minutes=minutes, on_step=announce, on_progress=line.show
        )
    (_print_json if as_json else _print_report)(result)
    return DONE if result.passed else NOTHING_OR_FAILED


def _print_json(result: Benchmark) -> None:
    checks = [asdict(check) | {"passed": check.passed} for check in result.checks]
    speed = result.timing.footage / result.timing.whole
    print_json(asdict(result) | {"checks": checks, "times_real_time": speed, "passed": result.passed})


def _print_report(result: Benchmark) -> None:
    for facts in (result.setting, _speeds(result.timing)):
        for topic, fact in facts.items():
            print(f"{topic:12}{printable(fact)}")
        print()
    for check in result.checks:
        value = int(1000 * check.value) / 1000  # rounded down, so that a failure never reads as its limit
        print(f"{check.name:12}{'pass' if check.passed else 'FAIL'}  {value:.3f} ≥ {check.least:.3f}  {check.measure}")
        if check.cause:
            print(f"{'':12}{printable(check.cause)}")


def _speeds(timing: Timing) -> dict[str, str]:
    def speed(seconds: float) -> str:
        return f"{timing.footage / seconds:,.1f}× real time"

    share = timing.footage_on_nvdec / timing.footage
    decoders = f"{share:.0%} on NVDEC and {1 - share:.0%} on the CPU" if share else "all on the CPU"
    loading = f"after {timing.model_loading:.1f} s of loading" if timing.model_loading else "with its loading"
    return {
        "whole run": f"{speed(timing.whole)}: {roughly(timing.footage)} of video in {timing.whole:.1f} s",
        "start-up": f"{timing.start_up:.1f} s; without it, {speed(timing.whole - timing.start_up)}",
        "decoding": f"{speed(timing.decoding)}, {decoders}",
        "model": f"{speed(timing.model)}, {loading}",
    }
