"""Runs that outlive their terminal, from both ends: `_detach` starts this module as a program."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from shotfind.engine.errors import ShotfindError
from shotfind.engine.indexing import run
from shotfind.engine.indexing.options import IndexOptions, IndexReport, Progress
from shotfind.engine.indexing.runs import watch
from shotfind.engine.indexing.runs.record import IndexRun, Record, RunKind, read_run, running
from shotfind.engine.indexing.workers.local import write_log
from shotfind.engine.models.devices import lower_priority
from shotfind.engine.paths import is_under
from shotfind.engine.store import files
from shotfind.engine.store.catalogue import FILE_NAME, Catalogue
from shotfind.engine.store.writer import LOG

_GRACE = 2.0  # seconds that a run gets to stop at a good place


def start(
    folder: Path,
    kind: RunKind,
    paths: Sequence[str | Path],
    options: IndexOptions,
    on_progress: Callable[[Progress], None],
) -> IndexRun:
    """Asking for the same again piles up no processes: an equal run that waits or watches is returned instead."""
    with run.accepted(folder, paths, options, on_progress) as roots:
        for other in running(folder):
            is_equal = (other.kind, other.paths, other.options) == (kind, roots, options)
            if is_equal and (kind == "watch" or other.progress.stage == "waiting"):
                return other
        return _detach(Record.begin(folder, kind, roots, options))


def rescan(folder: Path) -> IndexRun | None:
    """Detaches a run if a look finds work, in the folders that no watch looks after."""
    others = running(folder)
    is_writable = all(os.access(path, os.W_OK) for path in (folder, folder / FILE_NAME))
    if not is_writable or any(other.is_indexing or other.kind == "rescan" for other in others):
        return None
    watched = [path for other in others for path in other.paths or ["/"]]
    with closing(Catalogue(folder)) as catalogue:
        roots = [root for root in files.roots(catalogue) if not any(is_under(root, path) for path in watched)]
        has_work = roots and not catalogue.is_old and any(watch.look(catalogue, roots))
    options = IndexOptions(device="cpu")  # a GPU may be shared, so it takes one only after a run of the user's has
    return _detach(Record.begin(folder, "rescan", roots, options)) if has_work else None


def _detach(record: Record) -> IndexRun:
    """The new process inherits the record's lock, so the run counts as alive at every moment."""
    descriptor = record.lock.descriptor
    assert descriptor is not None
    with closing(record.lock), (record.folder / LOG).open("ab") as log:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, record.folder, record.run.id, str(descriptor)],
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            pass_fds=[descriptor],
            start_new_session=True,
        )
        assert process.stdin
        with process.stdin:  # it begins when this closes
            record.run = replace(record.run, pid=process.pid)
            record.write()
    threading.Thread(target=process.wait, daemon=True).start()  # or it would linger as a zombie
    return record.run


def _interrupt_when_told(record: Record) -> None:
    """A download or a slow disk may keep the run from seeing that it is to stop."""
    while not record.is_told_to_stop:
        time.sleep(_GRACE / 2)
    time.sleep(_GRACE)
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)


def _main(folder: Path, name: str, descriptor: int) -> None:
    def log_notes(report: IndexReport) -> None:
        for note in report.notes:
            write_log(folder / LOG, note)

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    lower_priority()
    os.set_inheritable(descriptor, False)
    sys.stdin.read()
    record = Record(folder, read_run(folder, name), descriptor)
    threading.Thread(target=_interrupt_when_told, args=(record,), daemon=True).start()
    with suppress(ShotfindError, KeyboardInterrupt), record.until_the_end():  # the record has the error
        if record.run.kind == "index":
            log_notes(run.work(record, lambda _: None))
        else:
            watch.keep_up(record, lambda _: None, log_notes)
    os._exit(0)


if __name__ == "__main__":
    _main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
