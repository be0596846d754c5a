"""Indexing as the app sees it. Its own runs are detached like any other, so all are followed in the same way."""

from collections.abc import Sequence
from functools import partial
from math import inf
from pathlib import Path
from threading import Event
from time import monotonic

from shotfind.engine import Extra, IndexOptions, IndexRun, Progress, Runs
from shotfind.tui.printable import counted
from shotfind.tui.state.jobs import EXPECTED_ERRORS, JobThread, MainLoop, Signal

RESCAN_EVERY = 60.0  # seconds, at the least
_REST = 100  # times as long as a rescan has taken
_STOP_SECONDS = 5.0


class Indexer:
    def __init__(self, loop: MainLoop, runs: Runs) -> None:
        self._library_runs = runs
        self.trouble = ""  # what went wrong in the latest run
        self.is_paused = False  # a run was stopped or has failed, so none starts until the user asks
        self.changed, self.finished, self.warned = Signal[[]](), Signal[[]](), Signal[[str]]()
        self.switches: dict[Extra, bool] = {}  # that the app may not have read back from the library yet
        self._may_begin = Event()
        self.commands = JobThread(loop, "indexer commands", self._may_begin.wait)
        self._reads, self._rescans = JobThread(loop, "indexer reads"), JobThread(loop, "rescans")
        self._runs: list[IndexRun] = []  # that are indexing, oldest first
        self._started: list[IndexRun] = []  # by this app. The job threads add to it.
        self._followed: set[str] = set()  # runs whose end has yet to be announced
        self._starting = 0
        self._warnings = {""}  # each is given once
        self._next_rescan = inf
        self._looked_at: Path | None = None
        self._put_first: Path | None = None

    @property
    def running(self) -> bool:
        """In any process."""
        return bool(self._runs or self._starting)

    @property
    def has_own_run(self) -> bool:
        return bool(self._starting or {run.id for run in self._runs} & {run.id for run in self._started})

    @property
    def progress(self) -> Progress | None:
        return self._at_work.progress if self._runs else None

    @property
    def seconds_left(self) -> float | None:
        return self._at_work.seconds_left if self._runs else None

    @property
    def _at_work(self) -> IndexRun:
        return min(self._runs, key=lambda run: run.progress.stage == "waiting")

    def begin(self) -> None:
        """Nothing starts before this, since loading the indexer's code would delay the first paint."""
        self.allow_commands()
        self._next_rescan = 0

    def allow_commands(self) -> None:
        self._may_begin.set()

    def check(self, is_user_resting: bool) -> None:
        """Call this about twice a second. A rescan shares the interpreter with the keys, so it waits for a rest."""
        if self._reads.idle:
            self._read()
        if is_user_resting and monotonic() >= self._next_rescan and not (self.running or self.is_paused):
            self._next_rescan = inf
            self._rescans.submit("rescan", self._rescan, self._rescanned)

    def start(self, paths: Sequence[Path], options: IndexOptions | None = None) -> None:
        """With no paths, it goes through all the library's folders."""

        def start() -> IndexRun:
            self._started.append(run := self._library_runs.start(paths, self._library_runs.as_last_time(options)))
            return run

        def started(run: IndexRun) -> None:
            self._starting -= 1
            self._runs.append(run)
            self._follow(run)

        def failed(message: str) -> None:
            self._starting -= 1
            self._end(message)

        self._starting += 1
        self.trouble, self.is_paused = "", False
        self.commands.submit(None, start, started, failed)
        self.changed.emit()

    def switch(self, extra: Extra, on: bool) -> None:
        """The library remembers it, and any run that is under way follows."""
        self.switches = self.switches | {extra: on}
        self.start([], IndexOptions(speech=on) if extra == "speech" else IndexOptions(screen_text=on))

    def stop(self, only_own: bool = False) -> None:
        self.is_paused = True
        self.allow_commands()
        stop = partial(self._library_runs.stop, self._started if only_own else None, _STOP_SECONDS)
        self.commands.submit(None, stop)

    def look_at(self, video: Path) -> None:
        """Whatever it lacks is done first, by any run."""
        self._looked_at = video
        if self._runs and video != self._put_first:
            self._put_first = video
            self._reads.submit("first", partial(self._library_runs.put_first, video), failed=lambda _: None)

    def close(self) -> None:
        """The runs go on."""
        for jobs in (self.commands, self._reads, self._rescans):
            jobs.close()
        self.allow_commands()

    def _rescan(self) -> tuple[IndexRun | None, float]:
        started = monotonic()
        try:
            if run := self._library_runs.rescan():
                self._started.append(run)
                if self.is_paused:  # the user has quit or said stop during the look
                    self._library_runs.stop([run], 0)
        except EXPECTED_ERRORS:  # nobody has asked for it, and a library that cannot be read says so elsewhere
            run = None
        return run, max(RESCAN_EVERY, _REST * (monotonic() - started))

    def _rescanned(self, outcome: tuple[IndexRun | None, float]) -> None:
        run, rest = outcome
        self._next_rescan = monotonic() + rest
        if run:
            self._follow(run)

    def _follow(self, run: IndexRun) -> None:
        self._followed.add(run.id)
        self._read()  # in place of a read from before it began

    def _read(self) -> None:
        self._reads.submit("runs", partial(list, self._library_runs), self._show, lambda _: None)

    def _show(self, runs: list[IndexRun]) -> None:
        before, self._runs = {run.id for run in self._runs}, [run for run in runs if run.is_indexing]
        indexing = {run.id for run in self._runs}
        followed = [run for run in runs if run.id in self._followed | indexing]
        self._followed = {run.id for run in followed if run.state == "running"}
        for warning in (one for run in followed for one in run.warnings if one not in self._warnings):
            self._warnings.add(warning)
            self.warned.emit(warning)
        ended = [run for run in followed if run.state != "running"]
        self.is_paused |= any(run.state != "done" for run in ended)
        if ended or before - indexing:
            self._end(next(filter(None, map(_trouble, ended)), ""))
        elif indexing:
            self.changed.emit()
        if self._looked_at:
            self.look_at(self._looked_at)

    def _end(self, trouble: str) -> None:
        self.trouble = trouble
        if not self.running:
            self.switches = {}
        self.changed.emit()
        self.finished.emit()
        if trouble:
            self.warned.emit(trouble)


def _trouble(run: IndexRun) -> str:
    if run.state == "interrupted":
        return "its process has died"
    return run.error or (f"{counted(run.failed_files, 'file')} failed" if run.failed_files else "")
