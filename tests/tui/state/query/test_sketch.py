import pytest
from hypothesis import given
from hypothesis import strategies as st

from shotfind.engine import MAX_THINGS, Step, Thing
from shotfind.tui.state.query.palette import SHADES
from shotfind.tui.state.query.sketch import Sketch

RED, BLUE = (200, 0, 0), (0, 0, 200)
HORIZON = Sketch().jump(4).start("straight").jump(6).release()


def test_painting_places_a_centroid_and_painting_it_again_recolours_it():
    sketch = Sketch().jump(1).paint(RED).jump(9).paint(RED).jump(1).paint(BLUE)
    assert {(round(c.x, 2), c.color) for c in sketch.centroids} == {(0.17, BLUE), (0.83, RED)}


def test_neighbouring_cells_hold_centroids_of_their_own():
    assert len(Sketch().paint(RED).step(1, 0).paint(BLUE).step(0, 1).paint(RED).centroids) == 3


def test_a_copy_leaves_the_original_in_place():
    sketch = Sketch().paint(RED).take_copy().jump(2).release()
    assert [centroid.y for centroid in sketch.centroids] == pytest.approx([1 / 2, 1 / 6])


def test_a_straight_edge_keeps_its_ends_and_a_freehand_one_every_point():
    assert len(Sketch().start("straight").step(1, 0).step(0, 1).edges[0]) == 2
    assert len(Sketch().start("freehand").step(1, 0).step(0, 1).edges[0]) == 3
    assert Sketch().start("straight").step(1, 0).step(-1, 0).edges == ()


def test_an_edge_is_taken_by_its_middle_and_keeps_its_shape_at_the_side():
    (left, right), = HORIZON.jump(5).take().jump(3).edges  # fmt: skip
    assert (*left, *right) == pytest.approx((1 / 3, 1 / 6, 1, 1 / 6))


def test_erasing_takes_the_centroid_before_the_edge_under_it():
    sketch = HORIZON.jump(5).paint(RED).erase()
    assert (sketch.centroids, sketch.edges) == ((), HORIZON.edges)
    assert sketch.erase().edges == ()
    assert sketch.jump(2).erase().edges == HORIZON.edges


def test_a_shade_changes_only_the_colour_under_the_pen_and_lighter_undoes_darker():
    sketch = Sketch().jump(1).paint(RED).jump(9).paint((90, 120, 200))
    (red, darker) = sketch.shade("darker").centroids
    assert (red.color, darker.color) == (RED, (56, 86, 166))
    assert sketch.shade("darker").shade("lighter") == sketch
    assert sketch.jump(5).shade("duller") == sketch.jump(5)


def test_words_lie_on_a_colour_and_leave_it_to_be_painted():
    sketch = Sketch().paint(RED).start_writing().write(" red  car ").release().paint(BLUE)
    assert (sketch.things, [centroid.color for centroid in sketch.centroids]) == ((Thing(0.5, 0.5, "red car"),), [BLUE])
    assert (sketch.erase().things, sketch.erase().centroids) == ((), sketch.centroids)


def test_writing_again_edits_the_words_and_blank_ones_go():
    sketch = Sketch().start_writing().write("cat").release()
    assert sketch.start_writing().write("cats").layers["things"] == (Thing(0.5, 0.5, "cats"),)
    assert sketch.start_writing().write(" ").release().things == ()


UNIT = st.floats(0, 1)
EDITS = st.one_of(
    st.tuples(st.sampled_from(["take", "take_copy", "erase", "release", "clear", "start_writing"])),
    st.tuples(st.just("step"), st.integers(-20, 20), st.integers(-20, 20)),
    st.tuples(st.just("move_to"), st.tuples(UNIT, UNIT)),
    st.tuples(st.just("start"), st.sampled_from(["straight", "freehand"])),
    st.tuples(st.just("write"), st.text(max_size=3)),
    st.tuples(st.just("shade"), st.sampled_from(list(SHADES))),
    st.just(("paint", RED)),
)


@given(st.lists(EDITS, min_size=20, max_size=60))
def test_any_run_of_edits_leaves_a_valid_step(edits):
    sketch = HORIZON
    for name, *arguments in edits:
        sketch = getattr(sketch, name)(*arguments)
        if len(sketch.things) <= MAX_THINGS:
            assert all(thing.text.strip() for thing in Step(**sketch.layers).things)
