import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from shotfind.engine import MAX_CENTROIDS, Centroid, SignatureParameters
from shotfind.engine.descriptors import lab, signature
from shotfind.engine.descriptors.signature import RADIUS, SALIENCE, SPREAD_X, B, L
from shotfind.engine.search.rankers import color
from shotfind.engine.search.scans import color_memory as model
from shotfind.engine.search.scans.color_distance import LIGHTNESS_WEIGHT, PICTURE_SPAN
from shotfind.engine.search.scans.color_likelihood import joint
from shotfind.engine.store.columns import BLOCK, in_blocks
from tests.films import photo
from tests.paintings import RED, SAND, SKY, bands

MODELS = ["likelihood", "thesis-a", "thesis-b", "thesis-c"]
PHOTOS = [photo(name) for name in ("astronaut", "coffee", "rocket", "chelsea")]
centroids = st.builds(Centroid, st.floats(0, 1), st.floats(0, 1), st.tuples(*[st.integers(0, 255)] * 3))


class Frames:
    """Pictures' signatures in the store's blocks, across the border between two."""

    def __init__(self, pictures):
        described = [signature.describe(picture, SignatureParameters()) for picture in pictures]
        self.regions = [signature.decode(each).astype(float) for each in described]
        self.rows = np.arange(len(pictures)) + BLOCK - 2
        column = np.zeros((2 * BLOCK, *signature.SHAPE), np.uint8)
        column[self.rows] = described
        self.blocks = in_blocks(column)
        self.blocks.flags.writeable = False

    def scan(self, centroid, color_model="likelihood"):
        out = np.empty(2 * BLOCK, np.float32)
        color.centroid_scores(self.blocks, centroid, color_model, out)
        return out

    def summed(self, sketch, color_model="likelihood"):
        return sum(self.scan(centroid, color_model)[self.rows] for centroid in sketch)

    def refined(self, sketch):
        return joint(self.blocks, self.rows, sketch)


@pytest.fixture(scope="module")
def frames():
    return Frames([bands(SKY, SAND), bands(SAND, SKY), bands(SKY, RED), *PHOTOS])


def plain_likelihood(regions, centroid):
    position_errors = np.hypot(regions[:, SPREAD_X:], model.POSITION_ERROR)
    densities = norm.pdf((centroid.x, centroid.y), regions[:, :L], position_errors).prod(axis=1)
    colors = regions[:, L : B + 1]
    densities *= np.maximum(
        *(odds * norm.pdf(colors, seen, error).prod(axis=1) for seen, error, odds in model.readings(centroid.color))
    )
    return np.log(densities @ regions[:, SALIENCE] ** 2 / model.CHANCE + model.STRAY)


def plain_distance(regions, centroid, color_model):
    colors = (regions[:, L : B + 1] - lab.from_rgb(centroid.color)) * (LIGHTNESS_WEIGHT, 1, 1)
    apart = np.linalg.norm(regions[:, :L] - (centroid.x, centroid.y), axis=1) * PICTURE_SPAN
    radius = regions[:, RADIUS] * PICTURE_SPAN
    position = {
        "thesis-a": apart**2,
        "thesis-b": np.maximum(0, apart - radius) ** 2,
        "thesis-c": np.maximum(0, apart**2 - radius**2),
    }
    return np.sqrt((colors**2).sum(axis=1) + position[color_model]).min()


@given(centroids)
def test_the_likelihood_kernel_follows_its_formula(frames, centroid):
    expected = [plain_likelihood(regions, centroid) for regions in frames.regions]
    np.testing.assert_allclose(frames.summed([centroid]), expected, atol=0.07)


@given(centroids, st.sampled_from(MODELS[1:]))
def test_the_distance_kernels_follow_the_thesis(frames, centroid, color_model):
    expected = [-plain_distance(regions, centroid, color_model) for regions in frames.regions]
    np.testing.assert_allclose(frames.summed([centroid], color_model), expected, atol=0.02)


@pytest.mark.parametrize("color_model", MODELS)
def test_blue_over_sand_finds_the_beach(frames, color_model):
    sketch = [Centroid(0.5, 0.2, (120, 170, 230)), Centroid(0.4, 0.8, (200, 185, 150))]
    assert frames.summed(sketch, color_model).argmax() == 0


@given(centroids, st.sampled_from(MODELS))
def test_padding_is_finite_and_beats_no_key_frame(frames, centroid, color_model):
    scores = frames.scan(centroid, color_model)
    assert np.isfinite(scores).all()
    assert scores[-1] == scores.min()


def test_a_color_is_evidence_for_a_frame_that_has_it_there_and_against_others(frames):
    there, elsewhere, *_ = frames.summed([Centroid(0.5, 0.1, SKY)])
    assert there > 0 > elsewhere


def test_one_misremembered_color_does_not_sink_a_frame(frames):
    sketch = [Centroid(0.2, 0.2, SKY), Centroid(0.2, 0.8, SAND), Centroid(0.8, 0.8, SAND), Centroid(0.5, 0.8, RED)]
    assert frames.refined(sketch).argmax() == 0


@given(centroids)
def test_one_centroid_shares_its_error_with_none(frames, centroid):
    np.testing.assert_allclose(frames.refined([centroid]), frames.summed([centroid]), atol=0.001)


@given(st.lists(centroids, min_size=2, max_size=MAX_CENTROIDS))
def test_the_order_of_centroids_does_not_matter(frames, sketch):
    np.testing.assert_allclose(frames.refined(sketch), frames.refined(sketch[::-1]), atol=0.01)


def test_a_frame_that_is_darker_all_over_beats_one_with_errors_both_ways():
    def shifted(rgb, lightness):
        return lab.to_rgb(lab.from_rgb(rgb) + np.array([lightness, 0, 0]))

    frames = Frames([bands(shifted(SKY, -14), shifted(SAND, -14)), bands(shifted(SKY, 12), shifted(SAND, -12))])
    sketch = [Centroid(0.5, 0.25, SKY), Centroid(0.5, 0.75, SAND)]
    assert frames.summed(sketch).argmax() == 1
    assert frames.refined(sketch).argmax() == 0


def test_copies_of_a_color_mark_a_large_area_without_multiplying_its_error():
    patch = bands((60, 60, 60))
    patch[:90, 100:220] = SKY
    frames = Frames([bands((150, 190, 210), (60, 60, 60)), patch])
    sketch = [Centroid(x, 0.25, SKY) for x in (0.15, 0.3, 0.5, 0.7, 0.85)]
    assert frames.refined(sketch[2:3]).argmax() == 1
    assert frames.refined(sketch).argmax() == 0


def test_a_pale_blue_finds_a_deep_blue_sky_before_a_grey_one():
    frames = Frames([bands((165, 165, 165), SAND), bands((15, 90, 205), SAND)])
    grey, deep = frames.summed([Centroid(0.5, 0.2, SKY)])
    assert deep > max(grey, 0)


def test_an_empty_shortlist_has_no_scores(frames):
    assert joint(frames.blocks, frames.rows[:0], [Centroid(0, 0, SKY)]).shape == (0,)
