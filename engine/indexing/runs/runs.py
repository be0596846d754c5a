"""`Library.runs`. The indexer's code is imported only to start a run, so that asking about runs is quick."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path

from shotfind.engine.errors import ShotfindError
from shotfind.engine.indexing.options import IndexOptions, IndexReport, Progress
from shotfind.engine.indexing.runs import last_workers, record
from shotfind.engine.indexing.runs.record import IndexRun
from shotfind.engine.paths import Paths, listed, resolve
from shotfind.engine.store.catalogue import FILE_NAME, Catalogue

_POLL_SECONDS = 0.1


class Runs:
    """A library's indexing runs, whichever process or host has started them."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def __iter__(self) -> Iterator[IndexRun]:
        """Those that run and the last few that have ended, oldest first."""
        return iter(record.read_runs(self._folder))

    def start(
        self,
        paths: Paths = (),
        options: IndexOptions | None = None,
        on_progress: Callable[[Progress], None] = lambda _: None,
        watch: bool = False,
    ) -> IndexRun:
        """Like `Library.index`, or `watch`, in a process that outlives this one and its terminal.

        Bad input is refused here. `on_progress` hears only of a wait or a download before the run has begun.
        """
        from shotfind.engine.indexing.runs.background import start

        return start(self._folder, "watch" if watch else "index", listed(paths), options or IndexOptions(), on_progress)

    def as_last_time(self, options: IndexOptions | None = None) -> IndexOptions:
        """The options, with the device and the jobs of the last run that was asked for on this machine."""
        with closing(Catalogue.for_reading(self._folder)) as catalogue:
            return last_workers.applied_to(options or IndexOptions(), catalogue)

    def watch(
        self,
        paths: Paths = (),
        options: IndexOptions | None = None,
        on_progress: Callable[[Progress], None] = lambda _: None,
        on_report: Callable[[IndexReport], None] = lambda _: None,
    ) -> None:
        """Index, and then go on indexing whatever changes. It ends only by raising, as `IndexingStopped`."""
        from shotfind.engine.indexing.runs.watch import watch

        watch(self._folder, listed(paths), options or IndexOptions(), on_progress, on_report)

    def rescan(self) -> IndexRun | None:
        """Look through the library's folders, and start a run if there is work that no other will do."""
        from shotfind.engine.indexing.runs.background import rescan

        return rescan(self._folder)

    def put_first(self, paths: Paths) -> None:
        """Have these files and folders indexed before all others, in place of any that were put first before."""
        if not (self._folder / FILE_NAME).exists():
            raise ShotfindError("the library has no folders yet: name a folder or a file to index")
        try:
            record.put_first(self._folder, [resolve(path) for path in listed(paths)])
        except OSError as error:
            raise self._no_access(error) from error

    def stop(self, runs: Iterable[IndexRun] | None = None, seconds: float = 30) -> list[IndexRun]:
        """Ask these runs to stop, or all, and wait up to so many `seconds`. Returns those that have yet to end."""
        asked = None if runs is None else {run.id for run in runs}
        left = [run for run in record.running(self._folder) if asked is None or run.id in asked]
        try:
            for run in reversed(left):  # those that wait first, or one of them would begin
                record.ask_to_stop(self._folder, run)
        except OSError as error:
            raise self._no_access(error) from error
        asked, deadline = {run.id for run in left}, time.monotonic() + seconds
        while left and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
            left = [run for run in record.running(self._folder) if run.id in asked]
        return left

    def _no_access(self, error: OSError) -> ShotfindError:
        return ShotfindError(f"cannot write to the library {self._folder} ({error.strerror}): check its permissions")
