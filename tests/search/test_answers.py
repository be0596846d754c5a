from dataclasses import replace

import numpy as np
import pytest

from shotfind.engine import Answer, Centroid, Frame, Importance, Query, SignatureParameters, Step, Thing
from shotfind.engine.descriptors import signature, zone_codes
from shotfind.engine.search.answers import matched_region, matched_zone
from tests.paintings import RED, SAND, SKY, bands

BEACH = signature.describe(bands(SKY, SAND), SignatureParameters())


@pytest.mark.parametrize("model", ["likelihood", "thesis-a", "thesis-b", "thesis-c"])
def test_a_colour_is_answered_by_its_region_and_not_by_the_nearest(model):
    left, top, right, bottom = matched_region(BEACH, Centroid(0.2, 0.45, SAND), model)
    assert left < 0.2 < right
    assert (top + bottom) / 2 > 0.5


def test_nothing_answers_a_colour_that_is_absent_or_far_away():
    assert matched_region(BEACH, Centroid(0.5, 0.5, RED), "likelihood") is None
    assert matched_region(BEACH, Centroid(0.5, 1.0, SKY), "likelihood") is None


def test_words_are_answered_only_by_a_zone_that_shows_them():
    cat, wall = np.random.default_rng(0).standard_normal((2, 768), np.float32)
    (bits,), (scales,) = zone_codes.encode(np.array([[cat, *[wall] * 8]]), np.eye(768, dtype=np.float32))
    assert matched_zone(bits, scales, Thing(0.1, 0.2, "cat"), cat) == (0, 0, 0.4, 0.4)
    assert matched_zone(bits, scales, Thing(0.9, 0.2, "cat"), cat) is None


def test_the_parts_of_a_step_that_count_are_explained(library, films):
    frame, night, stars = Frame(films / "space.mp4", 7), Centroid(0.5, 0.5, (15, 15, 15)), Thing(0.9, 0.1, "stars")
    query = Query((Step(text="a rocket"), Step(centroids=(night,), things=(stars, Thing(0, 0, " ")))))
    assert library.explain(query, frame) == []
    color, words = library.explain(query, frame, step=1)
    assert (color.part, bool(color.box)) == (night, True)
    assert words == Answer(stars, (0, 0, 1, 1))  # ResNet's labels know no places
    assert library.explain(replace(query, importance=Importance(things=0)), frame, step=1) == [color]
