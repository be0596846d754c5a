import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from shotfind.engine.descriptors import histograms
from shotfind.engine.indexing.analyses.descriptors import HSV
from shotfind.engine.store.columns import MOTION
from tests.films import photo


def test_bins_hold_the_roots_of_their_shares():
    picture = np.zeros((8, 8, 3), np.uint8)
    picture[:2] = 0, 0, 255
    blue = 10 * 16 + 3 * 4 + 3  # a hue of 240°, at full saturation and value
    histogram = histograms.hsv(picture)
    assert histogram.shape == HSV.shape
    assert {int(bin_): histogram[bin_] for bin_ in np.flatnonzero(histogram)} == {0: 221, blue: 128}


def test_position_does_not_matter():
    picture = photo("coffee")
    assert np.array_equal(histograms.hsv(picture), histograms.hsv(picture[::-1, ::-1].copy()))


def pan(step):
    grey = photo("gravel", (120, 120))[..., 0]
    return np.stack([grey[:40, 40 + step * frame :][:, :40] for frame in range(10)])


@given(st.integers(0, 2**32))
def test_it_is_the_pooled_spectrum(seed):
    clip = np.random.default_rng(seed).integers(256, size=(10, 40, 40), dtype=np.uint8)
    spectrum = np.abs(np.fft.fftshift(np.fft.fftn(clip, norm="ortho"), axes=(1, 2)))[1:6]
    cubes = np.log1p(spectrum.reshape(5, 20, 2, 20, 2).mean(axis=(2, 4)))
    expected = histograms.STEPS_PER_NAT * cubes.reshape(5, 10, 2, 10, 2).mean(axis=(2, 4))
    np.testing.assert_allclose(histograms.motion(clip), expected.ravel(), atol=0.501)


def test_a_still_clip_has_no_motion():
    assert np.array_equal(histograms.motion(pan(0)), np.zeros(MOTION.shape))


def test_direction_counts_for_more_than_content():
    right, left, other = (histograms.motion(clip).astype(float) for clip in (pan(1), pan(-1), pan(1)[:, ::-1]))
    assert np.linalg.norm(right - other) < np.linalg.norm(right - left)
