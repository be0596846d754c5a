from dataclasses import replace

import cv2
import numpy as np
import pytest

from shotfind.engine import IndexOptions, Library, SimilarOptions
from shotfind.engine.similar.finder import SimilarFinder
from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.snapshot import Snapshot
from tests.films import photo
from tests.similar.reels import RATE, SIZE, altered, black, card, credits, over_fill, reel, walker, wander


def traced(library, query, **options):
    found = library.similar(query, SimilarOptions(mode="segments", **options))
    return sorted((m.query_start, m.query_end, m.video.stem, m.start, m.end) for m in found)


def about(*segments):
    return [pytest.approx(segment, abs=0.35) for segment in segments]


@pytest.mark.usefixtures("any_size")
def test_an_altered_excerpt_is_traced_to_its_moment(takes, tmp_path):
    query = reel(tmp_path / "q.mp4", map(altered, wander("astronaut", 3.4, 9.4)))
    assert traced(takes, query) == about((0, 6, "astronaut", 3.4, 9.4))


@pytest.mark.usefixtures("any_size")
def test_each_part_of_a_montage_is_traced(takes, tmp_path):
    parts = wander("motorcycle_left", 6, 11), wander("coffee", 0, 4), wander("astronaut", 2, 7)
    query = reel(tmp_path / "q.mp4", *parts)
    assert traced(takes, query) == about((0, 5, "bike", 10, 15), (9, 14, "astronaut", 2, 7))
    assert traced(takes, query, start=8) == about((9, 14, "astronaut", 2, 7))
    assert traced(takes, query, min_seconds=7) == []


def test_a_gap_is_bridged_only_within_the_tolerance(takes, tmp_path):
    parts = wander("astronaut", 0, 4), wander("grass", 0, 2), wander("astronaut", 6, 10)
    query = reel(tmp_path / "q.mp4", *parts)
    assert traced(takes, query, max_gap=2) == about((0, 10, "astronaut", 0, 10))
    assert traced(takes, query, max_gap=0) == about((0, 4, "astronaut", 0, 4), (6, 10, "astronaut", 6, 10))


def test_pixels_are_enough_before_the_model_has_run(takes, tmp_path):
    query = takes.similar(reel(tmp_path / "q.mp4", wander("astronaut", 5, 10))).query
    unembedded = replace(query, columns={**query.columns, "embedding_scale": np.zeros(5, np.float32)})
    finder = SimilarFinder(Snapshot(Catalogue(takes.folder)))
    (match,) = finder.find(unembedded, SimilarOptions(mode="segments"))
    assert (match.video.stem, match.start, match.end) == (
        "astronaut",
        pytest.approx(5, abs=0.2),
        pytest.approx(10, abs=0.2),
    )


def test_black_matches_nothing(takes, tmp_path):
    assert traced(takes, reel(tmp_path / "q.mp4", black(4), wander("coffee", 0, 4))) == []
    found = takes.similar(reel(tmp_path / "dark.mp4", black(4)), SimilarOptions(mode="segments"))
    assert (len(found), found.notes) == (0, ("the video shows only blank frames there",))


def test_the_same_things_in_other_places_are_no_copy(takes, tmp_path):
    def rearranged(picture):
        return picture.reshape(4, 36, 8, 32, 3)[::-1, :, ::-1].reshape(picture.shape)

    query = reel(tmp_path / "q.mp4", map(rearranged, wander("motorcycle_left", 2, 8)))
    assert takes.similar(query)[0].video.stem == "bike"
    assert traced(takes, query) == []


def test_a_long_still_scene_adds_up_to_no_match(takes, tmp_path):
    assert traced(takes, reel(tmp_path / "q.mp4", [photo("camera", SIZE)] * 20 * RATE)) == []


def test_a_still_scene_is_traced_once(library, films):
    found = traced(library, films / "home.mp4")
    assert found == about((0, 3, "garden", 6, 9))


@pytest.mark.usefixtures("any_size")
@pytest.mark.parametrize(
    "alter",
    [
        pytest.param(lambda picture: cv2.flip(altered(picture), 1), id="mirrored"),
        pytest.param(lambda picture: over_fill(picture, (180, 320)), id="upright"),
        pytest.param(lambda picture: over_fill(picture[:, 74:182], (320, 180)), id="wide"),
        pytest.param(lambda picture: over_fill(cv2.flip(picture, 1), (180, 320)), id="mirrored and upright"),
    ],
)
def test_a_repost_is_traced(takes, tmp_path, alter):
    query = reel(tmp_path / "q.mp4", map(alter, wander("astronaut", 3.4, 9.4)))
    assert traced(takes, query) == about((0, 6, "astronaut", 3.4, 9.4))


@pytest.mark.parametrize("speed", [0.8, 0.93, 1.1, 1.25])
def test_a_copy_at_another_speed_is_one_segment(takes, tmp_path, speed):
    query = reel(tmp_path / "q.mp4", map(altered, wander("astronaut", 2, 14, speed)))
    assert traced(takes, query) == about((0, 12 / speed, "astronaut", 2, 14))


