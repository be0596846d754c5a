"""What is indexing a library, and how far the library has come. No video's disk is asked."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from shotfind.engine.indexing.runs.record import IndexRun, read_runs
from shotfind.engine.store import files, results
from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.files import Failure
from shotfind.engine.store.results import AnalysisStatus
from shotfind.engine.store.writer import LOG


@dataclass(frozen=True)
class Status:
    indexing: bool  # false while a watch has nothing to do
    watching: bool
    seconds_left: float | None
    runs: tuple[IndexRun, ...]  # that are running, oldest first
    last_run: IndexRun | None  # of those that have ended
    unread_files: int  # found, and not yet among the videos that `analyses` count
    analyses: tuple[AnalysisStatus, ...]
    outdated: tuple[str, ...]  # analyses that shotfind has gained or changed, which the next run gives every video
    failures: tuple[Failure, ...]
    log: Path


def status(catalogue: Catalogue) -> Status:
    from shotfind.engine.indexing import loop

    runs = read_runs(catalogue.folder)  # first, so that the counts are no older than a run's end
    running = tuple(run for run in runs if run.state == "running")
    with catalogue.transaction():
        tally, wanted = results.tally(catalogue), {analysis.name for analysis in loop.asked_for(catalogue)}
        return Status(
            indexing=any(run.is_indexing for run in running),
            watching=any(run.kind == "watch" for run in running),
            seconds_left=max((left for run in running if (left := run.seconds_left)), default=None),
            runs=running,
            last_run=max((run for run in runs if run not in running), key=lambda run: run.reported, default=None),
            unread_files=files.count_unread(catalogue),
            analyses=tuple(one for one in tally if one.name in wanted or one.seconds_done),
            outdated=tuple(loop.outdated(catalogue) if tally else ()),
            failures=tuple(files.failures(catalogue)),
            log=catalogue.folder / LOG,
        )
