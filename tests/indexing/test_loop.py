"""Back-filling, upgrading and retrying are one loop."""

import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from shotfind.engine import Frame, Importance, IndexOptions, Library, Mark, Query, Step
from shotfind.engine.indexing import loop, run
from shotfind.engine.indexing.analyses import key_frames
from shotfind.engine.indexing.analyses.embeddings import Embeddings
from shotfind.engine.indexing.decoding.spans import Span
from shotfind.engine.indexing.workers.pool import WorkerLost
from shotfind.engine.search import rankers
from shotfind.engine.store.writer import Writer
from tests.contents import contents
from tests.edits import shot
from tests.films import slideshow, write_film
from tests.indexing.pools import ThreadPool
from tests.indexing.toy.brightness import BRIGHTNESS, Brightness
from tests.indexing.toy.darkness import DarknessRanker

LIGHT = IndexOptions(model="resnet18")
DARK = Query((Step("dark"),), importance=Importance(text=0))
# Back-fills in real workers, seven key-frames at a time, and waits for a line on stdin before it records each.
BACK_FILL = """
import sys
from shotfind.engine import Library
from shotfind.engine.indexing import loop
from tests.indexing.toy.brightness import Brightness
loop.ANALYSES += (Brightness(),)
Brightness.batch_size = lambda *_: 7
def wait(self, run, *_):
    run.writer.commit()
    print(flush=True)
    input()
Brightness.stored = wait
Library(sys.argv[1]).index()
"""


def scenes(results):
    return [(hit.video.stem, round(hit.start)) for hit in results]


def states(library):
    return {file.video.stem: (file.state, file.key_frames) for file in library.files()}


def brightness(library):
    library.refresh()
    snapshot = library._view().snapshot
    return snapshot.column(BRIGHTNESS)[snapshot.filled(BRIGHTNESS)].tolist()


@pytest.fixture
def toy(monkeypatch):
    monkeypatch.setattr(loop, "ANALYSES", (*loop.ANALYSES, Brightness()))
    monkeypatch.setattr(rankers, "RANKERS", (*rankers.RANKERS, DarknessRanker))


