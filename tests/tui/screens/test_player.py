import gc
from threading import Event

import pytest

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
    monkeypatch.setattr("shotfind.tui.screens.clips.player.monotonic", lambda: now[0])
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
    assert cells[-1] - cells[1] < 500  # one frame has over a thousand
