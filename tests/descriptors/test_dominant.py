import numpy as np
import pytest

from shotfind.engine import SignatureParameters
from shotfind.engine.descriptors import dominant, signature
from tests.films import photo
from tests.paintings import RED, SAND, SKY, bands


def describe(picture):
    return dominant.describe(signature.describe(picture, SignatureParameters())).astype(int)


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
