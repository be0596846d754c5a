"""Archives that change between runs, in awkward orders."""

import hashlib
import os
import shutil
from datetime import date

import pytest

from shotfind.engine import Filters, IndexOptions, Library, Mark, Query, ShotfindError, Step
from shotfind.engine.models.model import Model
from shotfind.engine.store import files
from tests.contents import contents

LIGHT = IndexOptions(model="resnet18")


def states(library):
    return {f"{file.video.parent.name}/{file.video.name}": file.state for file in library.files()}


def cats(library, *inside):
    return {hit.video.name for hit in library.search(Query([Step("cat")], filters=Filters(inside=inside)), 2)}


def stop_at(stage):
    def watch(progress):
        if progress.stage == stage:
            raise KeyboardInterrupt

    return watch


def test_a_copy_does_not_replace_its_offline_original(archive, tmp_path):
    (tmp_path / "laptop").mkdir()
    shutil.copy2(archive.videos / "home.mp4", tmp_path / "laptop")
    archive.videos.rename(tmp_path / "unplugged")
    archive.library.index(tmp_path / "laptop")
    assert states(archive.library).items() >= {"videos/home.mp4": "offline", "laptop/home.mp4": "ready"}.items()


def test_a_renamed_folder_is_a_move(archive):
    (archive.videos / "trips").rename(archive.videos / "holidays")
    archive.library.index()
    assert set(states(archive.library)) == {"videos/home.mp4", "videos/space.mp4", "holidays/garden.mp4"}


def test_a_touched_file_keeps_its_marks_through_an_interrupted_run_and_a_prune(archive):
    library, mark = archive.library, Mark(archive.videos / "home.mp4", 1, 0, 3)
    library.basket.add(mark)
    mark.video.touch()
    with pytest.raises(KeyboardInterrupt):
        library.index(on_progress=stop_at("decode"))
    library.prune()
    assert library.index().decoded == 0
    assert list(library.basket) == [mark]


def test_a_changed_copy_hides_the_video_only_where_it_is_the_one_asked_for(archive):
    copy = shutil.copy(archive.videos / "home.mp4", archive.videos / "trips" / "copy.mp4")
    archive.library.index()
    copy.touch()
    assert cats(archive.library, archive.videos / "trips") == {"garden.mp4"}
    assert cats(archive.library) == {"home.mp4", "garden.mp4"}


def test_files_excluded_after_an_interrupted_run_are_dropped_unread(films, tmp_path, pool, monkeypatch):
    library = Library(tmp_path / "library")
    with pytest.raises(KeyboardInterrupt):
        library.index(films, LIGHT, stop_at("decode"))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.chdir(films)
        library.index(options=IndexOptions(exclude=("./tri*",)), on_progress=stop_at("decode"))
    library.index()
    assert [file.video.name for file in library.files()] == ["home.mp4", "space.mp4"]


def test_a_folder_of_symlinks_can_be_searched_and_pruned_by_its_own_name(films, tmp_path, pool):
    library, links = Library(tmp_path / "library"), tmp_path / "links"
    links.mkdir()
    (links / "chosen.mp4").symlink_to(films / "home.mp4")
    library.index([links, films / "trips"], LIGHT)
    assert cats(library, links) == {"home.mp4"}
    assert library.prune(links) == [films / "home.mp4"]


def test_a_rebuild_covers_every_folder_and_leaves_nothing_pending(archive):
    options = IndexOptions(interval=3, rebuild=True, exclude=("space.mp4",))
    archive.library.index(archive.videos / "trips", options)
    assert [(file.state, file.key_frames) for file in archive.library.files()] == [
        ("ready", n) for n in (6, 9, 8)
    ]  # with posters


def test_a_model_that_cannot_be_had_leaves_the_library_as_it_was(archive, monkeypatch):
    def offline(*_):
        raise ShotfindError("could not download")

    before = contents(archive.library.folder)
    monkeypatch.setattr(Model, "weights", offline)
    with pytest.raises(ShotfindError, match="could not download"):
        archive.library.index(options=IndexOptions(model="resnet50", rebuild=True))
    assert contents(archive.library.folder) == before


def test_the_model_can_change_after_everything_was_pruned(archive):
    archive.library.prune(archive.videos)
    archive.library.index(archive.videos / "home.mp4", IndexOptions(model="resnet50", rebuild=True))
    assert cats(archive.library) == {"home.mp4"}


