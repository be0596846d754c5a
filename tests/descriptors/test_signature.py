import math
from dataclasses import fields

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shotfind.engine import SignatureParameters
from shotfind.engine.descriptors import signature, thumbnail
from shotfind.engine.descriptors.signature import RADIUS, SALIENCE, SPREAD_X, SPREAD_Y, B, L
from tests.films import photo
from tests.paintings import RED, SAND, SKY, bands

DEFAULTS = SignatureParameters()
any_parameters = st.builds(
    SignatureParameters,
    **{
        setting.name: st.sampled_from([setting.metadata["min"], setting.default, setting.metadata["max"]])
        for setting in fields(SignatureParameters)
    },
)


def regions(picture, parameters=DEFAULTS):
    return signature.regions(signature.describe(picture, parameters))


def test_regions_have_the_colors_and_places_of_the_picture():
    for region in regions(bands(SKY, SAND)):
        assert region.color == pytest.approx(SKY if region.y < 0.5 else SAND, abs=2)


def test_a_small_distinct_patch_keeps_a_region_in_a_busy_picture():
    picture = photo("astronaut")
    picture[20:40, 260:290] = (0, 255, 0)
    green = max(regions(picture), key=lambda region: region.color[1] - region.color[0])
    assert (green.x, green.y) == pytest.approx((275 / 320, 30 / 180), abs=0.03)
    assert green.color[1] - green.color[0] > 150


def test_a_plain_picture_needs_fewer_regions_than_a_busy_one():
    assert len(regions(bands(SKY))) < len(regions(photo("astronaut")))


def test_a_longer_merge_distance_gives_a_coarser_signature():
    coarse = SignatureParameters(merge_distance=80, merge_color_distance=30)
    assert len(regions(photo("coffee"), coarse)) < len(regions(photo("coffee"))) / 2


def test_a_vivid_region_is_more_salient_than_a_grey_one_of_its_size():
    one_for_each_color = SignatureParameters(merge_distance=100)
    values = signature.decode(signature.describe(bands((200, 0, 0), (99, 99, 99)), one_for_each_color))
    red, grey = sorted(values, key=lambda region: region[signature.Y])
    assert red[SALIENCE] > 1.5 * grey[SALIENCE]
    assert red[[SPREAD_X, SPREAD_Y]] == pytest.approx(np.array([1, 0.5]) / math.sqrt(12), abs=0.01)


@pytest.mark.parametrize("name", ["astronaut", "coffee", "rocket"])
def test_the_thumbnail_gives_nearly_the_same_signature(name):
    picture = photo(name, (512, 288))
    small = thumbnail.decode(thumbnail.describe(picture))
    full, redone = (signature.decode(signature.describe(each, DEFAULTS)) for each in (picture, small))
    scale = [100, 100, 1, 1, 1]  # so that a unit is a hundredth of the picture, or one of Lab
    gaps = np.linalg.norm((full[:, None, :RADIUS] - redone[:, :RADIUS]) * scale, axis=2).min(axis=1)
    assert np.average(gaps, weights=full[:, RADIUS] ** 2) < 5


@given(any_parameters, st.sampled_from([(1, 1), (288, 5), (160, 90)]))
def test_regions_cover_the_picture_largest_first(parameters, size):
    described = signature.describe(photo("coffee", size), parameters)
    assert (described.shape, described.dtype) == (signature.SHAPE, np.uint8)
    assert np.all(np.diff(described[:, RADIUS].astype(int)) <= 0)
    values = signature.decode(described)
    assert np.sum(math.pi * values[:, RADIUS] ** 2) == pytest.approx(1, abs=0.04)
    assert np.sum(values[:, SALIENCE] ** 2) == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("color", [(0, 0, 0), (255, 255, 255), (0, 0, 255), (0, 255, 0), (255, 0, 255)])
def test_extreme_colors_fit_their_bytes(color):
    values = signature.decode(signature.describe(bands(color), DEFAULTS))
    assert values[0, L : B + 1] == pytest.approx(signature.lab.from_rgb(color), abs=0.51)


def describe(picture):
    return signature.dominant_colors(signature.describe(picture, SignatureParameters())).astype(int)


def test_a_color_is_pooled_wherever_it_lies():
    found = describe(bands(SKY, SAND, RED, SKY))
    assert found[0] == pytest.approx([*SKY, 128], abs=4)
    np.testing.assert_allclose(sorted(found[1:3].tolist()), [[*RED, 64], [*SAND, 64]], atol=4)


def test_a_plain_picture_has_one_color():
    found = describe(bands(RED))
    assert found[0] == pytest.approx([*RED, 255], abs=2)
    assert not found[1:].any()


@pytest.mark.parametrize("name", ["astronaut", "coffee", "rocket"])
def test_a_photo_has_five_shares_of_the_whole_largest_first(name):
    shares = describe(photo(name))[:, 3].tolist()
    assert shares == sorted(shares, reverse=True)
    assert min(shares) > 0
    assert sum(shares) == pytest.approx(255, abs=3)
