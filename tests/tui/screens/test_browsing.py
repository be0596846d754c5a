import shutil
from threading import Event
from unittest.mock import Mock

import pytest

from shotfind.engine import IndexOptions, Library, Marks, ShotfindError
from shotfind.tui.screens.main.filters import typed_date
from shotfind.tui.widgets.drawing import renderer
from shotfind.tui.widgets.seek_bar import summary
from tests.films import slideshow
from tests.tui.driving import using


def colors(tile):
    return {segment.style.bgcolor.triplet for line in tile.lines[:-1] for segment in line} - {None}


async def test_the_cursor_moves_and_pages_without_touching_the_pictures(library):
    async with using(library, size=(80, 24)) as user:
        await user.press("enter")
        pictures = [tile.lines[:-1] for tile in user.main.view.tiles]
        await user.press("l", "j")
        assert user.at == ("space", 4)
        assert all(
            old is new
            for tile, lines in zip(user.main.view.tiles, pictures, strict=True)
            for old, new in zip(lines, tile.lines, strict=False)
        )
        await user.press("pagedown")
        assert [tile.caption.name for tile in user.main.view.tiles if tile.filmstrip] == ["garden"]
        assert "shot 10 of 10" in user.text


async def test_a_hit_scrolls_through_its_video_and_actions_follow_it(library, films):
    async with using(library) as user:
        visited = []
        await user.press("enter")
        for key in ".,]]][{":
            await user.press(key)
            visited.append(user.at[1])
        assert visited == [2, 1, 3, 6, 8, 3, 2]
        await user.press("7")
        assert user.at[1] == 6
        await user.press("2", "y")
        assert user.app.clipboard == user.messages[0] == f"{films}/home.mp4 00:02"


async def test_the_view_goes_from_a_grid_to_rows_with_context_and_groups_by_video(library):
    async with using(library, size=(160, 45)) as user:
        view = user.main.view
        dense = view.arrangement.grid
        await user.press("enter", "d", "d", "l")
        assert (view.arrangement.grid.columns, user.at) == (1, ("home", 3))
        await user.press("d", "-")
        assert len(view.arrangement.grid) > len(dense)
        await user.press("g", "j", "j", "l")
        assert user.at == ("garden", 4)


