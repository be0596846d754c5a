import asyncio
import gc
import re
from contextlib import contextmanager
from threading import Event

import pytest

from shotfind.engine import Library, Mark
from shotfind.engine.marks.store import Store
from shotfind.tui.screens.clips.player import Player
from shotfind.tui.screens.clips.playlist import Playlist
from shotfind.tui.terminal.internals import CellStyle
from tests.tui.driving import using


async def shown(user, time):
    await user.wait_for(lambda: user.app.screen.picture.key == pytest.approx(time))


async def test_a_hit_plays_and_can_be_paused_stepped_and_sought(library):
    async with using(library, size=(80, 24)) as user:
        await user.press("enter", "l", "p")
        player = user.app.screen
        await user.wait_for(lambda: player.time > 4)
        user.send("home", "space")
        await shown(user, 4)
        user.send(".", ".", ".", ",")
        await shown(user, 4.2)
        assert "Paused   home.mp4" in user.text
        assert "00:04.200 of 00:09.000" in user.text
        user.send("left", "right", *"." * 35)
        await shown(user, 8.5)
        user.send("space")
        await user.wait_for(lambda: player.time > 8.85 and not player.playing)
        user.send("down")
        await shown(user, 0)
        await user.press("q")
        assert user.app.screen is user.main


async def test_frames_that_fall_due_while_the_link_is_full_are_dropped(library, monkeypatch):
    now, room = [0.0], Event()
    monkeypatch.setattr("shotfind.tui.state.playing.playback.monotonic", lambda: now[0])
    async with using(library, size=(80, 24)) as user:
        await user.press("enter", "p")
        await shown(user, 1)
        times, show = [], user.app.screen.picture.show
        user.app.screen.picture.show = lambda time, picture: (times.append(time), show(time, picture))
        waiting = Event()
        user.app.ui.renderer.wait_for_room = lambda size: (waiting.set(), room.wait(60))
        await user.wait_for(waiting.is_set)
        now[0] = 4.05
        room.set()
        await shown(user, 5)
        assert times == [pytest.approx(5)]


def clips(library):
    return [(mark.video.stem, round(mark.start, 3), round(mark.end, 3)) for mark in library.basket]


async def test_clips_are_cut_to_the_frame_even_by_keys_that_are_ahead_of_the_picture(library):
    async with using(library, size=(80, 24)) as user:
        await user.press("enter", "l", "p")
        user.send(*"0K..i...om", *"]..i.om", "[", "[", "[", "m")
        await user.wait_for(lambda: len(clips(library)) == 3)
        assert clips(library) == [("home", 4.2, 4.6), ("home", 6.2, 6.4), ("home", 0, 3)]
        user.send(*"O,om", "q")
        await user.wait_for(lambda: clips(library)[2] == ("home", 0, 2.9))
        await user.settle()
        assert len(clips(library)) == 3


async def test_a_marked_hit_is_trimmed_in_the_player_and_can_be_taken_out(library):
    async with using(library, size=(80, 24)) as user:
        await user.press("enter", "l", "space", "p")
        user.send(*"0Ki")
        await user.wait_for(lambda: re.search("in 00:04.000 ▲━+ out 00:06.000  2.00 s", user.text))
        assert "m keeps the new points" in user.text
        await user.press("m")
        assert clips(library) == [("home", 4, 6)]
        assert "● in the basket" in user.text
        assert " ▲━━━━━━━━━━━━━━━━━━ " in user.text  # two ninths of the bar
        await user.press("m")
        assert clips(library) == []


async def test_marking_in_the_player_touches_no_other_clip_and_keeps_notes_and_places(library, films):
    home, basket = films / "home.mp4", library.basket
    basket.extend([Mark(home, 4.5, 3, 4, "one"), Mark(home, 4.5, 3, 4.2, "same frame"), Mark(home, 1, 0, 3)])
    first, _, last = basket
    async with using(library, size=(80, 24)) as user:
        await user.press("enter", "b", "j", "p")
        assert isinstance(user.app.screen, Player), user.messages
        await user.type("0K.immm")  # new points, out, and in again
        assert list(basket) == [first, Mark(home, 4.5, pytest.approx(3.1), 4.2, "same frame"), last]
        await user.type("t4.4", "enter")
        await user.type("i.om")  # the middle of this is the frame of the first two
        assert (clips(library)[0], clips(library)[3:]) == (("home", 3, 4), [("home", 4.4, 4.6)])


@contextmanager
def slow_decoding(user):
    """Holds up the thread of the marks. The app cannot close before that is free again."""
    user.session.mark_jobs.submit(None, (go_on := Event()).wait)
    try:
        yield
    finally:
        go_on.set()


async def test_an_export_waits_for_a_clip_whose_frames_are_still_being_read(library, monkeypatch):
    async with using(library, size=(80, 24)) as user:
        asked, when_stored = [], user.session.basket.when_stored
        monkeypatch.setattr(user.session.basket, "when_stored", lambda use: asked.append(when_stored(use)))
        await user.press("enter", "space", "l", "p")
        assert isinstance(user.app.screen, Player), user.messages
        with slow_decoding(user):
            user.send(*"0Kim")
            await user.wait_for(lambda: "Paused" in user.text)
            user.send("q", "e")
            await user.wait_for(lambda: asked)
        await user.wait_for(lambda: "Export the basket" in user.text)
        assert "”: 2 clips" in user.text


