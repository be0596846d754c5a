import gc
import os
import shutil
import sqlite3
import stat
import tempfile
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from shotfind.engine import Library, Mark, ShotfindError
from shotfind.engine.store.catalogue import Catalogue
from tests.contents import bytes_in


def newer(folder):
    with closing(sqlite3.connect(folder / "catalogue.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 99")


def column(folder):
    return next((folder / "columns").glob("signature.*"))


HARMS = {
    "newer": (newer, "format 99.*upgrade"),
    "overwritten": (lambda folder: (folder / "catalogue.sqlite").write_bytes(b"x" * 9000), "damaged"),
    "emptied": (lambda folder: (folder / "catalogue.sqlite").write_bytes(b""), "damaged"),
    "cut": (lambda folder: os.truncate(folder / "catalogue.sqlite", 9000), "damaged"),
    "no catalogue": (lambda folder: (folder / "catalogue.sqlite").unlink(), "damaged"),
    "short column": (lambda folder: os.truncate(column(folder), 100), "damaged.*cut short"),
    "no column": (lambda folder: column(folder).unlink(), "damaged.*missing"),
}


@pytest.mark.parametrize(("harm", "message"), HARMS.values(), ids=HARMS)
def test_a_newer_or_damaged_library_is_named_so_and_left_untouched(library, films, harm, message):
    harm(library.folder)
    before = bytes_in(library.folder)
    for use in (lambda it: it.search("cat"), lambda it: it.index(films), lambda it: it.prune(films)):
        with pytest.raises(ShotfindError, match=message):
            use(Library(library.folder))
    assert bytes_in(library.folder) == before


def test_a_new_library_is_private(indexed):
    assert stat.S_IMODE(indexed.stat().st_mode) == 0o700


def test_reading_creates_nothing(tmp_path):
    library = Library(tmp_path / "new")
    assert (list(library.search("cat")), library.files(), library.summary().videos, list(library.basket)) == (
        [],
        [],
        0,
        [],
    )
    assert not library.folder.exists()


def test_a_folder_of_other_files_is_not_taken_over(films):
    with pytest.raises(ShotfindError, match="holds other files"):
        Library(films)


def test_a_colleague_with_read_access_can_search(library):
    expected = [(hit.video, hit.time) for hit in library.search("cat")]
    with tempfile.TemporaryDirectory() as shared:
        folder = shutil.copytree(library.folder, Path(shared) / "library")
        for path in (Path(shared), folder, *folder.rglob("*")):
            path.chmod(0o555)
        owner = os.geteuid()
        os.seteuid(owner or 65534)  # root could write anyway
        try:
            guest = Library(folder)
            assert [(hit.video, hit.time) for hit in guest.search("cat")] == expected
        finally:
            os.seteuid(owner)


def test_marks_outlive_the_program_and_keep_their_order(library, films):
    first, second = Mark(films / "space.mp4", 4, 3, 6), Mark(films / "home.mp4", 1, 0, 3)
    for mark in (first, second, trimmed := Mark(first.video, 4, 3.5, 5)):
        library.basket.add(mark)
    assert list(Library(library.folder).basket) == [trimmed, second]
    library.basket.remove(second)
    assert (list(library.basket), list(library.seen)) == ([trimmed], [])


def test_an_error_in_sql_is_not_called_damage(library):
    with (
        closing(Catalogue(library.folder)) as catalogue,
        pytest.raises(ShotfindError, match=r"^SQLite 3.*syntax error"),
    ):
        catalogue.query("SELECT FROM")


def test_files_and_memory_stay_flat_over_a_thousand_commits(library):
    process, used = psutil.Process(), []
    gc.disable()
    try:
        with closing(Catalogue(library.folder)) as indexer:
            indexer.query("PRAGMA synchronous = OFF")
            for commit in range(1000):
                indexer.set("commits", -commit)
                indexer.commit()
                assert library.refresh()
                library.video(library.search("", 3)[0].video).scene(0)
                if commit in (200, 999):
                    used.append((process.num_fds(), len(gc.get_objects())))
    finally:
        gc.enable()
    (files_before, objects_before), (files_after, objects_after) = used
    assert files_after == files_before
    assert objects_after - objects_before < 400  # fewer than one a commit
