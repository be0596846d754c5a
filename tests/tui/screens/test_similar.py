import re
from threading import Event

import av
import pytest

from shotfind.engine import Library, WeightFeedback
from tests.films import slideshow
from tests.tui.driving import using


async def press(user, page, *keys):
    for key in keys:
        await user.press(key)
        await user.wait_for(lambda: page.thread.idle)
    await user.settle()


async def opened(user):
    await user.wait_for(lambda: getattr(user.app.screen, "results", None) is not None)
    await user.settle()
    return user.app.screen


async def test_a_hits_video_finds_its_like_and_a_match_can_be_marked_played_and_gone_to(library):
    async with using(library, size=(80, 24)) as user:
        await user.press("enter", "v")
        page = await opened(user)
        assert page.match.video.name == "garden.mp4"
        scores = "colour", "texture", "motion", page.results.labels[0]
        assert not any(word in user.text for word in scores)
        await user.press("%")
        assert all(word in user.text for word in ("query", *scores))
        await user.press("l", "space", "p")
        assert "garden.mp4" in user.text
        frame = page.frame
        assert [(mark.video, mark.time) for mark in library.basket] == [(frame.video, frame.time)]
        await user.press("q", "enter")
        assert user.search.hit.frame == frame
        await user.press("u")
        assert not user.query.filters.inside


async def test_a_file_is_traced_to_its_sources_and_rebuilt_as_one_video(library, tmp_path, exports):
    query = slideshow(tmp_path / "cut.mp4", ["coffee", "brick", "astronaut"])
    async with using(library) as user:
        await user.press("enter", "V")
        await user.type("nowhere.mp4", "enter")
        assert "there is no file" in user.text
        await user.press("ctrl+u")
        await user.type(str(query), "enter")
        page = await opened(user)
        await press(user, page, "m")
        assert page.match.video.name == "home.mp4"
        await press(user, page, "m")
        assert [piece.video.stem for piece in page.results] == ["home", "space"]
        await user.press("e", "enter")
        await user.wait_for(lambda: "Wrote 1 file" in user.text)
    with av.open(exports / "joined.mp4") as container:
        assert container.duration / av.time_base == pytest.approx(9, abs=1)


async def test_options_and_picked_rows_set_the_weights(library):
    async with using(library, size=(80, 24)) as user:
        await user.press("enter", "v")
        page = await opened(user)
        before = page.options
        await press(user, page, *"ojljljjjjhjjlq")
        assert (page.options.start, page.options.end) == (0, 3)
        assert page.options.weights.color == pytest.approx(before.weights.color + 0.05, abs=0.025)
        assert (page.options.algorithm, page.options.min_seconds) == ("sum", before.min_seconds + 1)
        await press(user, page, "f", "space", "j", "space")
        assert "[x] B more texture" in user.text
        assert "D garden" in user.text
        await press(user, page, "enter", "enter", "enter")
        assert user.app.screen is page
        assert page.options.weights == WeightFeedback().pick([0, 1]).pick([1]).pick([1]).weights


async def test_it_shows_how_far_an_outside_video_has_been_read(library, tmp_path, monkeypatch):
    query, may_go_on, similar = slideshow(tmp_path / "cut.mp4", ["coffee"]), Event(), Library.similar

    def held_up(self, video, options, on_progress):
        return similar(self, video, options, lambda fraction: (on_progress(fraction), may_go_on.wait(60)))

    monkeypatch.setattr(Library, "similar", held_up)
    async with using(library) as user:
        await user.press("enter", "V")
        await user.type(str(query), "enter")
        await user.wait_for(lambda: re.search(r"Reading the video… \d+%", user.text))
        may_go_on.set()
        await opened(user)
        assert "eading the video" not in user.text
