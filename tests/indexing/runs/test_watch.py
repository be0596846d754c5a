import errno
import math
import os
from contextlib import closing

import pytest

from shotfind.engine import IndexingStopped, IndexOptions, Library
from shotfind.engine.indexing.analyses.titles import Titles
from shotfind.engine.indexing.analysis import Task
from shotfind.engine.indexing.runs import watch
from shotfind.engine.indexing.runs.record import Record
from shotfind.engine.indexing.workers.pool import WorkerLost
from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.results import MAX_TRIES
from tests.contents import bytes_in
from tests.indexing.runs.acting import clip, states, threads, until


@pytest.fixture(autouse=True)
def hurry(monkeypatch):
    monkeypatch.setattr(watch, "LOOK_EVERY", 0.05)
    monkeypatch.setitem(watch.STILL_FOR, "watch", 0.05)


def has_news(library):
    with closing(Catalogue(library.folder)) as catalogue:
        return any(watch.look(catalogue, ()))


def test_a_watch_takes_a_file_once_it_is_copied_and_lets_others_write(archive, tmp_path, monkeypatch):
    library, reports, path = archive.library, [], archive.videos / "new.mp4"
    whole, is_as_found = clip(tmp_path / "new.mp4", 1).read_bytes(), watch._is_as_found
    parts = [whole[start : start + 400] for start in range(0, len(whole), 400)]

    def copy_on(file):
        if parts:
            with path.open("ab") as copy:
                copy.write(parts.pop(0))
        return is_as_found(file)

    monkeypatch.setattr(watch, "_is_as_found", copy_on)
    with threads(library) as executor:
        watching = executor.submit(Library(library.folder).runs.watch, on_report=reports.append)
        until(lambda: reports and not library.status().indexing)
        assert library.status().watching
        assert library.prune(archive.videos / "trips")
        path.touch()
        until(lambda: len(reports) == 2)
    assert isinstance(watching.exception(), IndexingStopped)
    assert [(report.decoded, report.failed, report.notes) for report in reports] == [(0, {}, ()), (1, {}, ())]
    assert states(library) == dict.fromkeys(["home.mp4", "new.mp4", "space.mp4"], "ready")


def test_a_rescan_with_nothing_to_do_writes_nothing(archive):
    library, broken = archive.library, archive.videos.with_name("broken.mp4")
    broken.write_text("no film")
    (archive.videos / "link.mp4").symlink_to(archive.videos / "home.mp4")
    library.index([archive.videos, broken])
    before = bytes_in(library.folder)
    assert library.runs.rescan() is None
    archive.videos.rename(archive.videos.with_name("unmounted"))
    assert library.runs.rescan() is None
    archive.videos.mkdir()  # as a mount point is
    assert library.runs.rescan() is None
    assert bytes_in(library.folder) == before


def test_a_rescan_takes_the_workers_that_were_last_chosen_here_and_else_no_gpu(archive, monkeypatch):
    def rescan():
        (archive.videos / "home.mp4").touch()
        with (record := library.runs.rescan()).until_the_end():
            watch.keep_up(record, print, print)
        return record.run.options.device, record.run.options.jobs

    library = archive.library
    monkeypatch.setattr("shotfind.engine.indexing.runs.background._detach", lambda record: record)
    monkeypatch.setitem(watch.STILL_FOR, "rescan", 0)
    library.index(options=IndexOptions(jobs=1))
    assert rescan() == ("auto", 1)
    assert library.runs.as_last_time(IndexOptions(speech=True)) == IndexOptions(speech=True, jobs=1)
    monkeypatch.setattr("socket.gethostname", lambda: "another")
    assert rescan() == ("cpu", None)
    assert library.runs.as_last_time() == IndexOptions()


def test_a_look_notices_subtitles_and_changes_until_they_are_indexed(archive):
    for change in (archive.videos / "home.srt").touch, (archive.videos / "space.mp4").touch:
        change()
        assert has_news(archive.library)
        archive.library.index()
        assert not has_news(archive.library)


def test_an_analysis_that_shotfind_has_changed_is_work_and_shows_in_the_status(archive, monkeypatch):
    library = archive.library
    monkeypatch.setattr(Titles, "version", Titles.version + 1)
    assert (has_news(library), library.status().outdated) == (True, ("titles",))
    assert library.index().updated == {"titles": 3}
    assert (has_news(library), library.status().outdated) == (False, ())


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_file_that_can_no_longer_be_read_is_given_up_until_it_changes(archive, is_edited):
    def denied(path):
        raise PermissionError(errno.EACCES, "Permission denied", path)

    library, home = archive.library, archive.videos / "home.mp4"
    home.touch() if is_edited else home.chmod(0o200)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("shotfind.engine.store.files.sample", denied)  # permissions do not bind root
        for _ in range(MAX_TRIES):
            assert has_news(library)
            assert list(library.index().failed) == [home]
        assert not has_news(library)
    home.chmod(0o600)
    assert has_news(library)
    assert library.index().decoded == 0
    assert set(states(library).values()) == {"ready"}


def test_a_file_that_was_named_and_keeps_failing_is_not_tried_for_ever(archive, monkeypatch):
    def crash(*_):
        raise WorkerLost("its worker crashed")

    library, path = archive.library, clip(archive.videos.with_name("named.mp4"), 1)
    monkeypatch.setattr(Titles, "tasks", lambda _, run, videos: (Task({one.id: math.inf}, crash) for one in videos))
    monkeypatch.setitem(watch.STILL_FOR, "rescan", 0)
    assert list(library.index(path).failed) == [path]
    for _ in range(MAX_TRIES - 1):
        with (record := Record.begin(library.folder, "rescan", (), IndexOptions())).until_the_end():
            watch.keep_up(record, print, print)
    assert not has_news(library)
    assert list(library.index(path).failed) == [path]


def test_a_file_that_goes_before_it_gave_a_picture_is_forgotten(archive):
    library, half = archive.library, archive.videos / "download.part.mp4"
    half.write_text("no film yet")
    assert list(library.index().failed) == [half]
    half.unlink()
    (archive.videos / "home.mp4").unlink()
    assert has_news(library)
    library.index()
    assert states(library) == {"garden.mp4": "ready", "home.mp4": "offline", "space.mp4": "ready"}
    assert (library.status().failures, has_news(library)) == ((), False)


@pytest.mark.parametrize("pruned", ["elsewhere", "elsewhere/linked", "elsewhere/linked/clip.mp4"])
def test_what_is_pruned_does_not_come_back_through_a_symlink(archive, tmp_path, pruned):
    library = archive.library
    (tmp_path / "elsewhere").mkdir()
    path = clip(tmp_path / "elsewhere" / "linked" / "clip.mp4", 1)
    (archive.videos / "link").symlink_to(path.parent)
    library.index()
    assert library.prune(tmp_path / pruned) == [path]
    assert not has_news(library)
    library.index(tmp_path / pruned)
    assert states(library)["clip.mp4"] == "ready"


def test_a_read_only_library_is_not_rescanned(archive, monkeypatch):
    (archive.videos / "home.mp4").touch()
    monkeypatch.setattr(os, "access", lambda *_: False)  # permissions do not bind root, who may run the tests
    assert archive.library.runs.rescan() is None
