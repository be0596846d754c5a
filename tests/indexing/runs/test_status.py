import json
import os
import pty
import select
import shlex
import signal
import subprocess
import sys
from dataclasses import replace

import pytest

from shotfind.engine import IndexOptions, Library, ShotfindError
from shotfind.engine.indexing.runs.record import Record, read_runs
from shotfind.engine.store import results
from shotfind.engine.store.lock import indexer_lock
from shotfind.engine.store.writer import writing
from shotfind.tui.cli import run
from tests.indexing.runs.acting import until


@pytest.fixture
def shotfind(archive, capsys):
    def call(*arguments):
        code = run([*arguments, "--library", str(archive.library.folder)])
        out, err = capsys.readouterr()
        return code, json.loads(out) if "--json" in arguments else out + err

    return call


def test_it_says_how_far_each_analysis_is_and_what_has_failed(archive, shotfind):
    (archive.videos / "note\x1b.mp4").write_text("no film")
    archive.library.index()
    with writing(archive.library.folder) as writer:
        results.redo(writer.catalogue, "titles", [1])
    code, found = shotfind("status", "--json")
    counts = {one["name"]: (one["done"], one["failed"], one["videos"]) for one in found["analyses"]}
    assert (code, found["indexing"], found["last_run"]["state"]) == (0, False, "done")
    assert (counts["key-frames"], counts["titles"], counts["embeddings"]) == ((3, 1, 4), (2, 0, 3), (3, 0, 3))
    assert [failure["video"] for failure in found["failures"]] == [str(archive.videos / "note\x1b.mp4")]
    text = shotfind("status")[1]
    assert "note\ufffd.mp4: not a video" in text
    assert "2 of 3 videos" in text
    assert shotfind("index")[1].splitlines()[-1].startswith("Updated 1 video (titles) in")


def test_asking_about_no_library_creates_none(tmp_path):
    library = Library(tmp_path / "none")
    assert (library.status().indexing, library.runs.stop(), library.runs.rescan()) == (False, [], None)
    with pytest.raises(ShotfindError, match="does not exist"):
        library.runs.start(tmp_path / "nowhere")
    assert not library.folder.exists()


def test_a_detached_run_outlives_its_terminal(library):
    ours, theirs = pty.openpty()
    detach = shlex.join([sys.executable, "-m", "shotfind.tui", "index", "--detach", "--library", str(library.folder)])
    script = f"exec <{os.ttyname(theirs)}; {detach}; exec sleep 600"  # opening it makes it the session's terminal
    with indexer_lock(library.folder, print):
        shell = subprocess.Popen(["sh", "-c", script], stdout=theirs, stderr=theirs, start_new_session=True)
        said = b""
        while b"in the background" not in said:
            assert select.select([ours], [], [], 120)[0], said
            said += os.read(ours, 1000)
        assert library.status().indexing
        for end in (theirs, ours):
            os.close(end)
        os.killpg(shell.pid, signal.SIGHUP)
        shell.kill()
        shell.wait()
        until(lambda: library.status().runs[0].progress.stage == "waiting")
        assert library.runs.start().id == library.status().runs[0].id  # asking again adds no process
    until(lambda: not library.status().indexing)
    assert library.status().last_run.state == "done"


def test_a_killed_run_is_known_as_that_and_a_stopped_one_too(archive, shotfind):
    library = archive.library
    with indexer_lock(library.folder, print):
        os.kill(library.runs.start().pid, signal.SIGKILL)
        until(lambda: not library.status().indexing)
        assert "was cut off" in shotfind("status")[1]
        library.runs.start(watch=True)
        assert "Watching all folders" in shotfind("status")[1]
        code, found = shotfind("status", "--stop", "--json")
    assert (code, found["runs"], found["last_run"]["state"]) == (0, [], "stopped")


def test_the_process_id_of_a_run_on_another_host_is_left_alone(library):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        record = Record.begin(library.folder, "index", (), IndexOptions())
        record.run = replace(record.run, pid=bystander.pid, host="elsewhere")
        record.write()
        assert [run.host for run in library.runs.stop(seconds=0.2)] == ["elsewhere"]
        assert record.is_told_to_stop
        record.lock.close()
        assert not library.status().indexing
    assert bystander.returncode == 0


def test_the_time_left_counts_down_and_is_dropped_once_it_has_passed(library):
    *_, last = library.runs
    run = replace(last, state="running", progress=replace(last.progress, stage="speech", seconds_left=20))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("time.time", lambda: run.reported + 5)
        assert run.seconds_left == pytest.approx(15)
        patch.setattr("time.time", lambda: run.reported + 35)
        assert run.seconds_left is None


def test_the_word_that_a_download_is_over_is_published_at_once(tmp_path):
    record = Record.begin(tmp_path, "index", (), IndexOptions())
    with record.until_the_end():
        for message in "downloading the model: 9 of 9 MB", "preparing the model":
            record.show(replace(record.run.progress, stage="download", message=message))
        assert [one.progress.message for one in read_runs(tmp_path)] == ["preparing the model"]
