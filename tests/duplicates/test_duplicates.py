"""One library, in which the model has not run yet, holds every case."""

import os
import shutil
from contextlib import suppress
from itertools import pairwise
from types import SimpleNamespace
from unittest.mock import patch

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shotfind.engine import IndexOptions, Library, ShotfindError
from shotfind.engine.duplicates.finder import PARTNERS, joined
from shotfind.engine.duplicates.following import Stretch
from shotfind.engine.indexing.analyses import key_frames
from tests.films import photo, write_film
from tests.indexing.pools import ThreadPool
from tests.similar.reels import RATE, SIZE, altered, black, card, credits, reel, wander

EPISODES = 7


def presenter(seconds, seed):
    """A head sways before a fixed background, never twice in the same way."""
    head, knots = photo("astronaut", (48, 64)), np.random.default_rng(seed).uniform(-6, 6, (2, seconds + 1))
    for time in np.arange(seconds * RATE) / RATE:
        left, top = (
            round(middle + np.interp(time, range(seconds + 1), one))
            for middle, one in zip((100, 40), knots, strict=True)
        )
        picture = photo("coffee", SIZE)
        picture[top : top + 64, left : left + 48] = head
        yield picture


def boxed(picture):
    return cv2.copyMakeBorder(cv2.resize(picture, (192, 108)), 18, 18, 0, 0, cv2.BORDER_CONSTANT)


