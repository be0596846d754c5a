import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from shotfind.engine.media.pictures.bars import find_bars
from shotfind.engine.media.pictures.framing import Crop
from shotfind.engine.media.video.probe import probe
from tests.counters import key_frames
from tests.films import photo, write_film


def boxed(name="coffee", rows=0, columns=0, black=0):
    """A 320×180 picture with bars on both sides."""
    inner = photo(name, (320 - 2 * columns, 180 - 2 * rows))
    return np.pad(inner, [(rows, rows), (columns, columns), (0, 0)], constant_values=black)


def drawn(draw):
    image = Image.new("RGB", (320, 180))
    draw(ImageDraw.Draw(image))
    return np.asarray(image)


def credits(pen):
    pen.multiline_text((160, 90), "DIRECTED BY\nA CAT\nMUSIC BY\nTHE RAIN", anchor="mm", font_size=24, align="center")


@given(rows=st.sampled_from([0, 3, 22, 40]), columns=st.sampled_from([0, 5, 40, 60]), black=st.integers(0, 18))
def test_bars_are_found_to_within_a_line(rows, columns, black):
    crop = find_bars([boxed("chelsea", rows, columns, black)])
    assert np.multiply(crop, [180, 180, 320, 320]) == pytest.approx([rows, rows, columns, columns], abs=1.01)


@pytest.mark.parametrize(
    "picture",
    [
        drawn(lambda pen: None),
        drawn(credits),
        drawn(lambda pen: pen.circle((160, 90), 70, "orange")),
        drawn(lambda pen: pen.rectangle((130, 60, 190, 120), "white")),
        drawn(lambda pen: pen.rectangle((0, 120, 320, 180), "orange")),
        photo("hubble_deep_field"),
        photo("retina"),
    ],
    ids=["black", "credits", "moon", "logo", "night horizon", "stars", "round lens"],
)
def test_darkness_is_no_bar(picture):
    assert find_bars([picture]) == Crop()


def test_one_picture_without_bars_settles_the_matter():
    pictures = iter([photo("coffee"), boxed(rows=20)])
    assert find_bars(pictures) == Crop()
    assert len(list(pictures)) == 1


@pytest.mark.parametrize(("name", "seconds"), [("a.mp4", 4), ("a.mp4", 60), ("a.ts", 60), ("a.h264", 60)])
def test_a_video_is_cropped_as_a_whole_or_not_at_all(tmp_path, name, seconds):
    def size_of(*shots):
        pictures = [shot for shot in shots for _ in range(seconds // 2)]
        footage = probe(write_film(tmp_path / name, pictures, 2, options={"g": "10", "sc_threshold": "0"}))
        return footage.width, footage.height

    black, wide, tall = drawn(lambda pen: None), boxed(rows=24), boxed("chelsea", columns=100)
    assert size_of(black, wide, boxed("hubble_deep_field", rows=24), wide) == pytest.approx((320, 132), abs=3)
    assert size_of(wide, wide, wide, tall) == (320, 180)


def test_bars_leave_both_picture_and_clip_of_a_turned_video(tmp_path):
    stored = np.pad(np.full((120, 320, 3), 200, np.uint8), [(20, 40), (0, 0), (0, 0)])
    (frame,) = key_frames(write_film(tmp_path / "a.mp4", [stored], prepare=lambda s: s.set_display_rotation(90)))
    assert frame.picture.shape == pytest.approx((320, 120, 3), abs=2)
    assert min(frame.picture.min(), frame.clip.min()) > 190
