import shutil
from unittest.mock import patch

import pytest

from shotfind.engine import Duplicate, DuplicateResults
from shotfind.tui.screens.duplicates import Duplicates
from tests.films import slideshow
from tests.tui.driving import using


async def opened(user):
    await user.press("enter", "Y")
    await user.wait_for(lambda: user.app.screen._thread.idle)
    assert user.app.screen.found is not None, user.text
    await user.settle()
    return user.app.screen


async def test_either_side_of_a_pair_can_be_marked_played_and_gone_to(archive):
    shutil.copy(archive.videos / "home.mp4", archive.videos / "twin.mp4")
    slideshow(archive.videos / "[b]cut.mp4", ["astronaut", "rocket"], size=(256, 144))
    archive.library.index(archive.videos)
    async with using(archive.library, size=(80, 24)) as user:
        await opened(user)
        assert all(word in user.text for word in ("2 pairs", "identical", "twin.mp4", "home.mp4"))
        await user.press("m", "m")
        assert all(word in user.text for word in ("Reused footage", "1 pair", "[b]cut.mp4", "space.mp4"))
        await user.press("l", "space")
        (mark,) = archive.library.basket
        assert (mark.video.name, mark.start, mark.end) == ("space.mp4", 0, pytest.approx(6, abs=0.1))
        assert "●" in user.text
        await user.press("h", "p")
        assert user.app.screen.video.name == "[b]cut.mp4"
        await user.press("q", "enter")
        assert user.at == ("[b]cut", 3)


async def test_files_of_one_name_are_told_apart_and_those_left_out_are_counted(archive):
    for card in ("a", "b"):
        (folder := archive.videos / card / "DCIM").mkdir(parents=True)
        shutil.copy(archive.videos / "home.mp4", folder)
    archive.library.index(archive.videos)
    (archive.videos / "home.mp4").write_text("something else")
    async with using(archive.library, size=(80, 24)) as user:
        await opened(user)
        assert all(words in user.text for words in ("b/DCIM/", "also in a/DCIM/", "Not compared: 1 of"))


async def test_a_click_chooses_a_row_but_not_on_the_note_below_the_list(archive, monkeypatch):
    pair = Duplicate("identical", archive.videos / "home.mp4", 0, 9, archive.videos / "space.mp4", 0, 9, 1)
    monkeypatch.setattr(archive.library, "duplicates", lambda _: DuplicateResults([pair] * 100, ()))
    async with using(archive.library, size=(80, 24)) as user:
        rows = (await opened(user)).list
        await user.press("pagedown")
        for line in (1, rows.page_size, rows.region.height - 1):
            await user.click(rows, (2, line))
            assert rows.cursor == rows.page_size + 1


async def test_only_the_rows_in_view_are_made(archive, monkeypatch):
    pair = Duplicate("identical", archive.videos / "home.mp4", 0, 9, archive.videos / "space.mp4", 0, 9, 1)
    monkeypatch.setattr(archive.library, "duplicates", lambda _: DuplicateResults([pair] * 20_000, ()))
    with patch.object(Duplicates, "_row", autospec=True, side_effect=Duplicates._row) as row:
        async with using(archive.library, size=(80, 24)) as user:
            await opened(user)
            await user.press("space")
            assert all(words in user.text for words in ("1 of 20,000", "● home.mp4"))
    assert row.call_count < 1000