def stop_at_the_model(progress):
    if progress.stage in ("download", "model"):
        raise ShotfindError("stopped")


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    videos = tmp_path_factory.mktemp("shelf")
    reel(videos / "take.mp4", wander("astronaut", 0, 12))
    shutil.copy2(videos / "take.mp4", videos / "twin.mp4")
    reposted = (cv2.resize(altered(picture), SIZE) for picture in wander("astronaut", 3.5, 8.5))
    reel(videos / "edit.mp4", wander("rocket", 0, 2), reposted, wander("rocket", 8, 10))
    reel(videos / "bike.mp4", black(1), wander("motorcycle_left", 0, 6))
    pictures = [*black(1), *wander("motorcycle_left", 0, 6)]
    write_film(videos / "boxed.avi", map(boxed, pictures[::2]), RATE // 2, "mpeg4", options={"b": "400k"})
    reel(videos / "recap.mp4", wander("coins", 2, 6), wander("camera", 0, 2.5), wander("coins", 2, 6))
    for number, names in enumerate((["Ann Lee", "Bo Chan", "Cy Ford"], ["Di Moss", "Ed Wolf", "Flo Ray"])):
        parts = black(1), card(["Our lecture"], 3), presenter(8, number), credits(names * 2, 4)
        reel(videos / f"lecture{number}.mp4", *parts)
    reel(videos / "quote.mp4", list(presenter(8, 1))[25:75])
    for number in range(EPISODES):
        reel(videos / f"episode{number}.mp4", wander("chelsea", 4, 8), black(1.5 + number / 10))
    library = Library(tmp_path_factory.mktemp("shelf-library") / "library")
    with patch("shotfind.engine.indexing.run.LocalPool", ThreadPool), suppress(ShotfindError):
        library.index(videos, IndexOptions(model="resnet18", motion=False), stop_at_the_model)
    assert library.summary().embedded == 0
    return SimpleNamespace(library=library, videos=videos, found=library.duplicates())


def of(found, name):
    """The pairs of the videos whose names begin so: kind, both names and the four times."""
    own = [one for one in found if one.video.stem.startswith(name)]
    return [(one.kind, one.other.stem, [one.start, one.end, one.other_start, one.other_end]) for one in own]


def about(*times):
    return pytest.approx(times, abs=0.25)


def test_a_file_with_the_same_bytes_is_identical(shelf):
    assert of(shelf.found, "twin") == [("identical", "take", [0, 12, 0, 12])]


def test_a_copy_at_another_size_rate_and_codec_between_bars_is_whole(shelf):
    assert of(shelf.found, "bike") == [("copy", "boxed", about(0, 7, 0, 7))]


def test_a_cropped_excerpt_that_starts_between_key_frames_is_placed(shelf):
    assert of(shelf.found, "edit") == [("reused", "take", about(2, 7, 3.5, 8.5))]


def test_footage_that_comes_again_in_one_video_is_paired_with_its_first_place(shelf):
    assert of(shelf.found, "recap") == [("reused", "recap", about(6.5, 10.5, 0, 4))]


def test_lectures_share_a_set_a_title_black_and_a_style_of_credits_but_no_footage(shelf):
    assert of(shelf.found, "lecture") == []


def test_a_quote_is_traced_to_the_one_lecture_and_moment_that_it_shows(shelf):
    assert of(shelf.found, "quote") == [("reused", "lecture1", about(0, 5, 6.5, 11.5))]


def test_a_common_intro_gives_one_pair_for_each_further_video(shelf):
    pairs = [(one.video.stem, one.other.stem) for one in shelf.found if "episode" in one.video.stem]
    assert len({name for pair in pairs for name in pair}) == EPISODES
    assert len(pairs) == PARTNERS * (PARTNERS + 1) // 2 + EPISODES - PARTNERS - 1


def test_offline_files_are_flagged_and_changed_ones_left_out(shelf):
    take, copy = shelf.videos / "take.mp4", shelf.videos / "boxed.avi"
    kept = [path.rename(path.with_suffix(".kept")) for path in (take, copy)]
    copy.write_text("something else")
    try:
        found = shelf.library.duplicates()
    finally:
        for path, moved in zip((take, copy), kept, strict=True):
            moved.replace(path)
    assert (found[0].video, found[0].offline, found[0].other.stem) == (take, True, "twin")
    assert of(found, "edit")[0][1] == "twin"
    assert of(found, "bike") == []
    assert [note[:21] for note in shelf.found.notes + found.notes[:1]] == [
        "Copies may differ in ",
        "Not compared: 1 of 16",
    ]


@pytest.mark.parametrize("has_hard_link", [False, True])
def test_a_file_that_became_a_symlink_is_no_duplicate_of_its_target(shelf, tmp_path, has_hard_link):
    take, twin = shelf.videos / "take.mp4", shelf.videos / "twin.mp4"
    kept = take.rename(tmp_path / "kept")
    if has_hard_link:
        os.link(twin, tmp_path / "link")
    take.symlink_to(twin)
    try:
        assert "identical" not in {one.kind for one in shelf.library.duplicates()}
    finally:
        kept.replace(take)


def test_a_half_decoded_video_is_no_copy_of_its_own_beginning(tmp_path, monkeypatch):
    def stop_in_the_second_span(rows, span, decoded):
        if span.start:
            rows._writer.commit()
            raise KeyboardInterrupt
        store(rows, span, decoded)

    library, store = Library(tmp_path / "library"), key_frames._VideoRows.store
    options = IndexOptions(model="resnet18", motion=False)
    reel(tmp_path / "short.mp4", wander("astronaut", 0, 6))
    reel(tmp_path / "long.mp4", wander("astronaut", 0, 6), wander("rocket", 0, 6))
    monkeypatch.setattr("shotfind.engine.indexing.run.LocalPool", ThreadPool)
    with suppress(ShotfindError):
        library.index(tmp_path / "short.mp4", options, stop_at_the_model)
    monkeypatch.setattr(key_frames, "SPAN_SECONDS", 6)
    monkeypatch.setattr(key_frames._VideoRows, "store", stop_in_the_second_span)
    with pytest.raises(KeyboardInterrupt):
        library.index(tmp_path / "long.mp4", options, stop_at_the_model)
    found = library.duplicates()
    assert [(one.kind, round(one.end)) for one in found] == [("reused", 6)]
    assert found.notes == ("Compared only as far as indexing has come: 1 of 2 files.",)


def test_a_library_with_few_key_frames_says_that_it_misses_short_stretches(shelf, tmp_path):
    library, options = Library(tmp_path / "library"), IndexOptions(model="resnet18", motion=False, interval=4)
    with patch("shotfind.engine.indexing.run.LocalPool", ThreadPool), suppress(ShotfindError):
        library.index(shelf.videos / "take.mp4", options, stop_at_the_model)
    assert "few key-frames" in library.duplicates().notes[0]


def test_progress_may_cancel(shelf):
    def cancel(fraction):
        raise ShotfindError(f"cancelled at {fraction}")

    with pytest.raises(ShotfindError, match="cancelled at 0"):
        Library(shelf.library.folder).duplicates(cancel)


def test_an_empty_library_has_none(tmp_path):
    assert Library(tmp_path / "library").duplicates() == []


@given(st.lists(st.floats(3, 60), min_size=1, max_size=6), st.floats(0, 1), st.floats(5, 100), st.randoms())
def test_stretches_that_continue_each_other_are_joined_though_the_clocks_drift(lengths, drift, apart, random):
    ends = np.cumsum([0, *lengths])
    parts = [Stretch(0, a, b, 1, a + n * drift, b + n * drift, 1) for n, (a, b) in enumerate(pairwise(ends))]
    later = parts[-1].other_end + apart
    elsewhere = Stretch(0, 0, ends[1], 1, later, later + ends[1], 1)
    whole = parts[0]._replace(end=ends[-1], other_end=parts[-1].other_end)
    stretches = [*parts, elsewhere]
    random.shuffle(stretches)
    assert sorted(joined(stretches)) == sorted([whole, elsewhere])
