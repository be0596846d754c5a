import numpy as np
import pytest
from textual import events

from shotfind.engine import MAX_CENTROIDS, Detail
from shotfind.tui.state.query.palette import PALETTE, PICKER, SHADES
from tests.tui.driving import using

BLACK = dict(PALETTE)["black"]


async def drag(user, points, button=1, ctrl=False, on=None):
    kinds = [events.MouseDown, *[events.MouseMove] * (len(points) - 1), events.MouseUp]
    for kind, point in zip(kinds, [*points, points[-1]], strict=True):
        x, y = (on or user.main.canvas.region).offset + point
        user.app.post_message(kind(None, x, y, 0, 0, button, False, False, ctrl, x, y))
        await user.pilot.pause(0)
    await user.settle()


async def test_three_colours_take_seven_keys_from_the_start_and_find_their_scene(library):
    async with using(library) as user:
        user.send("tab")
        await user.type("1f5f9f")
        assert [centroid.color for centroid in user.query.steps[0].centroids] == [BLACK] * 3
        assert user.hits[0] == ("space", 6)


async def test_keys_draw_move_copy_and_delete_and_a_move_is_one_undo(library):
    async with using(library) as user:
        user.send("tab")
        await user.type("4H-L-2q lll ")
        step = user.query.steps[0]
        assert step.edges == (((0.5 / 15, 0.5), (14.5 / 15, 0.5)),)
        assert step.centroids[0].x == pytest.approx(0.7)
        await user.type("u5+jj ")
        assert user.query.steps[0].centroids[0].x == pytest.approx(0.5)
        assert len(user.query.steps[0].edges) == 2
        await user.press("backspace", "X", "u")
        assert user.query.steps[0].edges == step.edges


async def test_the_mouse_places_drags_copies_draws_and_deletes(library):
    async with using(library) as user:
        await user.click(user.main.canvas, (3, 0))
        await drag(user, [(3, 2), (10, 3), (30, 3)])
        await drag(user, [(30, 3), (30, 9)], ctrl=True)
        await user.click(user.main.canvas.palette, (0, 0))
        await drag(user, [(2, 6), (8, 7), (14, 6)], button=3)
        step = user.query.steps[0]
        assert [centroid.x > 0.6 for centroid in step.centroids] == [True, True]
        assert [len(edge) for edge in step.edges] == [3]
        await drag(user, [(user.main.canvas.size.width - 1, user.main.canvas.size.height - 1)])
        assert user.main.canvas.sketch.color == PALETTE[-1].color
        await drag(user, [(30, 9)], button=3)
        assert user.query.steps[0].centroids == step.centroids[:1]


async def test_the_picker_has_finer_colours_and_leaves_the_sketch_in_view(library):
    async with using(library, size=(80, 24)) as user:
        await user.press("tab", "f", "p")
        assert not user.app.screen.query_one(".frame").region.overlaps(user.main.canvas.region)
        await user.press("l", "k", "enter")
        assert [centroid.color for centroid in user.query.steps[0].centroids] == [PICKER[-2][1]]


async def test_the_smallest_screen_spaces_the_palette_out_and_offers_the_shades(library):
    async with using(library, size=(80, 24)) as user:
        await user.press("tab", "Y", "m")
        assert "  ".join(user.app.ui.keymap.first(f"paint_{name}") for name, _ in PALETTE) in user.text
        title = user.main.canvas.lines[0].text
        await user.click(user.main.canvas, (title.index("dark"), 0))
        (centroid,) = user.query.steps[0].centroids
        assert centroid.color == SHADES["darker"](SHADES["duller"](dict(PALETTE)["pink"]))


def words(user, step=0):
    return [(round(thing.x, 1), thing.text) for thing in user.query.steps[step].things]


async def test_words_are_written_in_one_burst_and_each_is_one_undo(library):
    async with using(library) as user:
        user.send("tab", *"4Tquiet dof", "backspace", "g", "enter", *"6T[b]猫")
        await user.settle()
        assert words(user) == [(0.2, "quiet dog"), (0.8, "[b]猫")]
        assert user.search.finished.query == user.query
        assert (user.query.text, user.query.steps[0].centroids) == ("", ())
        assert "[[b]猫]" in user.text
        assert {line.cell_length for line in user.main.canvas.lines} == {user.main.canvas.size.width}
        user.app.post_message(events.Paste("\x1b[2J"))
        await user.wait_for(lambda: "[2J" in user.text)
        assert "\x1b" not in user.text
        await user.press("ctrl+z")
        assert words(user) == [(0.2, "quiet dog")]
        await user.type("4Ts", "escape")
        await user.type("+6 4", "delete")
        assert words(user) == [(0.8, "quiet dogs")]


