import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from shotfind.engine.descriptors import motion
from tests.films import photo


def pan(step):
    grey = photo("gravel", (120, 120))[..., 0]
    return np.stack([grey[:40, 40 + step * frame :][:, :40] for frame in range(10)])


@given(st.integers(0, 2**32))
def test_it_is_the_pooled_spectrum(seed):
    clip = np.random.default_rng(seed).integers(256, size=(10, 40, 40), dtype=np.uint8)
    spectrum = np.abs(np.fft.fftshift(np.fft.fftn(clip, norm="ortho"), axes=(1, 2)))[1:6]
    expected = motion.STEPS_PER_NAT * np.log1p(spectrum.reshape(5, 20, 2, 20, 2).mean(axis=(2, 4)))
    np.testing.assert_allclose(motion.describe(clip), expected.ravel(), atol=0.501)


def test_a_still_clip_has_no_motion():
    assert np.array_equal(motion.describe(pan(0)), np.zeros(motion.SHAPE))


def test_direction_counts_for_more_than_content():
    right, left, other = (motion.describe(clip).astype(float) for clip in (pan(1), pan(-1), pan(1)[:, ::-1]))
    assert np.linalg.norm(right - other) < np.linalg.norm(right - left)
