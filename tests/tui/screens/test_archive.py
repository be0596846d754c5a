import asyncio
from dataclasses import replace

from tests.films import slideshow
from tests.tui.driving import using


def names(user):
    return [name for name, _ in user.hits]


async def test_the_first_screen_shows_each_video_and_opens_and_closes_it(library):
    async with using(library, size=(80, 24), view="videos") as user:
        assert names(user) == ["home", "space", "garden"]
        assert all(text in user.text for text in ("Videos by folder", "^l find a name", "00:12 "))
        await user.wait_for(lambda: "10 fps" in user.text)
        assert "^r earlier searches" in user.text
        assert "shows its shots" not in user.text  # in the text box, enter does not
        await user.press("enter", "l")
        await user.wait_for(lambda: "320×180 · 10 fps · h264, silent" in user.text and "2 of 3" in user.text)
        assert "enter shows its shots" in user.text
        await user.press("enter")
        assert user.hits == [("space", 0), ("space", 3), ("space", 6)]
        assert "back" in user.text
        await user.press("escape")
        assert (names(user), user.at[0]) == (["home", "space", "garden"], "space")
        await user.press("space", "9", "enter")
        assert (user.at, user.search.browsing.rank) == (("space", 8), 2)
        assert [(mark.start, round(mark.end)) for mark in library.basket] == [(0, 9)]
        await user.press("backspace", "R", "R")
        assert names(user) == ["garden", "home", "space"]


async def test_typing_searches_pictures_and_after_ctrl_l_names(library):
    async with using(library, view="videos") as user:
        await user.type("espresso")
        assert user.hits[0] == ("home", 3)
        await user.press("ctrl+u", "enter", "ctrl+l")
        assert "Type a part of a name" in user.text
        assert len(user.hits) == 3
        user.send(*"trip grdn", "enter", "enter")  # faster than the list narrows
        await user.wait_for(lambda: names(user) == ["garden"] * 4)
        await user.press("escape")
        assert names(user) == ["garden"]
        assert user.main.header.box.value == 'in:"trip grdn'


async def test_the_cursor_keeps_its_video_as_others_arrive_and_a_failed_file_says_why(archive):
    async with using(archive.library, view="videos") as user:
        user.search.hits_wanted = lambda _: 2  # so that the video is pushed beyond the hits that were fetched
        await user.press("enter", "l")
        slideshow(archive.videos / "a.mp4", ["coffee"], seconds=1)
        (archive.videos / "[b]roken.mp4").write_text("no video")
        await asyncio.to_thread(archive.library.index)
        user.session.archive.check(force=True)
        await user.wait_for(lambda: user.search.finished.results.total == 5)
        assert (user.at[0], user.search.browsing.rank) == ("space", 3)
        await user.press("home", "space", "p", "m", "d")
        user.app.clear_notifications()
        await user.press("enter")
        assert "failed: not a video" in user.text
        assert "failed" in "".join(line.text for line in user.main.view.tiles[0].lines)
        answers = [message for message in user.messages if message != "1 file failed"]  # a run's end comes any time
        assert answers == ["failed: not a video, or damaged at its start"]


async def test_a_video_that_waits_for_an_analysis_is_no_fault(library):
    async with using(library, view="videos") as user:
        sheet = user.main.preview.facts
        sheet.show(replace(user.search.hit, state="pending"), can_open=False)
        assert "indexed only in part" in sheet.lines[1].text
        assert user.app.ui.theme.warning not in [part.style for part in sheet.lines[1]]


async def test_subjects_open_into_shots_and_the_views_go_round(library):
    async with using(library, size=(80, 24), view="videos") as user:
        await user.type("espresso", "ctrl+g", "ctrl+g", "enter")
        subjects = user.search.browsing.hits
        assert "Subjects" in user.text
        await user.press(*"l" * [one.name for one in subjects].index("espresso"), "enter")
        assert user.hits == [("home", 3)]
        assert "Subjects › espresso" in user.text
        await user.press("escape")
        assert user.search.browsing.entry.name == "espresso"
        await user.press("C")
        assert len(user.hits) == 10
        await user.press("C")
        assert len(user.hits) == 3


async def test_earlier_searches_come_back_after_a_restart_until_they_are_forgotten(library):
    async with using(library) as user:
        await user.type("[b]espresso", "enter", "ctrl+n")
        await user.press("tab", "2", "w")
        sketch = user.query
    async with using(library) as user:
        await user.press("ctrl+r")
        assert "[b]espresso" in user.text
        assert "sketch: 1 colour" in user.text
        await user.press("enter")
        assert user.query == sketch
        await user.press("ctrl+r", "pageup", "enter", "j", "enter")
        await user.wait_for(lambda: user.app.screen is user.main)
    assert user.session.recorder.files.read() == []
