"""Keeps a library up to date by looking through its folders again and again, since NFS sends no file events.

A look takes no lock and writes nothing. Only when it finds work does a run begin.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from shotfind.engine.errors import ShotfindError
from shotfind.engine.indexing import loop, run, scan
from shotfind.engine.indexing.options import IndexOptions, IndexReport, Progress
from shotfind.engine.indexing.runs.record import IndexingStopped, Record
from shotfind.engine.media.discovery import FoundFile
from shotfind.engine.store.catalogue import Catalogue

LOOK_EVERY = 5.0  # seconds, at the least
STILL_FOR = {"watch": 10.0, "rescan": 3.0}  # seconds without a change, after which a file counts as copied
RETRY_AFTER = 600.0  # seconds
_REST = 20  # times as long as a look has taken, so that a huge archive's disks are mostly left alone
_LONG_AGO = 3600  # seconds; more than the clocks of two hosts differ by
_CHECK_SECONDS = 0.5


class News(NamedTuple):
    files: list[FoundFile]  # that are new or changed
    has_other_work: bool


def look(catalogue: Catalogue, paths: Sequence[str]) -> News:
    """In `paths`, or with none in all the library's folders."""
    scanned = scan.scan(catalogue, scan.current_roots(catalogue, paths))
    has_other_work = any(scanned.changes) or loop.has_work(catalogue, scanned.known)
    return News([file for file, _ in scanned.to_identify], has_other_work)


def watch(
    folder: Path,
    paths: Sequence[str | Path],
    options: IndexOptions,
    on_progress: Callable[[Progress], None],
    on_report: Callable[[IndexReport], None],
) -> None:
    with run.accepted(folder, paths, options, on_progress) as roots:
        record = Record.begin(folder, "watch", roots, options)
    with record.until_the_end():
        keep_up(record, on_progress, on_report)


def keep_up(record: Record, on_progress: Callable[[Progress], None], on_report: Callable[[IndexReport], None]) -> None:
    """Until it is stopped, or for a rescan once. After the first round, an error only makes it wait for longer."""
    rounds = _Rounds(record, on_progress, on_report)
    rest = rounds.run(is_asked_for=record.run.kind == "watch")
    record.run = replace(record.run, options=replace(record.run.options, rebuild=False))
    while record.run.kind == "watch":
        if record.run.progress.stage != "watching":
            rounds.show(Progress("watching"))
        rounds.sleep(rest)
        if rest == RETRY_AFTER:  # the error is given again if it still holds
            record.run = replace(record.run, warnings=())
        try:
            rest = rounds.run(is_asked_for=False)
        except IndexingStopped:
            raise
        except (ShotfindError, OSError) as error:
            rounds.show(Progress("watching", warning=f"{error} (the watch tries again later)"))
            rest = RETRY_AFTER


class _Rounds:
    def __init__(
        self, record: Record, on_progress: Callable[[Progress], None], on_report: Callable[[IndexReport], None]
    ) -> None:
        self._record, self._on_progress, self._on_report = record, on_progress, on_report

    def run(self, is_asked_for: bool) -> float:
        """Indexes if there is work, or if that `is_asked_for`. Returns the seconds to rest before the next round."""
        record, started = self._record, time.monotonic()
        with closing(Catalogue(record.folder)) as catalogue:
            news = look(catalogue, record.run.paths)
            rest = max(LOOK_EVERY, _REST * (time.monotonic() - started))
            copied = self._copied(news.files)
            if not (is_asked_for or copied or news.has_other_work):
                return rest
            catalogue.check_integrity()
        self._on_report(run.work(record, self._on_progress, copied.__contains__, is_asked_for))
        return rest

    def show(self, progress: Progress) -> None:
        self._record.show(progress)
        self._on_progress(progress)

    def sleep(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            time.sleep(min(left, _CHECK_SECONDS))
            self._record.check()

    def _copied(self, files: Collection[FoundFile]) -> set[FoundFile]:
        """Those that nothing is writing to."""
        recent = {file for file in files if file.ctime_ns / 1e9 > time.time() - _LONG_AGO}
        if recent:
            self.sleep(STILL_FOR[self._record.run.kind])
        return {file for file in files if file not in recent or _is_as_found(file)}


def _is_as_found(file: FoundFile) -> bool:
    with suppress(OSError), Path(file.path).open("rb") as opened:  # NFS asks the server at an open, not at a stat
        status = os.fstat(opened.fileno())
        return (status.st_size, status.st_mtime_ns, status.st_ctime_ns) == file[1:]
    return os.path.exists(file.path)  # one that cannot be read is the run's to report
