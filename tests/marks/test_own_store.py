"""A colleague who may only read the library. tests/store/test_migrations.py has one with real permissions."""

import shutil
from contextlib import contextmanager

import pytest

from shotfind.engine import Library, Mark, ShotfindError
from shotfind.engine.marks.store import Store
from tests.contents import bytes_in
from tests.films import slideshow


@pytest.fixture
def colleague(archive, monkeypatch, tmp_path):
    """Root may write anywhere, so the library only says that it is read-only. It must then stay as it is."""

    @contextmanager
    def visit():
        before = bytes_in(archive.library.folder)
        with monkeypatch.context() as patch:
            patch.setenv("XDG_DATA_HOME", str(tmp_path / "colleague"))
            patch.setattr(Store, "read_only", property(lambda store: store.folder == archive.library.folder))
            yield Library(archive.library.folder)
        assert bytes_in(archive.library.folder) == before

    return visit


def test_the_owners_baskets_can_be_read_and_copied_and_marking_goes_to_ones_own(archive, colleague):
    theirs, mine = Mark(archive.videos / "home.mp4", 4, 3, 5, "cup"), Mark(archive.videos / "space.mp4", 1, 0, 3)
    archive.library.basket.add(theirs)
    with colleague() as library:
        baskets = library.baskets
        assert (list(library.basket), library.basket.read_only) == ([theirs], True)
        for change in (
            library.basket.clear,
            lambda: baskets["clips"].add(mine),
            lambda: baskets.delete(baskets["clips"]),
        ):
            with pytest.raises(ShotfindError, match="only let you read"):
                change()
        library.basket.add(mine)
        library.seen.add(mine)
        baskets["clips"].copy_to(baskets.create("copy"))
    with colleague() as library:
        listed = [(basket.name, basket.read_only, list(basket)) for basket in library.baskets]
        assert listed == [("my clips", False, [mine]), ("copy", False, [theirs]), ("clips", True, [theirs])]
        assert list(library.basket) == list(library.seen) == [mine]
        library.baskets.switch(library.baskets["clips"])
        assert list(library.basket) == [theirs]
    assert [list(basket) for basket in archive.library.baskets] == [[theirs]]


def test_own_marks_follow_the_owners_files_as_far_as_they_show_the_same(archive, colleague):
    home, moved = archive.videos / "home.mp4", archive.videos / "moved.mp4"
    with colleague() as library:
        library.basket.extend([Mark(home, 1, 0, 2.5, "cat"), Mark(home, 4, 3, 6)])
    shutil.move(home, moved)
    archive.library.index()
    with colleague() as library:
        assert [(mark.video, mark.state) for mark in library.basket] == [(moved, "present")] * 2
    slideshow(moved, ["chelsea", "moon", "brick"])
    for step in (lambda: None, archive.library.index):
        step()
        with colleague() as library:
            assert [(mark.note, mark.state) for mark in library.basket] == [("cat", "present"), ("", "changed")]
