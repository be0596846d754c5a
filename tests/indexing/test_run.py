import os
import shutil
import threading

import numpy as np
import pytest

from shotfind.engine import Centroid, Frame, IndexOptions, Library, Mark, Query, ShotfindError, Step
from shotfind.engine.indexing import loop
from shotfind.engine.indexing.decoding.spans import Span
from shotfind.engine.store.columns import OWN_EMBEDDING
from shotfind.engine.store.writer import writing
from tests.contents import bytes_in, contents
from tests.films import photo, slideshow, write_film

LIGHT = IndexOptions(model="resnet18")


def states(library):
    return {file.video.name: file.state for file in library.files()}


def names(results):
    return [hit.video.name for hit in results]


def decoded(pool):
    return [task.file.path for task in pool.tasks if isinstance(task, Span)]


def test_a_video_gets_a_key_frame_a_second_and_a_scene_for_each_shot(library, films):
    video = library.video(films / "home.mp4")
    assert video.times == pytest.approx(range(9))
    assert np.flatnonzero(video.cuts).tolist() == [0, 3, 6]
    assert video.scene(4) == pytest.approx((3, 6))
    assert video.scene(8) == pytest.approx((6, 9))
    assert "cat" in " ".join(name.lower() for name, _ in video.labels(0))


def test_a_second_run_reads_only_new_files(archive, pool):
    slideshow(archive.videos / "new.mp4", ["moon"])
    report = archive.library.index()
    assert (report.decoded, report.unchanged) == (1, 3)
    assert decoded(pool) == [str(archive.videos / "new.mp4")]


def test_the_videos_and_their_folder_are_never_written_to(archive):
    before = bytes_in(archive.videos)
    archive.library.index(options=IndexOptions(rebuild=True))
    archive.library.prune(archive.videos)
    assert bytes_in(archive.videos) == before


def test_a_moved_file_keeps_its_rows_and_marks_without_decoding(archive, pool):
    archive.library.basket.add(Mark(archive.videos / "home.mp4", 1, 0, 3))
    moved = (archive.videos / "home.mp4").rename(archive.videos / "trips" / "renamed.mp4")
    assert archive.library.index().recognised == 1
    assert decoded(pool) == []
    assert states(archive.library) == dict.fromkeys(["garden.mp4", "renamed.mp4", "space.mp4"], "ready")
    assert list(archive.library.basket) == [Mark(moved, 1, 0, 3)]


def test_identical_copies_are_decoded_once_and_all_known(films, tmp_path, pool):
    for name in ("a.mp4", "b.mp4", "c.mp4"):
        shutil.copy(films / "home.mp4", tmp_path / name)
    library = Library(tmp_path / "library")
    library.index(tmp_path, LIGHT)
    assert len(decoded(pool)) == 1
    assert [file.key_frames for file in library.files()] == [9, 9, 9]
    assert names(library.search("cat", 1)) == ["a.mp4"]
    (tmp_path / "a.mp4").unlink()
    assert names(library.search("cat", 1)) == ["b.mp4"]


def test_an_edit_that_keeps_the_size_and_the_date_is_noticed(tmp_path, pool):
    path, library = tmp_path / "videos" / "raw.avi", Library(tmp_path / "library")
    path.parent.mkdir()
    pictures = [photo("chelsea", (160, 96))] * 5
    write_film(path, pictures, rate=1, codec="rawvideo")
    library.index(path, LIGHT)
    before = path.stat()
    write_film(path, [*pictures[:2], photo("coffee", (160, 96)), *pictures[3:]], rate=1, codec="rawvideo")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size
    assert library.index().decoded == 1
    assert library.video(path).cuts.tolist() == [True, False, True, True, False]


def test_a_changed_files_old_rows_are_not_shown_even_before_the_next_run(archive):
    assert "home.mp4" in names(archive.library.search("cat"))
    slideshow(archive.videos / "home.mp4", ["moon"])
    assert "home.mp4" not in names(archive.library.search("cat"))
    assert states(archive.library)["home.mp4"] == "pending"
    archive.library.index()
    assert len(archive.library.video(archive.videos / "home.mp4")) == 3
    assert archive.library.summary().key_frames == 3 + 9 + 12


