"""Marks are users' work: they follow a file that still shows them, and stay in sight when it does not."""

import math
import os
import shutil
import threading
from contextlib import closing

import av
import pytest

from shotfind.engine import IndexOptions, Library, Line, Mark, ShotfindError, export_clips
from shotfind.engine.indexing import run
from shotfind.engine.indexing.identity import ReadFailed
from shotfind.engine.indexing.runs import turn
from shotfind.engine.store import files
from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.words import lines
from shotfind.engine.store.writer import writing
from tests.films import slideshow

HOME = ["chelsea", "coffee", "brick"]


def retitle(path):
    tagged = path.with_name(".tagged.mp4")
    with av.open(path) as source, av.open(tagged, "w") as output:
        output.metadata["title"] = "Holiday"
        stream = output.add_stream_from_template(source.streams.video[0])
        for packet in (packet for packet in source.demux() if packet.size):
            packet.stream = stream
            output.mux(packet)
    tagged.replace(path)


SAME_PICTURES = {
    "touched": lambda path: os.utime(path, (1e9, 1e9)),
    "retitled": retitle,
    "encoded again": lambda path: slideshow(path, HOME, options={"crf": "28"}),
    "grown": lambda path: slideshow(path, [*HOME, "moon"]),
}


@pytest.fixture
def mark(archive):
    """On the coffee, in a video that has a transcript."""
    marked = Mark(archive.videos / "home.mp4", 4, 3, 6)
    archive.library.basket.add(marked)
    with writing(archive.library.folder) as writer:
        video = files.video_at(writer.catalogue, str(marked.video))
        lines.replace_lines(writer.catalogue, video, "speech", [[Line(4, 5, "An espresso", "speech")]])
    return marked


def basket(library):
    return [(mark, mark.state) for mark in library.basket]


@pytest.mark.parametrize("change", SAME_PICTURES.values(), ids=SAME_PICTURES)
def test_marks_and_transcripts_follow_a_file_that_shows_the_same(archive, mark, change):
    library = archive.library
    change(mark.video)
    assert basket(library) == [(mark, "present")]
    assert library.video(mark.video).check_source(3, 6) is None
    library.index()
    assert library.prune() == []
    assert basket(library) == [(mark, "present")]
    assert library.search('"espresso"')[0].video == mark.video
    assert library.summary().key_frames == library._view().snapshot.rows  # no old rows are left


def test_a_mark_on_pictures_that_are_gone_stays_flagged_until_it_is_removed(archive, mark):
    library, kept = archive.library, Mark(mark.video, 1, 0, 2.5)
    library.basket.add(kept)
    video = library.video(mark.video)
    slideshow(mark.video, ["chelsea", "moon", "brick"])
    with pytest.raises(ShotfindError, match="has changed"):
        next(video.frames(4))
    assert (video.picture(4) == video.thumbnail(4)).all()
    for step in (lambda: None, library.index, library.prune):
        step()
        assert basket(library) == [(mark, "changed"), (kept, "present")]
    library.basket.add(mark)  # the moon, at the same time
    flagged = next(iter(library.basket))
    assert [state for _, state in basket(library)] == ["changed", "present", "present"]
    library.basket.remove(flagged)
    assert basket(library) == [(kept, "present"), (mark, "present")]


def test_a_short_edit_inside_a_clip_flags_it_both_before_and_after_indexing(archive):
    whole = Mark(archive.videos / "home.mp4", 4, 0, 9)
    archive.library.basket.add(whole)
    slideshow(whole.video, ["chelsea", "chelsea", "moon", *["coffee"] * 3, *["brick"] * 3], seconds=1)
    assert basket(archive.library) == [(whole, "changed")]
    with pytest.raises(ShotfindError, match="no longer shows what was marked"):
        export_clips([mark.clip for mark in archive.library.basket], "csv", archive.videos.parent)
    archive.library.index()
    assert basket(archive.library) == [(whole, "changed")]


