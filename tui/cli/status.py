"""`shotfind status`."""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import asdict
from typing import Annotated

import typer

from shotfind.engine import AnalysisStatus, IndexRun, Library, Status
from shotfind.tui.cli.conventions import DONE, NOTHING_OR_FAILED, LibraryFolder, empty_library, print_json, say
from shotfind.tui.cli.progress_line import described
from shotfind.tui.printable import counted, printable, roughly

_FAILURES_SHOWN = 10
_PATHS_SHOWN = 3


def status(
    as_json: Annotated[bool, typer.Option("--json", help="As one JSON object.")] = False,
    stop: Annotated[bool, typer.Option("--stop", help="Stop all indexing first. The next run goes on.")] = False,
    library: LibraryFolder = None,
) -> int:
    """Show what is indexing, how far it is, and what has failed."""
    opened = Library(library)
    left = opened.runs.stop() if stop else []
    for run in left:
        say(f"{_process(run)} has been asked to stop, and has not answered yet")
    found = opened.status()
    if as_json:
        print_json(asdict(found))
    elif found.runs or found.last_run or found.analyses:
        print(*map(printable, _lines(found)), sep="\n")
    else:
        print(printable(f"Nothing is indexing, and {empty_library(opened)}."))
    return NOTHING_OR_FAILED if left else DONE


def _lines(found: Status) -> Iterator[str]:
    for run in found.runs:
        yield from _running(run)
    if not found.runs:
        yield "Nothing is indexing."
    if found.last_run and not found.indexing:
        yield _ending(found.last_run)
    yield ""
    width = max((len(analysis.name) for analysis in found.analyses), default=0)
    yield from (f"{one.name.capitalize():{width}}  {_counts(one)}" for one in found.analyses)
    if found.unread_files:
        yield f"Not yet read: {counted(found.unread_files, 'file')}"
    if found.outdated:
        yield f"Missing or made by an older shotfind: {', '.join(found.outdated)}"
        yield "  `shotfind index`, a watch or the app brings them up to date."
    if found.analyses or found.unread_files:
        yield ""
    for failure in found.failures[:_FAILURES_SHOWN]:
        yield f"Failed: {failure.video}: {failure.reason}" + (f" ({failure.analysis})" if failure.analysis else "")
    if (more := len(found.failures) - _FAILURES_SHOWN) > 0:
        yield f"… and {more:,} more, which --json lists"
    yield f"Log: {found.log}"


def _running(run: IndexRun) -> Iterator[str]:
    more = len(run.paths) - _PATHS_SHOWN
    paths = ", ".join(run.paths[:_PATHS_SHOWN]) + (f" and {more:,} more" if more > 0 else "") or "all folders"
    doing = "Watching" if run.kind == "watch" else "Indexing" if run.is_indexing else "Rescanning"
    yield f"{doing} {paths} since {_when(run.started)}, as {_process(run)}"
    if run.is_indexing:
        yield f"  {described(run.progress, run.seconds_left)}"
    yield from (f"  {warning}" for warning in run.warnings)


def _ending(run: IndexRun) -> str:
    when, again = _when(run.reported), "`shotfind index` goes on from there"
    endings = {
        "stopped": f"was stopped on {when}: {again}",
        "failed": f"failed on {when}: {run.error}",
        "interrupted": f"was cut off on {when}, by a kill or a lost terminal: {again}",
    }
    return f"The last run {endings.get(run.state, f'finished on {when}')}."


def _counts(analysis: AnalysisStatus) -> str:
    counts = f"{analysis.done:>{len(f'{analysis.videos:,}')},} of {counted(analysis.videos, 'video')}"
    if analysis.seconds_done < analysis.seconds:
        counts += f" · {roughly(analysis.seconds_done)} of {roughly(analysis.seconds)}"
    return counts + (f" · {analysis.failed:,} failed" if analysis.failed else "")


def _process(run: IndexRun) -> str:
    return f"process {run.pid} on {run.host}"


def _when(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))
