import numpy as np
from PIL import Image

from shotfind.engine.similar.geometry import points, same_footage
from tests.films import photo


def test_a_crop_is_the_same_footage_and_a_view_from_another_angle_is_not():
    picture = photo("gravel")
    turned = np.asarray(Image.fromarray(picture).rotate(20, Image.Resampling.BICUBIC))
    assert same_footage(points(picture[20:-10, 30:-20]), points(picture))
    assert not same_footage(points(turned), points(picture))
