import json
import shutil
from pathlib import Path
from threading import Event
from unittest.mock import Mock

import av
import numpy as np
import pytest
from PIL import Image

from shotfind.engine import Mark, Marks, ShotfindError, export_clips
from tests.films import photo, slideshow
from tests.tui.driving import using


async def test_a_clip_is_trimmed_played_and_exported_to_the_frame(library, exports):
    async with using(library, size=(80, 24)) as user:
        await user.press("enter", "l", "space", "b")
        await user.type(">..l<,")
        assert [(mark.start, mark.end) for mark in library.basket] == [pytest.approx((4.2, 4.9))]
        assert "00:04.200–00:04.900" in user.text
        await user.press("p")
        await user.wait_for(lambda: not user.app.screen.playing)
        assert user.app.screen.time == pytest.approx(4.8)
        await user.press("q", "e", "enter")
        await user.wait_for(lambda: "Wrote 1 file" in user.text)
    [clip] = exports.iterdir()
    with av.open(clip) as container:
        assert len(list(container.decode(video=0))) == 7


async def test_a_trim_is_kept_when_the_basket_closes_at_once(library):
    async with using(library) as user:
        await user.press("enter", "l", "space", "b")
        await user.type(",,,q")
    assert [mark.start for mark in library.basket] == [pytest.approx(2.7)]


async def test_removing_the_last_clip_empties_the_basket_and_the_tiles(library):
    async with using(library) as user:
        await user.press("enter", "space", "l", "space", "b", "j", "x")
        assert [mark.start for mark in library.basket] == [0]
        await user.press("x", ".", "p", "e")
        assert "The basket is empty" in user.text
        assert user.messages == ["There is nothing to export: mark some hits first."]
        await user.press("q")
        assert "● in the basket" not in user.text


async def test_with_an_empty_basket_the_hit_is_exported_and_nothing_is_replaced(library, tmp_path, monkeypatch):
    monkeypatch.setenv("SSH_CONNECTION", "192.0.2.1 5000 192.0.2.9 22")
    (taken := tmp_path / "clips.json").write_text("mine")
    async with using(library) as user:
        await user.press("enter", "l", "e", "pagedown", "pagedown", "enter")
        await user.type(str(tmp_path), "enter", "k", "k", "enter")
        await user.wait_for(lambda: "Copy the scp line" in user.text)
        await user.press("pageup", "enter")
        assert user.app.clipboard.startswith("scp ")
        assert user.app.clipboard.endswith(f"@192.0.2.9:{tmp_path}/clips_2.json .")
    assert taken.read_text() == "mine"
    assert json.loads((tmp_path / "clips_2.json").read_text())[0]["start"] == 3


async def test_a_cancelled_export_leaves_no_file(library, exports, monkeypatch):
    go_on = Event()

    def held_up(*arguments, on_progress, **options):
        return export_clips(*arguments, on_progress=lambda done: (go_on.wait(60), on_progress(done)), **options)

    monkeypatch.setattr("shotfind.tui.state.exporter.export_clips", held_up)
    async with using(library) as user:
        await user.press("enter", "e", "enter")
        assert "0%" in user.text
        assert "esc cancel the export" in user.text
        await user.press("enter")
        go_on.set()
        await user.wait_for(lambda: "Cancelled" in user.text)
        assert "esc close" in user.text
    assert list(exports.iterdir()) == []


async def test_a_file_replaced_under_its_hit_is_neither_played_nor_exported(archive, exports, monkeypatch):
    monkeypatch.setattr("shotfind.tui.screens.clips.mpv.open_in_mpv", mpv := Mock())
    monkeypatch.setattr("shotfind.tui.state.session.Session.warm_up", lambda _: None)  # or it would be indexed again
    async with using(archive.library) as user:
        await user.press("enter")
        slideshow(archive.videos / "home.mp4", ["moon", "coins"])
        for key in "pP":
            user.app.clear_notifications()
            user.app._last_error = "", 0
            await user.press(key)
            await user.wait_for(lambda: user.messages and user.app.screen is user.main)
            assert "has changed" in user.messages[0]
        await user.press("e", "enter")
        await user.wait_for(lambda: "has changed" in str(user.app.screen.report.content))
    mpv.assert_not_called()
    assert not exports.exists()


async def test_a_hit_on_a_second_copy_shows_the_mark_and_takes_it_away(archive):
    library, home = archive.library, archive.videos / "home.mp4"
    (other := archive.videos / "zcopies").mkdir()
    shutil.copy(home, other)
    library.index(archive.videos)
    library.basket.add(Mark(home, 1, 0, 3))
    async with using(library) as user:
        user.search.filter(inside=(str(other),))
        await user.press("enter")
        assert (user.search.hit.video.parent, user.main.view.tiles[0].caption.badges) == (other, "●")
        await user.press("space")
        assert (user.main.view.tiles[0].caption.badges, list(library.basket)) == ("", [])


async def test_a_mark_that_cannot_be_stored_says_so_and_leaves_the_tile(library, monkeypatch):
    monkeypatch.setattr(Marks, "extend", Mock(side_effect=ShotfindError("the disk is full")))
    async with using(library) as user:
        await user.press("enter", "space")
        assert (user.messages, user.main.view.tiles[0].caption.badges) == (["the disk is full"], "")


async def test_a_mark_on_a_replaced_file_stays_flagged_and_is_only_ever_removed(archive, exports):
    library, home = archive.library, archive.videos / "home.mp4"
    library.basket.add(Mark(home, 1, 0, 3))
    library.basket.add(Mark(archive.videos / "space.mp4", 1, 0, 3))
    slideshow(home, ["moon", "coins"])
    async with using(library) as user:
        await user.wait_for(lambda: user.session.indexer.progress)
        await user.wait_for(lambda: not user.session.indexer.running)
        await user.settle()
        badges = {(tile.caption.name, tile.caption.badges) for tile in user.main.view.tiles if tile.filmstrip}
        assert badges == {("home", ""), ("space", "●"), ("space", ""), ("garden", "")}
        await user.press("enter", "b")
        assert "≠ changed · home.mp4" in user.text
        assert "1 clip · 3 s · 1 changed" in user.text
        await user.press("p", ">", "P")
        assert set(user.messages) == {"home.mp4 has changed, and no longer shows what was marked"}
        await user.press("e", "pagedown", "k", "k", "enter")
        await user.wait_for(lambda: "Wrote 1 file" in user.text)
        assert "Leaving out 1 clip whose video has changed." in user.text
        assert [Path(clip["video"]).name for clip in json.loads((exports / "clips.json").read_text())] == ["space.mp4"]
        await user.press("q", "x")
    assert [mark.video.name for mark in library.basket] == ["space.mp4"]


async def test_a_still_comes_from_inside_its_trimmed_clip(library, films, exports):
    library.basket.add(Mark(films / "home.mp4", 4, 3, 6))  # the coffee; the bricks follow
    async with using(library) as user:
        await user.press("enter", "b")
        await user.type("l>>h>>>", "e", "j", "j", "enter")
        await user.wait_for(lambda: "Wrote 1 file" in user.text)
    [still] = exports.iterdir()
    picture = np.asarray(Image.open(still).convert("RGB"), float)
    coffee, brick = (np.abs(picture - photo(name, picture.shape[1::-1])).mean() for name in ("coffee", "brick"))
    assert brick < coffee
