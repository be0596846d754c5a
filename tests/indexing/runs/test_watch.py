import os
from contextlib import closing

import pytest

from shotfind.engine import IndexingStopped, Library
from shotfind.engine.indexing.runs import watch
from shotfind.engine.store.catalogue import Catalogue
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


def test_a_look_notices_subtitles_and_changes_until_they_are_indexed(archive):
    for change in (archive.videos / "home.srt").touch, (archive.videos / "space.mp4").touch:
        change()
        assert has_news(archive.library)
        archive.library.index()
        assert not has_news(archive.library)


def test_a_read_only_library_is_not_rescanned(archive, monkeypatch):
    (archive.videos / "home.mp4").touch()
    monkeypatch.setattr(os, "access", lambda *_: False)  # permissions do not bind root, who may run the tests
    assert archive.library.runs.rescan() is None
