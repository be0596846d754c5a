from dataclasses import replace

import numpy as np
import pytest

from shotfind.engine import SimilarOptions
from shotfind.engine.similar.finder import SimilarFinder
from shotfind.engine.store.catalogue import Catalogue
from shotfind.engine.store.snapshot import Snapshot
from tests.films import photo
from tests.similar.reels import RATE, SIZE, altered, black, reel, wander


def traced(library, query, **options):
    found = library.similar(query, SimilarOptions(mode="segments", **options))
    return sorted((m.query_start, m.query_end, m.video.stem, m.start, m.end) for m in found)


def about(*segments):
    return [pytest.approx(segment, abs=1.01) for segment in segments]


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
    assert (match.video.stem, match.start, match.end) == ("astronaut", 5, 10)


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
