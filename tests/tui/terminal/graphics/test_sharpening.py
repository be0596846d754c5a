import re
from dataclasses import replace

import numpy as np
import pytest
from textual.widgets import Static

from shotfind.tui.terminal.detection import Terminal
from shotfind.tui.terminal.graphics import sharpening
from tests.terminals import read_sixel
from tests.tui.driving import using


@pytest.fixture
def sent(monkeypatch):
    """The sixel pictures, by the cell at which they were drawn."""
    pictures = {}

    def write(app, codes):
        if place := re.match(r"\x1b7\x1b\[(\d+);(\d+)H\x1bP", codes):
            pictures[int(place[2]) - 1, int(place[1]) - 1] = codes

    monkeypatch.setattr("shotfind.tui.widgets.drawing.renderer.write_raw", write)
    monkeypatch.setattr(sharpening, "REST", 0.01)
    return pictures


async def sharp_tiles(user, sent):
    """The ranks of the tiles that have been sent since the last call."""
    await user.settle()
    await user.wait_for(lambda: user.app.ui.renderer.sharpener._worker.is_finished)
    pictures, ranks = dict(sent), []
    sent.clear()
    for tile, rank in zip(
        user.main.view.tiles, user.main.view.arrangement.page(user.search.browsing.rank), strict=True
    ):
        for place in filter(tile.region.contains_point, pictures):
            hit, picture = user.search.browsing.at(rank), read_sixel(pictures[place])
            video = user.session.archive.video(hit.video)
            assert np.abs(picture.mean((0, 1)) - video.thumbnail(video.index_at(hit.time)).mean((0, 1))).max() < 8
            assert place[1] * 16 + len(picture) <= (tile.region.bottom - 1) * 16  # the caption stays
            ranks.append(rank)
    return ranks


async def test_tiles_get_their_pixels_once_and_again_after_anything_has_covered_them(library, sent):
    async with using(library, size=(80, 24), terminal=Terminal("sixel")) as user:
        await user.press("enter")
        assert await sharp_tiles(user, sent) == list(range(9))
        await user.press("l")
        assert await sharp_tiles(user, sent) == []
        await user.press("o")
        assert await sharp_tiles(user, sent) == []
        await user.press("escape")
        assert await sharp_tiles(user, sent) == list(range(9))
        await user.press("J")
        assert await sharp_tiles(user, sent) == [9]


async def test_tiles_wait_for_room_on_the_link_and_are_never_drawn_over_a_message(library, sent):
    async with using(library, size=(80, 24), terminal=Terminal("sixel")) as user:
        await sharp_tiles(user, sent)
        pacer, asked = user.app.ui.renderer.pacer, []
        pacer.wait_for_room, pacer.has_room = lambda size: None, asked.append
        cover = Static("a message")
        cover.styles.position, cover.styles.offset, cover.styles.width, cover.styles.height = "absolute", (4, 3), 3, 1
        await user.main.mount(cover)
        user.main.refresh()
        await user.wait_for(lambda: len(asked) > 5)
        assert not any(map(user.main.view.region.contains_point, sent))
        del pacer.has_room
        assert await sharp_tiles(user, sent) == list(range(1, 9))


async def test_konsole_is_told_to_drop_a_picture_that_is_written_over(library, sent):
    async with using(library, size=(80, 24), terminal=Terminal("sixel", name="Konsole 22.12.3")) as user:
        await user.press("enter")
        await sharp_tiles(user, sent)
        user.app.ui.renderer.painter.sixel._write = (written := []).append
        await user.press("l", "o")
        for tile in user.main.view.tiles:
            assert re.search(rf"\[{tile.region.y + 1};{tile.region.x + 1}H\x1b_Ga=d", "".join(written))


def test_the_app_prefers_passthrough_since_tmux_holds_too_few_pictures_for_tiles():
    own = Terminal("sixel", tmux=True, tmux_sixel=True)
    assert not own.for_the_app().sharpens_tiles
    assert replace(own, passes_sixel=True).for_the_app().sharpens_tiles
