import errno
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from shotfind.engine import IndexOptions, Library, ShotfindError
from shotfind.engine.store.columns import ColumnFile
from tests.contents import contents
from tests.films import slideshow

LIGHT = IndexOptions(model="resnet18")


def heed_signals():
    """A test run in the background inherits them as ignored."""
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


def test_after_a_kill_at_any_of_50_points_the_next_run_reaches_the_same_library(tmp_path):
    videos = tmp_path / "videos"
    videos.mkdir()
    slideshow(videos / "a.mp4", ["moon"], seconds=1, size=(64, 36), rate=2)
    slideshow(videos / "b.mp4", ["chelsea", "coffee", "rocket"], seconds=2, size=(64, 36), rate=2)
    (videos / "c.mp4").write_bytes((videos / "b.mp4").read_bytes())
    (videos / "d.mp4").write_text("no film")
    run = subprocess.run(
        [sys.executable, "-m", "tests.indexing.kill_points", videos, tmp_path, "50"],
        cwd=Path(__file__).parents[2],
        env=os.environ | dict.fromkeys(["OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"], "1"),
        capture_output=True,
        text=True,
    )
    outcomes = [json.loads(line) for line in run.stdout.splitlines()]
    assert (len(outcomes), run.stderr) == (50, "")
    assert [outcome for outcome in outcomes if not all(outcome["checks"])] == []
    assert len({outcome["listed"] for outcome in outcomes}) >= 3  # the kills fell in different stages


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT, signal.SIGHUP], ids=lambda stop: stop.name)
def test_a_signal_leaves_no_process_and_no_traceback(stop, films, indexed, tmp_path, pool):
    command = [sys.executable, "-m", "shotfind.tui", "index", films, "--model", "resnet18", "--library", tmp_path / "l"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=heed_signals) as run:
        while not (workers := psutil.Process(run.pid).children()):
            time.sleep(0.02)
        run.send_signal(stop)
        assert b"Traceback" not in run.stderr.read()
    _, alive = psutil.wait_procs(workers, timeout=10)
    assert [worker for worker in alive if worker.status() != psutil.STATUS_ZOMBIE] == []
    Library(tmp_path / "l").index(films, LIGHT)
    assert contents(tmp_path / "l") == contents(indexed)


@pytest.mark.parametrize("writes", [0, 25, 62])
def test_a_full_disk_is_one_clear_error_and_the_next_run_goes_on(writes, films, indexed, tmp_path, pool, monkeypatch):
    library, write, allowed = Library(tmp_path / "library"), ColumnFile.write, iter(range(writes))

    def write_until_full(column, first, values):
        if next(allowed, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        write(column, first, values)

    with monkeypatch.context() as patch:
        patch.setattr(ColumnFile, "write", write_until_full)
        with pytest.raises(ShotfindError, match="No space left"):
            library.index(films, LIGHT)
    assert "failed" not in {file.state for file in library.files()}
    library.index()
    assert contents(library.folder) == contents(indexed)
