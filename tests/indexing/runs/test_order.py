"""What goes first, and how a run gives way to other writers."""

import threading
from pathlib import Path

import pytest

from shotfind.engine import IndexingStopped, IndexOptions, Library
from shotfind.engine.indexing.analyses.embeddings import Embeddings
from shotfind.engine.indexing.analyses.key_frames import KeyFrameAnalysis
from shotfind.engine.indexing.decoding import spans
from shotfind.engine.store import files, results
from tests.indexing.pools import ThreadPool
from tests.indexing.runs.acting import clip, states, threads, until


@pytest.fixture
def finished(archive, monkeypatch):
    """Each video's name as it is decoded, and in capitals as it is embedded."""
    order, advance = [], results.advance

    def note(catalogue, analysis, video, until):
        advance(catalogue, analysis, video, until)
        name = Path(next(iter(files.inodes(catalogue, video)))).stem
        numbers = results.newest(catalogue)
        order.extend([name] * (analysis == numbers[KeyFrameAnalysis.name]))
        order.extend([name.upper()] * (analysis == numbers[Embeddings.name]))

    monkeypatch.setattr(results, "advance", note)
    return order


@pytest.fixture
def held_up(archive, monkeypatch):
    """Decoding waits until `go` is set. Closing the pool does not wait for it, as a real pool kills its workers."""
    gate, read_footage = threading.Event(), spans.read_footage
    gate.reached = threading.Event()

    def wait(file):
        gate.reached.set()
        gate.wait(120)
        return read_footage(file)

    monkeypatch.setattr(spans, "read_footage", wait)
    monkeypatch.setattr(ThreadPool, "close", lambda pool: pool._threads.shutdown(False, cancel_futures=True))
    yield gate
    gate.set()


def test_what_the_user_turns_to_is_searchable_before_the_rest_is_decoded(archive, finished, monkeypatch):
    monkeypatch.setattr(ThreadPool, "width", 1)
    paths = [clip(archive.videos / f"{name}.mp4", number) for number, name in enumerate("abcdefg")]

    def look(progress):
        if finished == ["a"]:
            archive.library.runs.put_first(paths[-1])

    monkeypatch.setattr("shotfind.engine.indexing.progress._REPORT_SECONDS", -1)
    report = archive.library.index(on_progress=look)
    assert finished.index("G") < finished.index("f")
    assert sorted(finished) == sorted("abcdefgABCDEFG")
    assert (report.decoded, report.recognised, report.unchanged) == (7, 0, 3)


def test_a_folder_that_is_named_meanwhile_goes_first_with_its_exclusions(archive, finished, held_up, tmp_path):
    library = archive.library
    clip(archive.videos / "a.mp4", 0)
    clip(tmp_path / "later" / "private.mp4", 1)
    later = clip(tmp_path / "later" / "z.mp4", 2).parent
    with threads(library) as executor:
        first = executor.submit(Library(library.folder).index, archive.videos)
        assert held_up.reached.wait(120)
        second = executor.submit(Library(library.folder).index, later, IndexOptions(exclude="private*"))
        until(lambda: len(library.status().runs) == 2)
        held_up.set()
        assert (first.result().decoded, second.result().decoded) == (2, 0)
    assert finished == ["z", "Z", "a", "A"]


def test_a_busy_run_lets_a_prune_in_and_does_not_bring_back_what_it_forgot(archive, held_up, tmp_path):
    library, doomed = archive.library, clip(tmp_path / "doomed" / "b.mp4", 1)
    clip(archive.videos / "a.mp4", 0)
    with threads(library) as executor:
        indexing = executor.submit(Library(library.folder).index, [archive.videos, doomed.parent])
        assert held_up.reached.wait(120)
        assert library.prune(doomed.parent) == [doomed]
        held_up.set()
        assert indexing.result().decoded == 1
    assert states(library) == dict.fromkeys(["a.mp4", "garden.mp4", "home.mp4", "space.mp4"], "ready")


def test_a_run_stops_without_waiting_for_its_tasks(archive, held_up):
    clip(archive.videos / "a.mp4", 0)
    with threads(archive.library) as executor:
        indexing = executor.submit(Library(archive.library.folder).index)
        assert held_up.reached.wait(120)
        assert archive.library.runs.stop() == []
        assert isinstance(indexing.exception(), IndexingStopped)
    assert states(archive.library)["a.mp4"] == "pending"