async def test_clicks_choose_a_tile_a_neighbouring_scene_and_a_place_on_the_seek_bar(library):
    async with using(library) as user:
        await user.click(user.main.view.tiles[3], (2, 1))
        assert (user.main.pane, user.at) == ("results", ("space", 1))
        strip, bar = user.main.surroundings.strip, user.main.surroundings.seek_bar
        await user.click(strip, (strip.size.width // 2 + 15, 1))
        assert user.at == ("space", 3)
        await user.click(bar, (bar.size.width - 1, 0))
        assert user.at == ("space", 8)
        assert bar.lines[-1].text.count("▴") == 3


async def test_a_sliver_opens_under_the_mouse_and_closes_again(library):
    async with using(library) as user:
        strip = user.main.surroundings.strip
        closed, column = list(strip.lines), strip.drawing.slivers.index(True, strip.drawing.own_columns.stop)
        await user.pilot.hover(strip, (column, 1))
        await user.settle()
        assert strip.filmstrip.opened == column
        assert strip.lines != closed
        await user.pilot.hover(user.main.header)
        await user.settle()
        assert strip.lines == closed


async def test_an_unused_sketch_gives_its_room_to_the_whole_video_and_no_pane_moves(library):
    async with using(library, size=(140, 40)) as user:
        storyboard, panes = user.main.storyboard, (user.main.view, user.main.preview)
        await user.wait_for(lambda: storyboard._rows)
        await user.settle()
        await user.click(storyboard, (1, storyboard._height + 2))
        assert user.at == ("home", 3)
        regions = [pane.region for pane in panes]
        await user.press("tab", "f", "enter")
        assert "The whole video" not in user.text
        assert [pane.region for pane in panes] == regions
        await user.press("u")
        await user.wait_for(lambda: "The whole video" in user.text)


async def test_a_mark_shows_before_it_is_stored_and_storing_is_finished_before_quitting(library, monkeypatch):
    go_on, extend = Event(), Marks.extend
    monkeypatch.setattr(Marks, "extend", lambda *given, **named: go_on.wait(60) and extend(*given, **named))
    async with using(library) as user:
        user.send("enter", "space", "l", "space")
        await user.wait_for(lambda: [tile.caption.badges for tile in user.main.view.tiles[:3]] == ["●", "●", ""])
        user.send("/", *"espresso")
        await user.wait_for(lambda: user.hits[0] == ("home", 3))
        user.send("ctrl+q")
        await user.wait_for(lambda: user.app.ui.renderer._closed)
        go_on.set()
        await user.wait_for(lambda: user.app.return_code is not None)
    assert [mark.start for mark in library.basket] == [0, 3]


def test_the_seek_bar_shows_each_scenes_colours(library, films):
    bar = summary(library.video(films / "space.mp4"), columns=3, height=10)
    astronaut, _, night_sky = bar.mean(axis=(0, 2))
    assert night_sky < 40 < astronaut


async def test_marks_show_on_the_tile_and_outlive_the_app(library):
    async with using(library) as user:
        tile = user.main.view.tiles[0]
        assert any(len(set(color)) > 1 for color in colors(tile))
        await user.press("enter", "space", "r")
        assert all(len(set(color)) == 1 for color in colors(tile))
    async with using(Library(library.folder)) as user:
        assert user.main.view.tiles[0].caption.badges == "●✓"
        await user.press("enter", ".", "space")
        assert (len(list(library.basket)), len(list(library.seen))) == (0, 1)


async def test_filters_are_visible_invertible_removable_and_undoable(library):
    async with using(library) as user:
        await user.press("enter", "x")
        assert len(user.hits) == 8  # the cat is in two films
        assert "not like home.mp4 00:01" in user.text
        await user.press("F", "j", "enter")
        assert user.hits == [("home", 0), ("garden", 6)]
        await user.press("k", "enter", "escape", "X")
        assert {name for name, _ in user.hits} == {"space", "garden"}
        await user.press("u", "O")
        assert {name for name, _ in user.hits} == {"home"}


async def test_a_name_pattern_and_dates_filter_too(library):
    async with using(library) as user:
        await user.press("enter", "F", "j", "enter")
        await user.type("GARD", "enter")
        assert {name for name, _ in user.hits} == {"garden"}
        await user.press("pagedown", "enter")
        await user.type("1999", "enter", "escape")
        assert "until 1999-12-31" in user.text
        assert "Filters are on" in user.text


def test_a_month_is_a_date_and_other_orders_are_refused():
    assert [str(typed_date("2024/2", last)) for last in (False, True)] == ["2024-02-01", "2024-02-29"]
    for text in ("30.06.2024", "2024-13", "june", "9" * 30):
        with pytest.raises(ShotfindError, match="is no date"):
            typed_date(text, last=False)


async def test_resizing_uses_the_room_and_keeps_the_cursor(library):
    async with using(library, size=(80, 24)) as user:
        await user.press("enter", "l", "l")
        small = user.main.view.arrangement.grid
        await user.pilot.resize_terminal(250, 70)
        await user.settle()
        large = user.main.view.arrangement.grid
        assert user.at == ("home", 7)
        assert (len(small), len(large)) == (9, 30)
        assert user.main.view.tiles[0].filmstrip.width == large.slot_width > 2 * small.slot_width
        await user.press("z")
        assert user.main.preview.size.width > 180


async def test_names_and_subtitles_stay_text_and_offline_hits_are_marked(tmp_path):
    folder = tmp_path / "drive"
    folder.mkdir()
    film = slideshow(folder / "[b]\x1b[31m.mp4", ["coffee"])
    film.with_suffix(".srt").write_text("1\n00:00:00,000 --> 00:00:03,000\nGood [/b] evening\n")
    library = Library(tmp_path / "library")
    library.index([folder], IndexOptions(model="resnet18"))
    shutil.rmtree(folder)
    async with using(library) as user:
        await user.type('"evening"', "enter", "y")
        assert "[b]\ufffd[31m.mp4" in user.text
        assert "“Good [/b] evening”" in user.text
        assert "⊘ offline" in user.text
        await user.press("A")
        assert "1 offline" in user.text
        assert "\x1b" not in user.text


async def test_the_next_page_is_fetched_ahead_and_undo_draws_nothing_anew(library, monkeypatch):
    async with using(library, size=(80, 24)) as user:
        await user.type("espresso", "enter", "m")
        await user.wait_for(lambda: not user.main._pause._active.is_set())  # fetching ahead waits for a pause
        await user.settle()
        drawn = Mock(wraps=renderer.draw)
        monkeypatch.setattr(renderer, "draw", drawn)
        monkeypatch.setattr(library, "search", searched := Mock(wraps=library.search))
        await user.press("pagedown", "u")
        assert user.hits[0] == ("home", 3)
        assert [film for (film, *_), _ in drawn.call_args_list if film.frame_width is None] == []
        searched.assert_not_called()
