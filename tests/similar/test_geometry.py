import cv2
import numpy as np
import pytest
from PIL import Image

from shotfind.engine.similar.segments import geometry
from shotfind.engine.similar.segments.anchors import MOVING, STILL
from shotfind.engine.similar.segments.fill import find_fill
from tests.films import photo
from tests.similar.reels import over_fill, wander


def picture(rgb):
    return geometry.Picture(cv2.cvtColor(np.ascontiguousarray(rgb), cv2.COLOR_RGB2GRAY))


def agreement(copy, source):
    transform = geometry.register([copy], source)
    return 0 if transform is None else geometry.agreements([copy], [source], transform)[0, 0]


@pytest.mark.parametrize("seed", range(12))
def test_any_crop_is_found_to_a_pixel(seed):
    random = np.random.default_rng(seed)
    source = photo(random.choice(["astronaut", "coffee", "chelsea"]), (320, 180))
    width, height = (random.uniform(0.7, 1, 2) * (320, 180)).astype(int)
    left, top, mirrored = random.integers(321 - width), random.integers(181 - height), seed % 2
    copy = picture(source[top : top + height, left : left + width][:, :: -1 if mirrored else 1] // 2)
    transform = geometry.register([copy], picture(source))
    corners = np.array([[-0.5, -0.5, 1], [copy.size[0] - 0.5, copy.size[1] - 0.5, 1]]) @ transform.T + 0.5
    across = [left + width, left] if mirrored else [left, left + width]
    assert corners == pytest.approx(np.transpose([across, [top, top + height]]) / 2, abs=1)
    assert agreement(copy, picture(source)) > STILL


def test_a_view_from_another_angle_is_no_copy():
    gravel = photo("gravel")
    turned = np.asarray(Image.fromarray(gravel).rotate(20, Image.Resampling.BICUBIC))
    assert agreement(picture(turned), picture(gravel)) < MOVING


def test_a_fill_is_cut_away_and_a_full_picture_is_left():
    frames = list(wander("coffee", 0, 6))[::10]
    upright = find_fill([over_fill(frame, (180, 320)) for frame in frames])
    wide = find_fill([over_fill(frame[:, :108], (320, 180)) for frame in frames])
    assert upright == pytest.approx((0.342, 0.342, 0, 0), abs=0.015)
    assert wide == pytest.approx((0, 0, 0.289, 0.289), abs=0.015)
    assert find_fill(frames) is None
