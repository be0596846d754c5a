import cv2
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from shotfind.engine.similar.segments.changes import are_in_step, are_same
from shotfind.engine.similar.segments.geometry import Picture
from tests.films import photo
from tests.similar.reels import SIZE


def one_scene(pictures):
    return np.zeros(len(pictures), np.int64)


def panned(shifts, gain=1):
    scene = cv2.convertScaleAbs(cv2.cvtColor(photo("coffee", (288, 144)), cv2.COLOR_RGB2GRAY), alpha=gain)
    return [Picture(cv2.warpAffine(scene, np.float32([[1, 0, -shift], [0, 1, 0]]), SIZE)) for shift in shifts]


@settings(max_examples=10)
@given(st.permutations(range(0, 30, 6)), st.floats(0.6, 1.1))
def test_a_dimmed_copy_changes_alike_and_the_same_pictures_in_another_order_do_not(shifts, gain):
    ours = panned(shifts)
    assert are_same(ours, panned(shifts, gain), one_scene(ours))
    assert not are_same(ours, ours[1:] + ours[:1], one_scene(ours))


def test_two_parts_of_a_slow_pan_change_alike_but_are_not_in_step():
    earlier, later = panned(np.arange(3, 10) / 8), panned(np.arange(9, 16) / 8)
    assert are_same(earlier, later, one_scene(later))
    assert not are_in_step(earlier, later)
    assert are_in_step(later, panned(np.arange(9, 16) / 8 + 0.05))


def test_a_clock_over_an_empty_room_is_no_change():
    room = cv2.cvtColor(photo("coffee", SIZE), cv2.COLOR_RGB2GRAY)
    stamped = [Picture(cv2.putText(room.copy(), f"10:0{n}", (200, 138), 0, 0.35, (255,))) for n in range(8)]
    assert not are_same(stamped, stamped, one_scene(stamped))