def test_a_new_analysis_back_fills_a_library_that_is_searched_meanwhile_and_killed(archive, toy, pool):
    library, root = archive.library, str(Path(__file__).parents[2])
    (archive.videos / "space.mp4").unlink()  # an offline video gets it too
    before, cats = contents(library.folder), library.search("cat")
    assert not library.search(DARK)

    environment = os.environ | {"PYTHONPATH": os.pathsep.join([root, *sys.path])}
    pipes = dict.fromkeys(["stdin", "stdout"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", BACK_FILL, library.folder], env=environment, **pipes) as indexer:
        filled = []
        for step in range(4):
            os.write(indexer.stdin.fileno(), b"\n" * bool(step))
            indexer.stdout.readline()
            filled.append(len(brightness(library)))
            assert library.search("cat") == cats
        indexer.send_signal(signal.SIGKILL)
    assert filled == [0, 7, 7, 14]  # the second batch spans two videos
    assert {stem for stem, _ in scenes(library.search(DARK))} == {"home", "space"}
    assert states(library)["garden"] == ("pending", 12)

    library.index()
    (batch,) = pool.tasks
    assert len(batch.args[1]) == 30 - 14
    assert scenes(library.search(DARK, 1)) == [("space", 6)]
    videos = [library.video(path) for (path,) in before]
    assert brightness(library) == [round(video.thumbnail(n).mean()) for video in videos for n in range(len(video))]
    assert all(old.items() <= contents(library.folder)[path].items() for path, old in before.items())


def test_a_new_analysis_runs_on_new_videos_while_they_are_decoded(archive, toy, pool):
    slideshow(archive.videos / "a-new-one.mp4", ["hubble_deep_field"], seconds=2)
    archive.library.index()
    assert set(scenes(archive.library.search(DARK, 2))) == {("a-new-one", 0), ("space", 6)}
    back_filled = [task.args[1] for task in pool.tasks if getattr(task, "func", None) == loop.ANALYSES[-1].compute]
    assert sum(map(len, back_filled)) == 30


def test_an_old_version_is_searched_until_the_new_one_is_done_and_then_its_room_is_freed(archive, toy, monkeypatch):
    library, seen = archive.library, []
    library.index()
    old = brightness(library)

    class Negative(Brightness):
        version = 2

        def describe(self, picture, recipe):
            return (255 - round(picture.mean()),)

        def stored(self, run, *_):
            run.writer.commit()
            seen.append(brightness(Library(library.folder)))

    monkeypatch.setattr(loop, "ANALYSES", (*loop.ANALYSES[:-1], Negative()))
    library.index()
    assert seen == [old] * 3
    assert brightness(library) == [255 - value for value in old]
    assert len(list((library.folder / "columns").glob("brightness.*"))) == 1


@pytest.mark.parametrize("changes", [{"model": "resnet50"}, {"interval": 0.5}])
def test_every_commit_of_a_rebuild_can_be_searched_and_no_dead_row_is_left(archive, monkeypatch, changes):
    library, commit, found = archive.library, Writer.commit, set()
    cat = Query((Step(image=Frame(archive.videos / "home.mp4", 1)),))

    def commit_and_search(writer):
        commit(writer)
        reader = Library(library.folder)
        found.add((reader.summary().model, *scenes(reader.search(cat, 2)), *reader.search(cat).notes))

    monkeypatch.setattr(Writer, "commit", commit_and_search)
    monkeypatch.setattr("shotfind.engine.indexing.analysis._COMMIT_SECONDS", 0)
    library.index(options=IndexOptions(rebuild=True, **changes))
    assert found == {(model, ("home", 0), ("garden", 6)) for model in ("resnet18", changes.get("model", "resnet18"))}
    assert library.summary().key_frames == library._view().snapshot.rows
    assert len(list((library.folder / "columns").glob("embedding_high.*"))) == 1


def test_a_recording_that_grows_leaves_no_dead_rows(archive):
    for photos in (["moon"], ["moon", "coffee"], ["moon", "coffee", "grass"]):
        slideshow(archive.videos / "recording.mp4", photos)
        archive.library.index()
    assert archive.library._view().snapshot.rows == 30 + 9


def test_no_room_to_reclaim_dead_rows_is_only_a_note(archive, monkeypatch):
    def fill_disk(writer, rows):
        keep_only(writer, rows[:3])
        raise OSError(errno.ENOSPC, "No space left on device")

    keep_only, before = Writer.keep_only, contents(archive.library.folder)
    monkeypatch.setattr(Writer, "keep_only", fill_disk)
    assert "could not be reclaimed" in archive.library.index(options=IndexOptions(rebuild=True)).notes[0]
    assert contents(archive.library.folder) == before


@pytest.fixture
def lose_spans(monkeypatch):
    """Videos are decoded in spans of three seconds. Those of home.mp4 that start at a time in the set are lost."""
    starts = set()

    class Losing(ThreadPool):
        def submit(self, task, runs_model=False):
            def crash():
                raise WorkerLost("its worker crashed")

            is_lost = isinstance(task, Span) and "home" in task.file.path and task.start in starts
            return super().submit(crash if is_lost else task)

    monkeypatch.setattr(run, "LocalPool", Losing)
    monkeypatch.setattr(key_frames, "SPAN_SECONDS", 3)
    return starts


@pytest.mark.parametrize(("lost", "kept"), [({0}, 6), ({3}, 6), ({6, 9}, 6), ({0, 3, 6, 9}, 0)])
def test_a_lost_span_is_no_damage_and_the_next_run_makes_it_good(films, tmp_path, lose_spans, lost, kept):
    library, unbroken = Library(tmp_path / "library"), Library(tmp_path / "unbroken")
    lose_spans |= lost
    report = library.index(films, LIGHT)
    assert (report.decoded, report.failed, report.partial) == (2, {films / "home.mp4": "its worker crashed"}, {})
    assert states(library)["home"] == ("pending", kept)
    assert "home.mp4: its worker crashed" in (library.folder / "index.log").read_text()
    lose_spans.clear()
    assert library.index().decoded == 1
    unbroken.index(films, LIGHT)
    mended, whole = (contents(one.folder)[str(films / "home.mp4"),] for one in (library, unbroken))
    assert {name for name in whole if mended[name] != whole[name]} <= {
        "kept_embedding",
        "own_embedding",
        "embedding_from",
    }
    assert {state for state, _ in states(library).values()} == {"ready"}


def test_after_three_runs_a_file_that_always_crashes_waits_until_it_is_named(films, tmp_path, lose_spans):
    library = Library(tmp_path / "library")
    lose_spans.add(3)
    assert [len(library.index(films, LIGHT).failed) for _ in range(4)] == [1, 1, 1, 0]
    assert states(library)["home"] == ("partial", 6)
    assert np.array_equal(library.video(films / "home.mp4").times, [0, 1, 2, 6, 7, 8])
    lose_spans.clear()
    library.index(films / "home.mp4")
    assert states(library)["home"] == ("ready", 9)


def test_a_rebuild_that_loses_a_span_keeps_the_old_rows(films, tmp_path, lose_spans):
    library = Library(tmp_path / "library")
    library.index(films, LIGHT)
    before = contents(library.folder)
    lose_spans.add(3)
    assert list(library.index(options=IndexOptions(rebuild=True)).failed) == [films / "home.mp4"]
    assert contents(library.folder) == before


def test_a_half_decoded_video_goes_on_where_it_stopped(films, tmp_path, pool, monkeypatch):
    def stop_in_the_third_span(rows, span, decoded):
        if span.start == 6:
            rows._writer.commit()
            raise KeyboardInterrupt
        store(rows, span, decoded)

    library, store = Library(tmp_path / "library"), key_frames._VideoRows.store
    monkeypatch.setattr(key_frames, "SPAN_SECONDS", 3)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(key_frames._VideoRows, "store", stop_in_the_third_span)
        library.index(films / "home.mp4", LIGHT)
    library.index()
    assert [task.start for task in pool.tasks if isinstance(task, Span)] == [6, 9]
    assert library.video(films / "home.mp4").times.tolist() == list(range(9))


@pytest.fixture
def take(tmp_path, monkeypatch):
    """One pan of 24 s, which is decoded in four spans."""
    monkeypatch.setattr(key_frames, "SPAN_SECONDS", 6)
    return write_film(tmp_path / "take.mp4", shot("astronaut", 240, speed=2))


def test_the_model_gives_the_same_rows_between_spans_as_after_them(take, tmp_path, pool, monkeypatch):
    Library(tmp_path / "after").index(take, LIGHT)
    monkeypatch.setattr(loop, "SPOOL_BYTES", (0, 1))
    Library(tmp_path / "between").index(take, LIGHT)
    assert contents(tmp_path / "between") == contents(tmp_path / "after")


def test_a_video_is_not_refined_before_its_posters_are_done(take, tmp_path, pool, monkeypatch):
    def lose(*_):
        raise WorkerLost("its worker crashed")

    Library(tmp_path / "unbroken").index(take, LIGHT)
    with monkeypatch.context() as patch:
        patch.setattr(Embeddings, "compute", lose)
        assert Library(tmp_path / "library").index(take, LIGHT).failed
    Library(tmp_path / "library").index()
    assert contents(tmp_path / "library") == contents(tmp_path / "unbroken")


def damage_first_thumbnail(library, path):
    jpeg, file = library.video(path).jpeg(0), next(library.folder.glob("*/thumbnail_bytes.*"))
    file.write_bytes(file.read_bytes().replace(jpeg, bytes(len(jpeg))))


def test_a_damaged_thumbnail_holds_up_no_new_analysis_or_model(archive, toy):
    library, space = archive.library, archive.videos / "space.mp4"
    damage_first_thumbnail(library, space)
    space.unlink()
    assert not library.index(options=IndexOptions(model="resnet50", rebuild=True)).failed
    assert (library.summary().model, library.summary().embedded, len(brightness(library))) == ("resnet50", 30, 30)


def test_a_damaged_thumbnail_under_a_mark_holds_up_no_run(archive):
    library, space = archive.library, archive.videos / "space.mp4"
    library.basket.add(Mark(space, 1, 0, 3))
    damage_first_thumbnail(library, space)
    slideshow(space, ["moon"], seconds=4)
    assert library.index().decoded == 1
    assert [mark.state for mark in library.basket] == ["changed"]


def test_a_picture_that_makes_its_batch_fail_holds_up_only_its_own_video(archive, toy, monkeypatch):
    def fail_on_one(analysis, recipe, jpegs):
        if jpeg in jpegs:
            raise WorkerLost("its worker crashed")
        return compute(analysis, recipe, jpegs)

    library, compute = archive.library, Brightness.compute
    jpeg = library.video(archive.videos / "space.mp4").jpeg(1)
    monkeypatch.setattr(Brightness, "compute", fail_on_one)
    library.index()
    assert list(library.index().failed) == [archive.videos / "space.mp4"]


def test_the_other_forms_of_words_are_found_before_the_model_has_run(archive, monkeypatch):
    def search_first(*_):
        found.extend(Library(archive.library.folder).search('"equation"'))
        raise KeyboardInterrupt

    found = []
    slideshow(archive.videos / "talk.mp4", ["moon"], seconds=1)
    (archive.videos / "talk.srt").write_text("1\n00:00:00,000 --> 00:00:01,000\nTwo equations\n")
    monkeypatch.setattr(Embeddings, "prepare", search_first)
    with pytest.raises(KeyboardInterrupt):
        archive.library.index()
    assert [hit.video.stem for hit in found] == ["talk"]


def test_no_video_waits_for_an_analysis_that_has_been_removed(archive, toy, monkeypatch):
    archive.library.index()
    monkeypatch.setattr(loop, "ANALYSES", loop.ANALYSES[:-1])
    slideshow(archive.videos / "new.mp4", ["moon"])
    archive.library.index()
    assert {state for state, _ in states(archive.library).values()} == {"ready"}


def test_two_analyses_cannot_have_a_column_of_one_name(archive, toy, monkeypatch):
    monkeypatch.setattr(Brightness, "columns", lambda *_: (BRIGHTNESS._replace(name="change"),))
    with pytest.raises(ValueError, match="named change"):
        archive.library.index()
