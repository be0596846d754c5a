import json
import os
import sys

import pytest

from shotfind.engine import Library, Progress
from shotfind.tui.state.indexer import Indexer
from tests.films import slideshow
from tests.tui.driving import using


async def test_an_added_folder_arrives_without_moving_the_cursor_and_its_trouble_shows(library, tmp_path):
    folder = tmp_path / "a new folder"
    folder.mkdir()
    slideshow(folder / "moon.mp4", ["moon"])
    (folder / "broken.mp4").write_text("no video")
    async with using(library) as user:
        await user.press("enter", "l", "l", "l", "A", "enter")
        await user.type(str(folder), "enter")
        assert user.session.indexer.running
        await user.wait_for(lambda: not user.session.indexer.running)
        await user.settle()
        assert ("moon", 0) in user.hits
        assert user.at == ("space", 1)
        assert "4 ready" in user.text
        assert "1 failed" in user.text
        assert "1 failed" in user.main.header.status.activity


async def test_paths_limit_the_search_and_the_child_ends_with_the_app(library, films):
    async with using(library, [films / "trips"]) as user:
        assert {name for name, _ in user.hits} == {"garden"}
        assert "only trips" in user.text
        await user.wait_for(lambda: user.session.indexer._child)
    with pytest.raises(ProcessLookupError):
        os.kill(user.session.indexer._child.pid, 0)


async def test_videos_left_pending_are_indexed_at_the_start(archive):
    slideshow(archive.videos / "home.mp4", ["moon"])
    assert "pending" in {file.state for file in archive.library.files()}
    async with using(archive.library) as user:
        await user.wait_for(lambda: user.session.indexer._child and not user.session.indexer.running)
        await user.settle()
        assert [start for name, start in user.hits if name == "home"] == [0]
    assert {file.state for file in archive.library.files()} == {"ready"}


async def test_the_childs_error_comes_back_as_a_line(library, tmp_path):
    async with using(library) as user:
        user.session.indexer.start([tmp_path / "nowhere"])
        await user.wait_for(lambda: user.messages)
        assert "nowhere" in user.messages[0]


async def test_a_warning_from_the_indexer_is_shown_once(library):
    lines = "".join(json.dumps({"stage": "model", "warning": text}) + "\n" for text in ("", "no GPU", "no GPU", ""))
    async with using(library) as user:
        user.session.indexer._command = [sys.executable, "-c", f"print({lines!r}, end='')"]
        user.session.indexer.start([])
        await user.wait_for(lambda: not user.session.indexer.running)
        await user.settle()
        assert user.messages == ["no GPU"]


async def test_a_video_that_another_process_forgets_leaves_the_results(library, films):
    async with using(library) as user:
        await user.press("enter")
        Library(library.folder).prune([films / "home.mp4"])
        await user.press("]", "t", "escape", "space")
        await user.wait_for(lambda: len(user.hits) == 7)
        assert "2 videos" in user.text
        assert not user.session.indexer.running


def test_the_time_left_counts_down_and_is_dropped_once_it_has_passed(monkeypatch, tmp_path):
    now = [100]
    monkeypatch.setattr("shotfind.tui.state.indexer.monotonic", lambda: now[0])
    indexer = Indexer(None, tmp_path)
    indexer._show(Progress("speech", 0, 1, 0.5, 1, 20, 0, ""))
    now[0] += 5
    assert indexer.seconds_left == 15
    now[0] += 30
    assert indexer.seconds_left is None