@pytest.mark.parametrize("ending", ["quit", "lost terminal"])
async def test_a_clip_whose_frames_are_still_being_read_is_kept_when_the_app_ends(library, ending):
    async with using(library, size=(80, 24)) as user:
        await user.press("enter", "l", "p")
        with slow_decoding(user):
            user.send(*"0K..im")
            await user.pilot.pause(0)
            if ending == "quit":
                user.send("ctrl+q")
                await user.wait_for(lambda: user.app.ui.renderer._closed)
            else:
                closing = asyncio.create_task(asyncio.to_thread(user.session.close))  # as the launcher does then
                await user.wait_for(lambda: user.session.mark_jobs._closed)
        await (user.wait_for(lambda: user.app.return_code is not None) if ending == "quit" else closing)
    assert clips(library) == [("home", 4.2, 6)]


async def test_a_reader_marks_a_clip_of_the_librarys_basket_into_their_own(library, films, monkeypatch, tmp_path):
    library.basket.extend([Mark(films / "space.mp4", 1, 0, 3), theirs := Mark(films / "home.mp4", 4, 3, 5, "cup")])
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setattr(Store, "read_only", property(lambda store: store.folder == library.folder))
    async with using(reader := Library(library.folder), size=(80, 24)) as user:
        await user.press("enter", "b", "j", "p", "K", "m")
        assert (list(reader.baskets["my clips"]), "● in the basket" in user.text) == ([theirs], True)


async def test_a_typed_time_is_gone_to_and_kept_after_leaving(library):
    async with using(library, size=(80, 24)) as user:
        await user.press("enter", "p", "t")
        await user.type("1:00", "enter")
        assert "past the end" in user.text
        await user.press(*["backspace"] * 4)
        await user.type("5.9", "enter")
        await shown(user, 5.9)
        await user.press("q")
        hit = user.search.hit
        assert (hit.time, hit.steps, hit.start, hit.end) == (pytest.approx(5.9), (5,), 3, 6)


async def test_the_shuttle_sets_how_far_a_second_goes(library, monkeypatch):
    now = [0.0]
    monkeypatch.setattr("shotfind.tui.state.playing.playback.monotonic", lambda: now[0])
    async with using(library, size=(80, 24)) as user:
        await user.press("enter", "p")
        await shown(user, 1)
        stills = []
        user.app.screen.playback.shown.connect(stills.append)
        for key, speed, time in [("L", "2×", 3), ("L", "4×", 7), ("J", "backwards 1×", 6), ("<", "backwards 0.5", 5.5)]:
            await user.press(key)
            stills.clear()
            await user.wait_for(lambda: len(stills) >= 2)  # by then the key's own seek has set the clock
            assert f"Playing {speed}" in user.text
            now[0] += 1
            await shown(user, time)
        now[0] += 20
        await shown(user, 0)
        await user.wait_for(lambda: "Paused" in user.text)


async def test_a_playlist_shows_each_clips_frames_in_turn(library, films):
    marks = [Mark(films / "space.mp4", 7, 7, 7.3), Mark(films / "home.mp4", 1, 1, 1.3)]
    async with using(library, size=(80, 24)) as user:
        await user.app.push_screen(playlist := Playlist(user.app.ui, user.session, marks))
        await user.wait_for(lambda: playlist.index == 1 and not playlist.playing)
        assert (playlist.time, "clip 2 of 2 · home.mp4" in user.text) == (pytest.approx(1.2), True)
        user.send("N", "K")
        await shown(user, 7)
        assert "clip 1 of 2 · space.mp4" in user.text


async def test_help_and_the_palette_know_the_players_keys(library):
    async with using(library, size=(80, 24), keys={"pause": ["x"]}) as user:
        await user.press("enter", "p", "?")
        assert "x  Pause, or play on" in user.text
        await user.press("q")
        assert not user.app.screen.playing
        assert any("minute back" in command.title for command in user.app.get_system_commands(user.app.screen))


async def test_an_offline_video_plays_from_its_thumbnails(archive):
    (archive.videos / "home.mp4").unlink()
    async with using(archive.library, size=(80, 24)) as user:
        await user.press("enter", "p")
        user.send("home", "space", ".", ".")
        await shown(user, 3)
        assert "offline: thumbnails only" in user.text


async def test_a_closed_player_leaves_none_of_its_cells_behind(library):
    cells = []
    async with using(library, size=(80, 24)) as user:
        await user.press("enter")
        for _ in range(4):
            await user.press("p")
            await user.wait_for(lambda: "▀" in user.text)
            await user.press("q")
            gc.collect()
            cells.append(sum(type(one) is CellStyle for one in gc.get_objects()))
    assert min(cells[2:]) - cells[1] < 500  # one frame has over a thousand, and the last player may still be closing