def test_a_fill_around_one_part_of_a_montage(takes, tmp_path):
    filled = (over_fill(picture[:, 74:182], SIZE) for picture in wander("astronaut", 3, 8))
    query = reel(tmp_path / "q.mp4", wander("motorcycle_left", 2, 10), filled)
    assert traced(takes, query) == about((0, 8, "bike", 6, 14), (8, 13, "astronaut", 3, 8))


def test_a_query_whose_shape_changes(takes, tmp_path):
    wide = reel(tmp_path / "wide.ts", wander("astronaut", 2, 9))
    square = reel(tmp_path / "square.ts", (picture[:, :144] for picture in wander("coffee", 0, 3)))
    (tmp_path / "q.ts").write_bytes(wide.read_bytes() + square.read_bytes())
    assert traced(takes, tmp_path / "q.ts") == about((0, 7, "astronaut", 2, 9))


TITLE, SLIDE = ["Directed by", "Ada North"], ["The moon pulls the sea", "twice a day"]
CAST = ["Mira Holt", "Jon Abbey", "Lena Voss", "Kit Marlow", "Oda Finch", "Sam Reyes", "Ivo Brandt", "Una Pike"]


def drift(start, end):
    scene = photo("motorcycle_left", (400, SIZE[1]))
    return [scene[:, left : left + SIZE[0]].copy() for left in range(start * RATE, end * RATE)]


@pytest.fixture(scope="module")
def edited(tmp_path_factory):
    """One film, with cuts at 4.3, 8.7, 12.7, 16.7, 20.7, 26.7 and 34.7 s."""
    folder = tmp_path_factory.mktemp("edited")
    takes = wander("coffee", 0, 4.3), wander("astronaut", 2, 6.4), wander("chelsea", 0, 4)
    fixed = walker(8, 0), drift(0, 8)
    reel(folder / "film.mp4", *takes, card(TITLE, 4), card(SLIDE, 4, slide=True), credits(CAST, 6), *fixed)
    library = Library(tmp_path_factory.mktemp("edited-library") / "library")
    library.index(folder, IndexOptions(model="resnet18", jobs=1))
    return library


def test_ends_near_cuts_take_them_and_the_query_moves_along(edited, tmp_path):
    overshot = wander("coffee", 3.9, 4.3), wander("astronaut", 2, 6.4), wander("chelsea", 0, 0.4)
    (segment,) = traced(edited, reel(tmp_path / "q.mp4", *(map(altered, part) for part in overshot)))
    assert segment[3:] == pytest.approx((4.3, 8.7), abs=0.01)
    assert segment[:2] == pytest.approx((0.4, 4.8), abs=0.15)


def test_an_end_far_from_a_cut_stays(edited, tmp_path):
    (segment,) = traced(edited, reel(tmp_path / "q.mp4", wander("astronaut", 2, 5.4)))
    assert segment[3:] == (pytest.approx(4.3, abs=0.01), pytest.approx(7.7, abs=0.15))


@pytest.mark.parametrize(
    ("same", "other", "start", "end"),
    [
        pytest.param(card(TITLE, 4), card(["Produced by", "Eli Storm"], 4), 12.7, 16.7, id="title"),
        pytest.param(
            card(SLIDE, 4, slide=True),
            card(["Old snow packs into ice", "year by year"], 4, slide=True),
            16.7,
            20.7,
            id="slide",
        ),
        pytest.param(
            card(SLIDE, 4, slide=True), card([SLIDE[0], "twice a week"], 4, slide=True), 16.7, 20.7, id="one word"
        ),
        pytest.param(credits(CAST, 6), credits([name[::-1].title() for name in CAST], 6), 20.7, 26.7, id="credits"),
    ],
)
def test_text_is_a_copy_only_if_the_words_are_the_same(edited, tmp_path, same, other, start, end):
    assert traced(edited, reel(tmp_path / "other.mp4", other)) == []
    copy = reel(tmp_path / "same.mp4", (cv2.convertScaleAbs(picture[6:-6, 10:-10], alpha=0.85) for picture in same))
    assert traced(edited, copy) == [pytest.approx((0, end - start, "film", start, end), abs=1)]


def test_another_recording_from_a_fixed_camera_is_no_copy(edited, tmp_path):
    assert traced(edited, reel(tmp_path / "other.mp4", walker(8, 1))) == []
    (match,) = edited.similar(reel(tmp_path / "same.mp4", map(altered, walker(8, 0))), SimilarOptions(mode="segments"))
    assert (match.start, match.end, match.unsure) == pytest.approx((26.7, 34.7, False), abs=0.35)


@pytest.mark.parametrize("pictures", [card(TITLE, 3), drift(2, 6)], ids=["still", "drifting"])
def test_a_segment_that_nothing_places_is_unsure(edited, tmp_path, pictures):
    found = edited.similar(reel(tmp_path / "q.mp4", pictures), SimilarOptions(mode="segments"))
    assert [match.unsure for match in found] == [True]
    assert "another moment" in found.notes[0]
