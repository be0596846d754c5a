"""The real launcher, in a process of its own on a pseudo-terminal."""

import os
import resource
import signal
import sqlite3
import time
from contextlib import closing, suppress

import psutil
import pytest

from benchmarks.pseudo_terminal import PseudoTerminal
from shotfind.engine.store.lock import indexer_lock
from shotfind.tui.cli import run

COMMITS = int(os.environ.get("SHOTFIND_COMMITS", 150))
ENDLESS_EXPORTS = """
import os, time
from shotfind.engine import export_clips
from shotfind.tui.cli import main
from shotfind.tui.state import exporter

def held_up(clips, format, folder, on_progress, **_):
    def until_cancelled(fraction):
        while os.listdir({folder!r}):
            on_progress(0.5)
            time.sleep(0.1)

    return export_clips(clips, format, {folder!r}, on_progress=until_cancelled)

exporter.export_clips = held_up
main()
"""


def wait_until(terminal, condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        with suppress(OSError):  # the app has closed its end
            terminal.wait(0.02)


def mark_a_hit(terminal, library):
    """The pane is painted before the first hits arrive, so a key may find nothing to mark yet."""
    for _ in range(12):
        terminal.wait(0.3)
        terminal.press(" ")
        for _ in range(100):
            if list(library.basket):
                return
            terminal.wait(0.05)
    pytest.fail("nothing was marked")


def test_files_and_memory_stay_flat_while_another_process_commits(library):
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, limits[1]))
    try:
        terminal = PseudoTerminal(library.folder, (80, 24))
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    first_commit, files, memory = library.summary().commits, [], []
    with closing(terminal), closing(sqlite3.connect(library.folder / "catalogue.sqlite", timeout=60)) as catalogue:
        app = psutil.Process(terminal.process.pid)
        terminal.wait(60, for_pane="tiles")
        terminal.press("\r")
        for commit in range(COMMITS):
            with catalogue:
                catalogue.execute("UPDATE settings SET value = value + 1 WHERE name = 'commits'")
            terminal.press("O")  # a search, which reads the new commit
            terminal.wait(0.2, for_pane="tiles")
            if commit % 10 == 0:  # the player holds a video while it is open
                for key in "pq":
                    terminal.press(key)
                    terminal.wait(0.1)
            files.append(app.num_fds())
            memory.append(app.memory_info().rss)
        terminal.press("\x0e\r")  # a new search
        mark_a_hit(terminal, library)
    library.refresh()
    assert library.summary().commits == first_commit + COMMITS
    print(f"files: {min(files)} to {max(files)}; MB: {[size >> 20 for size in memory[:: COMMITS // 10]]}")
    assert max(files) < 160
    assert memory[-1] - memory[COMMITS // 2] < 60e6


@pytest.mark.parametrize("ending", ["hang-up", "terminate", "quit"])
def test_ending_the_app_during_an_export_leaves_no_file_and_keeps_the_mark(library, exports, ending):
    exports.mkdir()
    program = "-c", ENDLESS_EXPORTS.format(folder=str(exports))
    with closing(PseudoTerminal(library.folder, (80, 24), program=program)) as terminal:
        terminal.wait(60, for_pane="tiles")
        terminal.press("\r")
        mark_a_hit(terminal, library)
        terminal.press("e")
        terminal.wait(60, for_pane="tiles")  # the dialog covers them
        terminal.wait(0.5)
        terminal.press("\r")
        wait_until(terminal, lambda: any(exports.iterdir()))
        if ending == "quit":
            terminal.press("\x11")
        elif ending == "terminate":
            terminal.process.terminate()
        else:
            terminal.hang_up()
            terminal.process.send_signal(signal.SIGHUP)
            terminal.process.wait(60)
        wait_until(terminal, lambda: terminal.process.poll() is not None)
    assert list(exports.iterdir()) == []
    assert len(list(library.basket)) == 1


def test_a_lost_terminal_ends_the_app_and_leaves_its_run_going(library, films):
    program = "-m", "shotfind.tui", str(films)
    with indexer_lock(library.folder, print), closing(PseudoTerminal(library.folder, (80, 24), program=program)) as app:
        wait_until(app, lambda: library.status().indexing)
        app.hang_up()
        app.process.send_signal(signal.SIGHUP)
        app.process.wait(60)
        assert library.status().indexing
        assert not list(library.folder.glob("runs/*.stop"))
        assert not library.runs.stop()


@pytest.mark.parametrize("path", ["~no-such-user/videos", "x" * 300, "loop"])
def test_a_bad_path_is_refused_in_one_line(path, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "loop").symlink_to("loop")
    assert run([path]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert path[:20] in line
