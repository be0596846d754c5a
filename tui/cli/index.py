"""`shotfind index`."""

from __future__ import annotations

import time
from contextlib import closing
from dataclasses import asdict
from typing import Annotated, Literal

import typer

from shotfind.engine import (
    MODELS,
    SPEECH_MODELS,
    IndexingStopped,
    IndexOptions,
    IndexReport,
    Library,
    Progress,
    lower_priority,
)
from shotfind.tui.cli.conventions import DONE, INTERRUPTED, NOTHING_OR_FAILED, LibraryFolder, print_json, say
from shotfind.tui.cli.progress_line import ProgressLine
from shotfind.tui.printable import counted, roughly

_MODELS = [f"{name} ({'reads free text' if model.text else 'knows only labels'})" for name, model in MODELS.items()]
_DID = {"speech": "transcribed", "screen_text": "read the screen of"}


def index(
    paths: Annotated[list[str] | None, typer.Argument(metavar="PATH", help="A folder or a video.")] = None,
    library: LibraryFolder = None,
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"{', '.join(_MODELS)}. The first is the default.")
    ] = None,
    device: Annotated[
        str, typer.Option(metavar="NAME", help="auto, cpu, mps, cuda, cuda:N, cuda:N,M or cuda:all.")
    ] = "auto",
    jobs: Annotated[int | None, typer.Option(metavar="N", min=1, help="Cores to use. Default: up to 16.")] = None,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="GLOB", help="Keep out these names or paths, from now on.")
    ] = None,
    include: Annotated[list[str] | None, typer.Option(metavar="GLOB", help="Take back an --exclude.")] = None,
    speech: Annotated[bool | None, typer.Option(help="Transcribe what is said, from now on.")] = None,
    speech_model: Annotated[
        str | None,
        typer.Option(metavar="SIZE", help=f"Whisper's size: {', '.join(SPEECH_MODELS)}. The first is the default."),
    ] = None,
    screen_text: Annotated[bool | None, typer.Option(help="Read slides, captions and signs, from now on.")] = None,
    segmentation: Annotated[
        Literal["interval", "codec"] | None,
        typer.Option(help="codec takes only the codec's own key-frames: the quick way for a huge archive."),
    ] = None,
    interval: Annotated[float | None, typer.Option(metavar="S", help="Seconds between key-frames. Default: 1.")] = None,
    motion: Annotated[bool | None, typer.Option(help="Describe motion. Default: yes, except with codec.")] = None,
    rebuild: Annotated[
        bool,
        typer.Option("--rebuild", help="Decode all again. Needed to change the model or the key-frames."),
    ] = False,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    detach: Annotated[bool, typer.Option("--detach", help="Go on in the background, without this terminal.")] = False,
    watch: Annotated[bool, typer.Option("--watch", help="Keep running, and index whatever is new.")] = False,
    progress_json: Annotated[bool, typer.Option("--progress-json", help="Progress as JSON lines on stdout.")] = False,
) -> int:
    """Index videos without the app. With no PATH, rescan the known folders."""
    lower_priority()
    options = IndexOptions(
        model=model,
        segmentation=segmentation,
        interval=interval,
        motion=motion,
        rebuild=rebuild,
        exclude=tuple(exclude or ()),
        include=tuple(include or ()),
        speech=speech,
        speech_model=speech_model,
        screen_text=screen_text,
        device=device,
        jobs=jobs,
        scheduler=scheduler,
    )
    opened, line, started = Library(library), ProgressLine(), time.monotonic()

    def show(progress: Progress) -> None:
        nonlocal started
        if progress.stage == "scan" and watch:
            started = time.monotonic()
        (_print_progress if progress_json else line.show)(progress)

    def sum_up(report: IndexReport) -> None:
        line.close()
        _sum_up(report, time.monotonic() - started)

    try:
        with closing(line):
            if detach:
                run = opened.runs.start(paths or (), options, show, watch)
                line.close()
                say(f"{'Watching' if watch else 'Indexing'} in the background, as process {run.pid}.")
                say("`shotfind status` shows how far it is, and `shotfind status --stop` ends it.")
            elif watch:
                opened.runs.watch(paths or (), options, show, sum_up)
            else:
                sum_up(report := opened.index(paths or (), options, show))
                return NOTHING_OR_FAILED if report.failed else DONE
    except (KeyboardInterrupt, IndexingStopped):
        say("Stopped. The next run goes on from here.")
        return INTERRUPTED
    return DONE


def _print_progress(progress: Progress) -> None:
    print_json(asdict(progress), flush=True)


def _sum_up(report: IndexReport, seconds: float) -> None:
    for note in report.notes:
        say(note)
    for state, files in (("partial", report.partial), ("failed", report.failed)):
        for path, reason in files.items():
            say(f"{state}: {path}: {reason}")
    footage = {_DID[extra]: amount for extra, amount in report.extras.items()}
    if report.decoded or not (report.extras or report.updated):
        footage = {"indexed": (report.decoded, report.seconds)} | footage
    done = [f"{did} {counted(count, 'video')} ({roughly(length)})" for did, (count, length) in footage.items()]
    for count in sorted({*report.updated.values()}, reverse=True):
        names = ", ".join(name for name, videos in report.updated.items() if videos == count)
        done.append(f"updated {counted(count, 'video')} ({names})")
    others = (
        (report.recognised, "moved or copied"),
        (0 if report.extras or report.updated else report.unchanged, "unchanged"),
        (len(report.failed), "failed"),
    )
    rest = "".join(f", {count:,} {what}" for count, what in others if count)
    say(f"{', '.join(done).capitalize()} in {roughly(seconds)}{rest}.")