async def test_words_belong_to_their_step_and_are_saved_and_loaded(library, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with using(library) as user:
        user.send("tab", *"Tcat", "enter", *"n4Tcup", "enter")
        await user.press("ctrl+s", "enter", "ctrl+n")
        assert words(user) == []
        await user.press("ctrl+o", "enter")
        assert (words(user, 0), words(user, 1)) == ([(0.5, "cat")], [(0.2, "cup")])
        assert any("cat" in line.text and "cup" in line.text for line in user.main.steps.lines)


async def test_a_double_click_writes_and_a_word_is_dragged_by_its_end(library):
    async with using(library) as user:
        user.app.CLICK_CHAIN_TIME_THRESHOLD = 600  # seconds; on a busy machine the two clicks are far apart
        await user.press("tab")
        await drag(user, [(10, 4)])
        await drag(user, [(10, 4)])
        await user.type("long spoon", "enter")
        assert (words(user), user.query.steps[0].centroids) == ([(0.2, "long spoon")], ())
        await drag(user, [(14, 4), (user.main.canvas.size.width // 2, 4)])
        assert words(user) == [(0.5, "long spoon")]
        await user.press("u", "u")
        assert user.query.steps[0].is_empty


async def test_a_hit_gives_one_centroid_or_its_whole_signature(library, films):
    regions = library.video(films / "home.mp4").regions(4)
    async with using(library) as user:
        await user.press("enter", "l", "t", "j", "enter")
        assert [centroid.color for centroid in user.query.steps[0].centroids] == [regions[1].color]
        await user.press("u", "T")
        assert len(user.query.steps[0].centroids) == len(regions)
        assert user.hits[0] == ("home", 3)
        await user.press("u")
        await user.click(user.main.preview.picture, (2, 1))
        (taken,) = user.query.steps[0].centroids
        assert max(taken.x, taken.y) < 0.4


async def test_the_preview_outlines_what_answers_the_sketch_until_that_is_hidden(library):
    async with using(library) as user:
        await user.press("tab")
        assert user.main.preview.picture.outlines == ()
        await user.type("1f2f4f9E5Tstars", "enter")
        assert (user.text.count("[✓]"), user.text.count("[×]"), user.text.count("stars")) == (3, 1, 2)
        await user.press("*")
        assert (user.text.count("[✓]"), user.text.count("stars")) == (0, 1)


async def test_a_box_by_keys_or_by_mouse_becomes_the_example(library):
    async with using(library) as user:
        await user.type("espresso", "enter")
        frame = user.search.hit.frame
        await user.type("Z3--", "escape")
        assert (user.query.steps[0].image, user.main.preview.picture.outlines) == (None, ())
        await user.type("Z3--LLh", "enter")
        assert user.query.steps[0].image == Detail(frame.video, frame.time, (0.55, 0.05, 0.95, 0.35))
        assert "like a part of home.mp4" in user.text
        await user.wait_for(lambda: [outline.shape for outline in user.main.preview.picture.outlines] == ["zone"])
        video, shown = library.video(frame.video), user.main.example.picture.picture
        whole = video.thumbnail(video.index_at(frame.time))
        assert np.divide(shown.shape[:2], whole.shape[:2]) == pytest.approx((0.3, 0.4), abs=0.02)

        area = user.main.preview.picture.area
        await drag(user, [(area.width // 2, area.height // 2), (-9, 99)], on=area)
        assert user.query.steps[0].image.box == pytest.approx((0, 0.5, 0.5, 1), abs=0.06)
        await user.press("n")
        await user.press("(")
        assert user.main.example.display
        await user.pilot.resize_terminal(80, 24)
        await user.wait_for(lambda: not user.main.example.display)  # the steps and the preview need the room
        await user.pilot.resize_terminal(120, 36)
        await user.press("u", "u", "u")
        assert not user.main.example.display


async def test_each_step_has_a_canvas_of_its_own(library):
    async with using(library) as user:
        user.send("tab")
        await user.type("5dn1f9f")
        assert [len(step.centroids) for step in user.query.steps] == [1, 2]
        assert "Step 2, 0–20 s later" in user.text
        await user.press("(")
        assert user.main.canvas.sketch.centroids == user.query.steps[0].centroids
        await user.press("N")
        assert [len(step.centroids) for step in user.query.steps] == [2]


async def test_a_centroid_past_the_limit_is_refused(library):
    async with using(library) as user:
        user.send("tab")
        await user.type("q" + "+" * MAX_CENTROIDS)
        assert len(user.main.canvas.sketch.centroids) == MAX_CENTROIDS
        assert "the limit is 64" in user.messages[0]
