"""Each run keeps a record in the library's `runs/`, which any process on any host can read.

A run is alive for as long as it holds the lock beside its record, so no process id is ever trusted. It is asked to
stop through a file, so no process is ever sent a signal.
"""

from __future__ import annotations

import json
import os
import socket
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal

from shotfind.engine.errors import ShotfindError, reason
from shotfind.engine.indexing.options import IndexOptions, IndexReport, Progress
from shotfind.engine.store.lock import Lock
from shotfind.engine.whole_file import whole_file

RunKind = Literal["index", "watch", "rescan"]  # a rescan is one round of a watch
RunState = Literal["running", "done", "stopped", "failed", "interrupted"]
_KEPT = 8  # records of runs that have ended
_PUBLISH_SECONDS = 0.5
_FIRST = "first.txt"


class IndexingStopped(ShotfindError):
    """Somebody has asked the run to stop."""


@dataclass(frozen=True)
class IndexRun:
    id: str  # later runs have higher ones
    kind: RunKind
    paths: tuple[str, ...]  # with none, it scans all the library's folders
    options: IndexOptions
    pid: int
    host: str
    started: float  # in seconds since 1970
    reported: float  # when `progress` was
    progress: Progress
    state: RunState = "running"  # `interrupted` is by a kill, a lost terminal or a power cut
    warnings: tuple[str, ...] = ()
    error: str = ""
    failed_files: int = 0

    @property
    def is_indexing(self) -> bool:
        """It runs, and does more than watch for new files."""
        return self.state == "running" and self.progress.stage != "watching"

    @property
    def seconds_left(self) -> float | None:
        """It counts down between reports, which for speech can be minutes apart. None once it has proved too short."""
        left, waited = self.progress.seconds_left, max(time.time() - self.reported, 0)
        return left - waited if self.is_indexing and left and waited < left else None


class Record:
    """A run's own hold on its record."""

    def __init__(self, folder: Path, run: IndexRun, descriptor: int | None = None) -> None:
        self.folder, self.run = folder, run
        self.lock = Lock(_file(folder, run.id, "lock"), descriptor)
        self._published = run

    @classmethod
    def begin(cls, folder: Path, kind: RunKind, paths: Sequence[str], options: IndexOptions) -> Record:
        (folder / "runs").mkdir(exist_ok=True)
        _forget([run for run in read_runs(folder) if run.state != "running"][:-_KEPT], folder)
        name, now = f"{time.time_ns()}-{os.urandom(2).hex()}", time.time()
        progress = Progress("watching" if kind == "rescan" else "scan")
        run = IndexRun(name, kind, tuple(paths), options, os.getpid(), socket.gethostname(), now, now, progress)
        record = cls(folder, run)
        record.lock.take(lambda _: None)
        record.write()
        return record

    @property
    def is_told_to_stop(self) -> bool:
        try:  # NFS remembers for a minute that a file is missing, but not when its folder is listed
            return f"{self.run.id}.stop" in os.listdir(self.folder / "runs")
        except FileNotFoundError:  # the library has been deleted
            return True

    def check(self) -> None:
        """Call this a few times a second, wherever the run could end."""
        self._publish()
        if self.is_told_to_stop:
            raise IndexingStopped("indexing was stopped: the next run goes on from there")

    def show(self, progress: Progress) -> None:
        warnings = tuple(filter(None, dict.fromkeys([*self.run.warnings, progress.warning])))
        self.run = replace(self.run, progress=progress, reported=time.time(), warnings=warnings)
        is_due = self.run.reported - self._published.reported > _PUBLISH_SECONDS
        # After a download's last report, which says that the model is being prepared, none comes for a minute.
        if is_due or progress.stage != self._published.progress.stage or progress.stage == "download":
            self._publish()

    def sum_up(self, report: IndexReport) -> None:
        self.run = replace(self.run, failed_files=len(report.failed))

    @contextmanager
    def until_the_end(self) -> Iterator[None]:
        """Records how the block ends, and lets go."""
        try:
            yield
            self.run = replace(self.run, state="done")
        except (IndexingStopped, KeyboardInterrupt):
            self.run = replace(self.run, state="stopped")
            raise
        except Exception as error:
            self.run = replace(self.run, state="failed", error=reason(error))
            raise
        finally:
            self.run = replace(self.run, reported=time.time())
            self._publish()
            self.lock.close()

    def write(self) -> None:
        with whole_file(_file(self.folder, self.run.id, "json")) as draft:
            draft.write_text(json.dumps(asdict(self.run)))
        self._published = self.run

    def _publish(self) -> None:
        if self.run is not self._published:
            with suppress(OSError):  # a full disk is the writer's to report
                self.write()


def read_runs(folder: Path) -> list[IndexRun]:
    """Those that run and the last few that have ended, oldest first."""
    runs = []
    for path in sorted((folder / "runs").glob("*.json")):
        with suppress(FileNotFoundError, ValueError):  # just forgotten, or left empty by a power cut
            runs.append(read_run(folder, path.stem))
    return runs


def read_run(folder: Path, name: str) -> IndexRun:
    is_alive = Lock(_file(folder, name, "lock")).is_held  # asked first: a run writes its end before it lets go
    fields: dict[str, Any] = json.loads(_file(folder, name, "json").read_bytes())
    for key, kind in (("options", IndexOptions), ("progress", Progress)):
        fields[key] = kind(**fields[key])
    fields |= {"paths": tuple(fields["paths"]), "warnings": tuple(fields["warnings"])}
    run = IndexRun(**fields)
    return replace(run, state="interrupted") if run.state == "running" and not is_alive else run


def running(folder: Path) -> list[IndexRun]:
    return [run for run in read_runs(folder) if run.state == "running"]


def ask_to_stop(folder: Path, run: IndexRun) -> None:
    _file(folder, run.id, "stop").touch()


def put_first(folder: Path, paths: Sequence[str]) -> None:
    (folder / "runs").mkdir(exist_ok=True)
    with whole_file(folder / "runs" / _FIRST) as draft:
        draft.write_bytes(b"\0".join(map(os.fsencode, paths)))


def first_paths(folder: Path) -> tuple[str, ...]:
    try:
        return tuple(os.fsdecode(path) for path in (folder / "runs" / _FIRST).read_bytes().split(b"\0") if path)
    except OSError:
        return ()


def forget_the_past(folder: Path) -> None:
    """For a prune, since records name files."""
    _forget([run for run in read_runs(folder) if run.state != "running"], folder)
    (folder / "runs" / _FIRST).unlink(missing_ok=True)


def _forget(runs: Sequence[IndexRun], folder: Path) -> None:
    for run in runs:
        for suffix in ("json", "lock", "stop"):
            _file(folder, run.id, suffix).unlink(missing_ok=True)


def _file(folder: Path, name: str, suffix: str) -> Path:
    return folder / "runs" / f"{name}.{suffix}"
