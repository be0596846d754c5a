import json
from threading import Event

import av
import pytest

from shotfind.engine import export_clips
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
        await user.type(str(tmp_path), "enter", "k", "k", "k", "enter")
        await user.wait_for(lambda: "Copy the scp line" in user.text)
        await user.press("pageup", "enter")
        assert user.app.clipboard.startswith("scp ")
        assert user.app.clipboard.endswith(f"@192.0.2.9:{tmp_path}/clips_2.json .")
    assert taken.read_text() == "mine"
    assert json.loads((tmp_path / "clips_2.json").read_text())[0]["start"] == 3


async def test_a_cancelled_export_leaves_no_file(library, exports, monkeypatch):
    go_on = Event()

    def held_up(*arguments, on_progress):
        return export_clips(*arguments, on_progress=lambda fraction: (go_on.wait(60), on_progress(fraction)))

    monkeypatch.setattr("shotfind.tui.screens.export.export_clips", held_up)
    async with using(library) as user:
        await user.press("enter", "e", "enter")
        assert "0%" in user.text
        await user.press("enter")
        go_on.set()
        await user.wait_for(lambda: "Cancelled" in user.text)
    assert list(exports.iterdir()) == []