def test_a_file_that_grows_while_it_is_read_is_picked_up_later(films, tmp_path, pool, monkeypatch):
    whole, path = (films / "home.mp4").read_bytes(), tmp_path / "copying.mp4"
    path.write_bytes(whole)
    with monkeypatch.context() as patch:
        patch.setattr("shotfind.engine.indexing.decoding.spans.describe", lambda *_: [os.truncate(path, 9)][:0])
        report = Library(tmp_path / "library").index(path, LIGHT)
    assert (report.decoded, report.failed) == (0, {})
    path.write_bytes(whole)
    assert Library(tmp_path / "library").index().decoded == 1


def test_missing_files_stay_searchable_as_offline_until_they_return(archive, pool):
    unplugged = archive.videos.rename(archive.videos.with_name("unplugged"))
    archive.library.index()
    assert set(states(archive.library).values()) == {"offline"}
    assert archive.library.search("cat", 1)[0].offline
    unplugged.rename(archive.videos)
    assert archive.library.index().unchanged == 3
    assert not archive.library.search("cat", 1)[0].offline


def test_an_unreadable_file_fails_with_a_reason_and_the_run_goes_on(archive):
    (archive.videos / "a-note.mp4").write_text("not a film")
    slideshow(archive.videos / "b.mp4", ["moon"])
    report = archive.library.index()
    assert [path.name for path in report.failed] == ["a-note.mp4"]
    assert (states(archive.library)["a-note.mp4"], states(archive.library)["b.mp4"]) == ("failed", "ready")
    assert archive.library.index().failed == {}
    assert archive.library.index(archive.videos / "a-note.mp4").failed == report.failed


def test_exclusions_are_remembered_until_they_are_taken_back(films, tmp_path, pool):
    library = Library(tmp_path / "library")
    library.index(films, IndexOptions(model="resnet18", exclude=("trips",)))
    library.index()
    assert "garden.mp4" not in states(library)
    library.index(options=IndexOptions(include=("trips",)))
    assert states(library)["garden.mp4"] == "ready"


def test_pixels_can_be_searched_before_the_model_has_run(films, tmp_path, pool):
    seen = {}

    def look(progress):
        if progress.stage == "model" and not seen:
            reader = Library(tmp_path / "library")
            seen["sketch"] = reader.search(Query((Step(centroids=(Centroid(0.5, 0.5, (5, 5, 8)),)),)), 1)
            seen["text"] = reader.search("cat")

    Library(tmp_path / "library").index(films, LIGHT, look)
    assert (names(seen["sketch"]), seen["sketch"][0].start) == (["space.mp4"], 6)
    assert not seen["text"]
    assert "0%" in seen["text"].notes[0]


def test_the_last_report_of_decoding_knows_the_models_work(films, tmp_path, pool, monkeypatch):
    monkeypatch.setattr("shotfind.engine.indexing.progress._REPORT_SECONDS", -1)
    reports = []
    Library(tmp_path / "library").index(films / "home.mp4", LIGHT, reports.append)
    decoded = next(report for report in reports if report.files_done)
    assert decoded.seconds_left > 0
    assert decoded.expected_bytes == reports[-1].expected_bytes
    assert not any(report.upgrading for report in reports)


def test_a_full_spool_lets_the_model_in_early_and_changes_nothing(films, indexed, tmp_path, pool, monkeypatch):
    monkeypatch.setattr(loop, "SPOOL_BYTES", (0, 80_000))
    stages = []
    Library(tmp_path / "library").index(films, LIGHT, lambda progress: stages.append(progress.stage))
    assert "decode" in stages[stages.index("model") :]
    assert contents(tmp_path / "library") == contents(indexed)
    assert not list((tmp_path / "library" / "spool").iterdir())


