import asyncio

import pytest

from shotfind.engine import IndexOptions, Library, Progress
from shotfind.engine.indexing.progress import ProgressMeter
from shotfind.engine.indexing.runs.record import Record, first_paths
from shotfind.engine.store.lock import indexer_lock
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
        assert "1 file failed" in user.main.header.status.activity


@pytest.mark.parametrize(("keys", "goes_on"), [(["ctrl+q"], True), (["down", "enter"], False)])
async def test_paths_limit_the_search_and_quitting_asks_whether_to_go_on(library, films, keys, goes_on):
    with indexer_lock(library.folder, print):
        async with using(library, [films / "trips"]) as user:
            assert {name for name, _ in user.hits} == {"garden"}
            assert "only trips" in user.text
            await user.press("ctrl+q")
            assert "Go on indexing in the background?" in user.text
            user.send(*keys)
            while not user.app._exit:
                await asyncio.sleep(0.02)
            assert library.status().indexing == goes_on


async def test_new_and_changed_videos_are_indexed_at_the_start(archive):
    slideshow(archive.videos / "home.mp4", ["moon"])
    slideshow(archive.videos / "new.mp4", ["coins"])
    async with using(archive.library) as user:
        await user.wait_for(lambda: ("new", 0) in user.hits and not user.session.indexer.running)
        await user.settle()
        assert [start for name, start in user.hits if name == "home"] == [0]
    assert {file.state for file in archive.library.files()} == {"ready"}


async def test_it_looks_again_now_and_then_and_an_idle_look_shows_nothing(library, monkeypatch):
    looks, rescan, changes = [], library.runs.rescan, []
    monkeypatch.setattr("shotfind.tui.state.indexer.RESCAN_EVERY", 0)
    monkeypatch.setattr("shotfind.tui.state.indexer._REST", 0)
    monkeypatch.setattr(library.runs, "rescan", lambda: looks.append(rescan()))
    async with using(library) as user:
        user.session.indexer.changed.connect(lambda: changes.append(True))
        await user.wait_for(lambda: len(looks) > 1)
        assert (any(looks), changes, user.session.archive.revision) == (False, [], 0)


async def test_a_look_that_is_under_way_when_the_user_says_stop_leaves_no_run(library, monkeypatch):
    records = []

    def rescan():
        user.session.indexer.is_paused = True
        records.append(Record.begin(library.folder, "rescan", (), IndexOptions()))
        return records[0].run

    monkeypatch.setattr(library.runs, "rescan", rescan)
    async with using(library) as user:
        await user.wait_for(lambda: records and records[0].is_told_to_stop)
        records[0].lock.close()


async def test_a_refusal_comes_back_as_a_line(library, tmp_path):
    async with using(library) as user:
        user.session.indexer.start([tmp_path / "nowhere"])
        await user.wait_for(lambda: user.messages)
        assert "nowhere" in user.messages[0]


async def test_a_run_of_another_process_is_shown_is_told_what_to_put_first_and_can_be_stopped(library):
    record = Record.begin(library.folder, "index", (), IndexOptions())
    for warning in ("no GPU", "no GPU", ""):
        record.show(Progress("model", fraction=0.99, stage_fraction=0.4, seconds_left=600, warning=warning))
    async with using(library) as user:
        await user.wait_for(lambda: "embedding shots 40%, 10 min left" in user.text)
        await user.press("enter", "l", "l", "l")
        await user.wait_for(lambda: first_paths(library.folder) == (str(user.search.hit.video),))
        assert user.messages == ["no GPU"]
        assert not user.session.indexer.has_own_run
        await user.press("A", "down", "enter")
        await user.wait_for(lambda: record.is_told_to_stop)
        record.lock.close()
        await user.wait_for(lambda: "Go on indexing" in user.text)


async def test_each_stage_is_named_whole_in_the_narrowest_status_and_explains_the_lack_of_hits(library):
    record, reports = Record.begin(library.folder, "index", (), IndexOptions()), []
    meter = ProgressMeter(reports.append, bytes_total=100)
    meter.enter("decode")
    meter.downloading(1_400_000_000, 1_500_000_000)
    shown = [
        (reports[0], "starting (a first run compiles)", "as the videos are read"),
        (reports[1], "downloading model 1,400/1,500 MB", "Getting the model ready"),
        (Progress("model", stage_fraction=0.999), "embedding shots 99%", "as the model sees the shots"),
        (Progress("decode", upgrading=True), "upgrading, searchable meanwhile", ""),
        (Progress("refine", seconds_left=3020, upgrading=True), "upgrade: 50 min left, searchable", ""),
    ]
    async with using(library, size=(80, 24)) as user:
        user.search.filter(inside=(library.folder,))
        for progress, status, why in shown:
            record.show(progress)
            await user.wait_for(lambda status=status, why=why: status in user.text and why in user.text)
    record.lock.close()


async def test_a_video_that_another_process_forgets_leaves_the_results(library, films):
    async with using(library) as user:
        await user.press("enter")
        Library(library.folder).prune([films / "home.mp4"])
        await user.press("]", "t", "escape", "space")
        await user.wait_for(lambda: len(user.hits) == 7)
        assert "2 videos" in user.text
        assert not user.session.indexer.running