def test_subtitles_past_the_end_of_a_video_are_no_hits(archive):
    (archive.videos / "home.srt").write_text("1\n00:10:00,000 --> 00:10:02,000\nFarewell\n")
    archive.library.index()
    assert not archive.library.search('"farewell"')


def test_a_root_that_is_excluded_or_missing_is_mentioned(archive):
    (note,) = archive.library.index(archive.videos / "trips", IndexOptions(exclude=("trips",))).notes
    assert "--include" in note
    shutil.rmtree(archive.videos)
    assert "offline" in archive.library.index().notes[0]


@pytest.mark.parametrize("seconds", [13_569_465_600, -11_644_473_600], ids=["2400", "1601"])
def test_a_file_with_a_far_date_is_like_any_other(archive, seconds, monkeypatch):
    def dated(path, **options):  # few file systems can store both dates
        status = stat(path, **options)
        return (
            os.stat_result(status, dict.fromkeys(["st_mtime_ns", "st_ctime_ns"], seconds * 10**9))
            if path == str(home)
            else status
        )

    stat, home = os.stat, archive.videos / "home.mp4"
    monkeypatch.setattr(os, "stat", dated)
    assert archive.library.index(home).recognised == 1
    assert archive.library.index(home).unchanged == 1
    assert "home.mp4" in cats(archive.library)


def test_after_a_chmod_only_a_sample_is_read(archive, monkeypatch):
    large = archive.videos / "large.mp4"
    large.write_bytes((archive.videos / "home.mp4").read_bytes() + (2**24).to_bytes(4) + b"free" + bytes(2**24 - 8))
    archive.library.index()
    large.chmod(0o640)
    hashed = []
    monkeypatch.setattr(hashlib, "sha256", lambda *data, sha256=hashlib.sha256: Counted(sha256(*data), hashed))
    assert archive.library.index().unchanged == 4
    assert 0 < sum(hashed) < 2**24 / 10


def test_an_edited_file_that_takes_the_place_and_date_of_the_old_one_is_hashed_whole(archive):
    path, draft = archive.videos / "large.mp4", archive.videos / "draft"
    path.write_bytes((archive.videos / "home.mp4").read_bytes() + (2**20).to_bytes(4) + b"free" + bytes(2**20 - 8))
    archive.library.index()
    draft.write_bytes(path.read_bytes()[:-6000] + b"x" + bytes(5999))
    shutil.copystat(path, draft)
    assert files.sample(draft) == files.sample(path)
    draft.replace(path)
    assert archive.library.index().decoded == 1


class Counted:
    def __init__(self, digest, sizes):
        self.digest, self.update = digest.digest, lambda data: (sizes.append(len(data)), digest.update(data))


def test_one_pattern_may_be_given_without_a_list(films, tmp_path, pool):
    library = Library(tmp_path / "library")
    library.index(films, IndexOptions(model="resnet18", exclude="s*.mp4"))
    assert [file.video.name for file in library.files()] == ["home.mp4", "garden.mp4"]


def test_a_date_in_a_files_name_is_its_day_of_recording(archive):
    (archive.videos / "home.mp4").rename(archive.videos / "VID-20190714-WA0003.mp4")
    archive.library.index()
    july = Filters(recorded_from=date(2019, 7, 1), recorded_until=date(2019, 7, 31))
    assert {hit.video.stem for hit in archive.library.search(Query(filters=july))} == {"VID-20190714-WA0003"}


def test_a_word_finds_its_other_forms_after_the_exact_one_and_a_prune_forgets_them(archive):
    cues = [(1, "These equations"), (4, "An equation, simplified"), (7, "On the equator")]
    subtitles = "\n".join(f"{n}\n00:00:0{n},000 --> 00:00:0{n},900\n{text}\n" for n, text in cues)
    (archive.videos / "home.srt").write_text(subtitles)
    archive.library.index()
    times = [
        [hit.time for hit in archive.library.search(f'"{words}"')] for words in ("equation", "equations", "simplify")
    ]
    assert times == [[4, 1], [1, 4], [4]]
    archive.library.prune(archive.videos / "home.mp4")
    assert b"equat" not in (archive.library.folder / "catalogue.sqlite").read_bytes()