def test_a_small_figure_in_a_still_scene_gets_an_embedding(tmp_path, pool):
    pictures = [photo("brick") for _ in range(12)]
    for second, x in ((6, 100), (7, 140)):
        pictures[second][80:105, x : x + 9] = (30, 30, 60)
    library = Library(tmp_path / "library")
    library.index(write_film(tmp_path / "still.mp4", pictures, rate=1), LIGHT)
    poster, figure = np.flatnonzero(library._view().snapshot.column(OWN_EMBEDDING))  # the rest repeat the poster
    assert poster < 6 <= figure <= 7


def test_a_long_video_is_shared_out_in_spans(tmp_path, pool):
    library = Library(tmp_path / "library")
    path = slideshow(tmp_path / "long.mp4", ["chelsea", "coffee", "rocket"], seconds=25, size=(96, 54), rate=2)
    library.index(path, LIGHT)
    assert len(decoded(pool)) == 2
    assert library.video(path).times == pytest.approx(range(75))
    assert np.flatnonzero(library.video(path).cuts).tolist() == [0, 25, 50]


def test_another_model_is_refused_without_rebuild(archive):
    with pytest.raises(ShotfindError, match=r"made with resnet18.*--rebuild"):
        archive.library.index(options=IndexOptions(model="resnet50"))
    assert archive.library.summary().model == "resnet18"


def test_a_rebuild_changes_the_model_for_offline_videos_too_and_keeps_marks(archive):
    library, home = archive.library, archive.videos / "home.mp4"
    library.seen.add(Mark(archive.videos / "space.mp4", 1, 0, 3))
    home.unlink()
    library.index(options=IndexOptions(model="resnet50", rebuild=True))
    summary = library.summary()
    assert (summary.model, summary.key_frames, summary.embedded) == ("resnet50", 30, 30)
    assert names(library.search(Query((Step(image=Frame(home, 1)),)), 2)) == ["home.mp4", "garden.mp4"]
    assert len(list(library.seen)) == 1


def test_a_second_indexer_says_who_it_waits_for_and_then_runs(archive):
    waiting, reports = threading.Event(), []

    def watch(progress):
        if progress.stage == "waiting":
            reports.append(progress.message)
            waiting.set()

    second = threading.Thread(target=lambda: reports.append(archive.library.index(on_progress=watch)), daemon=True)
    with writing(archive.library.folder):
        second.start()
        assert waiting.wait(30)
    second.join(120)
    assert f"process {os.getpid()}" in reports[0]
    assert reports[1].unchanged == 3


def test_an_open_library_sees_what_another_indexes(archive):
    reader = Library(archive.library.folder)
    assert reader.summary().videos == 3
    slideshow(archive.videos / "new.mp4", ["moon"])
    archive.library.index()
    assert reader.summary().videos == 4


def test_a_missing_path_is_refused_before_anything_is_created(tmp_path):
    with pytest.raises(ShotfindError, match="does not exist"):
        Library(tmp_path / "library").index(tmp_path / "nowhere")
    assert not (tmp_path / "library").exists()


def test_subtitles_beside_a_video_follow_their_file(archive):
    subtitles, said = archive.videos / "home.en.srt", Query((Step(said="espresso"),))
    subtitles.write_text("1\n00:00:04,000 --> 00:00:05,500\nAn espresso, please\n")
    archive.library.index()
    assert [(hit.video.name, hit.time) for hit in archive.library.search(said)] == [("home.mp4", 4)]
    assert archive.library.video(archive.videos / "home.mp4").line(4) == "An espresso, please"
    subtitles.unlink()
    archive.library.index()
    assert not archive.library.search(said)


def test_a_scene_leaves_out_its_neighbours_even_when_cuts_fall_between_key_frames(tmp_path, pool):
    library = Library(tmp_path / "library")
    path = slideshow(tmp_path / "cuts.mp4", ["chelsea", "coffee", "rocket"], seconds=2.36, rate=25)
    library.index(path, LIGHT)
    start, end = library.video(path).scene(3)
    assert 2.36 <= start <= 2.5
    assert 4.6 <= end <= 4.72