def test_a_flagged_mark_comes_back_with_its_file(archive, mark, tmp_path):
    original = shutil.copy(mark.video, tmp_path)
    mark.video.write_text("overwritten by mistake")
    archive.library.index()
    archive.library.prune()
    assert basket(archive.library) == [(mark, "changed")]
    shutil.copy(original, mark.video)
    assert archive.library.index().decoded == 0
    assert basket(archive.library) == [(mark, "present")]
    assert archive.library.search('"espresso"')


def test_a_read_that_fails_costs_nothing(archive, mark, monkeypatch):
    def fail(*_):
        raise ReadFailed("cannot be read: Input/output error")

    mark.video.touch()
    with monkeypatch.context() as patch:
        patch.setattr(turn, "identify", fail)
        assert list(archive.library.index().failed) == [mark.video]
    assert archive.library.prune() == []
    assert archive.library.index().decoded == 0
    assert basket(archive.library) == [(mark, "present")]
    assert archive.library.search('"espresso"')


def test_flagged_marks_go_with_a_prune_that_names_their_file(archive, mark):
    slideshow(mark.video, ["moon"])
    archive.library.index()
    assert archive.library.prune(mark.video) == [mark.video]
    assert basket(archive.library) == []


def test_a_mark_names_the_other_copies_and_can_be_removed_through_any(archive, mark):
    copy = shutil.copy(mark.video, archive.videos / "trips" / "copy.mp4")
    archive.library.index()
    assert next(iter(archive.library.basket)).copies == (copy,)
    archive.library.basket.remove(Mark(copy, 4, 3, 6))
    assert basket(archive.library) == []


@pytest.mark.parametrize("times", [(math.nan, 0, 1), (math.inf, 0, 1), (0, 0, math.inf), (0, math.nan, 1), (-1, 0, 1)])
def test_times_that_are_no_times_are_refused(library, films, times):
    with pytest.raises(ShotfindError, match="a mark cannot"):
        library.basket.add(Mark(films / "home.mp4", *times))


def test_searches_go_on_while_a_mark_waits_for_an_indexer(library, films):
    marking = threading.Thread(target=library.basket.add, args=[Mark(films / "home.mp4", 1, 0, 3)], daemon=True)
    with closing(Catalogue(library.folder)) as indexer:
        indexer.set("busy", True)
        marking.start()
        marking.join(0.2)
        assert (len(library.search("", 3)), len(library.files()), marking.is_alive()) == (3, 3, True)
    marking.join(120)
    assert len(list(library.basket)) == 1


def test_no_transaction_is_open_while_the_indexer_waits_for_work(films, tmp_path, pool, monkeypatch):
    from tests.indexing.pools import ThreadPool

    def write_first(task):
        with closing(Catalogue(tmp_path / "library")) as marker:
            marker.change("DELETE FROM marks")  # waits for ever if the indexer holds a transaction until it is done
        return task()

    class Marking(ThreadPool):
        def submit(self, task, runs_model=False):
            return super().submit(lambda: write_first(task))

    videos = shutil.copytree(films, tmp_path / "videos")
    for name in ("home", "space"):
        (videos / f"{name}.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nHello\n")
    monkeypatch.setattr(run, "LocalPool", Marking)
    monkeypatch.setattr("shotfind.engine.store.catalogue._BUSY_SECONDS", 10)
    assert Library(tmp_path / "library").index(videos, IndexOptions(model="resnet18")).decoded == 3


def test_marks_and_transcripts_follow_through_a_change_of_interval(archive, mark):
    retitle(mark.video)
    archive.library.index(options=IndexOptions(interval=3, rebuild=True))
    assert basket(archive.library) == [(mark, "present")]
    assert archive.library.search('"espresso"')
    assert archive.library.summary().key_frames == archive.library._view().snapshot.rows


def test_a_file_that_is_cut_short_leaves_the_rest_of_the_transcript_with_its_mark(archive, mark, tmp_path):
    original = shutil.copy(mark.video, tmp_path)
    slideshow(mark.video, HOME[:1])
    archive.library.index()
    assert (basket(archive.library), archive.library.video(mark.video).lines()) == ([(mark, "changed")], [])
    shutil.copy(original, archive.videos / "restored.mp4")
    archive.library.index()
    assert archive.library.search('"espresso"')[0].video.name == "restored.mp4"
