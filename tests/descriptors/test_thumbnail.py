import numpy as np
import pytest

from shotfind.engine.descriptors import thumbnail
from tests.films import photo


@pytest.mark.parametrize("name", ["astronaut", "coffee"])
def test_a_photo_is_truer_than_a_standard_jpeg_that_is_larger(name):
    def error(jpeg):
        return np.square(thumbnail.decode(jpeg) - picture.astype(float)).mean()

    picture = photo(name, (320, 180))
    ours = thumbnail.describe(picture)
    standard = next(jpeg for quality in range(100) if len(jpeg := thumbnail.encode(picture, quality)) > len(ours))
    assert error(ours) < error(standard)


def test_even_noise_fits():
    noise = np.random.default_rng(0).integers(0, 256, (360, 640, 3), np.uint8)
    jpeg = thumbnail.describe(noise)
    assert len(jpeg) <= thumbnail.MAX_BYTES
    assert thumbnail.decode(jpeg).shape == (180, 320, 3)
