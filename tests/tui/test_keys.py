import pytest

from scripts.keys_page import PAGE, tables
from shotfind.engine import ShotfindError
from shotfind.tui.keymap import Keymap
from shotfind.tui.keys import KEYS, SCOPES
from tests.tui.driving import using


def test_every_key_has_an_id_of_its_own_and_a_tooltip():
    keys = [key for scope in SCOPES.values() for key in scope.keys]
    assert len(keys) == len(KEYS)
    assert all(key.tooltip for key in keys)


def test_the_manual_lists_every_key():
    assert PAGE.read_text("utf-8").endswith(tables()), "run: python scripts/keys_page.py"


@pytest.mark.parametrize(
    ("chosen", "message"),
    [
        ({"mark": ["m"], "more_like_this": ["m"]}, "more_like_this and mark are both on m"),
        ({"mark": ["spce"]}, "'spce'.*is no key"),
    ],
)
def test_a_clash_or_an_unknown_key_is_refused(chosen, message):
    with pytest.raises(ShotfindError, match=message):
        Keymap(chosen)


async def test_remapped_keys_work_and_show_in_the_footer_and_in_help(library):
    async with using(library, keys={"mark": ["m", "f2"], "more_like_this": ["space"]}) as user:
        await user.press("enter", "m")
        assert len(list(library.basket)) == 1
        assert user.query.steps[0].image is None
        assert "m mark" in user.text
        await user.press("space", "?")
        assert user.query.steps[0].image is not None
        assert "m F2  Put it in the basket" in user.text


async def test_a_users_key_wins_over_another_commands_default(library):
    async with using(library, keys={"mark": ["m"]}) as user:
        await user.press("enter", "m")
        assert (len(list(library.basket)), user.query.steps[0].image) == (1, None)
        assert "(no key) more like this" in user.text


async def test_help_pages_through_every_key(library):
    async with using(library) as user:
        await user.press("f1")
        read = ""
        for _ in range(9):
            read += user.text
            await user.press("pagedown")
        assert [key.id for key in KEYS.values() if (key.family or key.tooltip)[:60] not in read] == []
        assert "1 2 3 4 5 6 7 8 9  Go 10% to 90%" in read
        assert "Paint blue" not in read


async def test_the_command_palette_runs_a_command_by_name(library):
    async with using(library) as user:
        await user.press("ctrl+p")
        await user.type("exclude video")
        await user.wait_for(lambda: "Exclude video: hide its video" in user.text and "Undo" not in user.text)
        await user.press("enter")
        await user.wait_for(lambda: user.query.filters.excluded_videos)
        assert user.query.filters.excluded_videos[0].name == "home.mp4"


async def test_research_tools_come_last_and_the_smallest_footer_has_the_way_to_an_export(library):
    async with using(library, size=(80, 24)) as user:
        await user.press("enter", "&")
        assert user.query.color_model == "thesis-a"
        assert all(hint in user.text for hint in ("space mark", "p play", "b basket", "e export", "F1 help"))
        await user.press("ctrl+p")
        await user.wait_for(lambda: "Add folder" in user.text)
        await user.press("ctrl+end")
        await user.wait_for(lambda: "Research · Tune" in user.text)
        await user.press("escape", "f1")
        user.app.screen.action_page(99)
        await user.wait_for(lambda: "Research tools from the papers" in user.text)


async def test_quit_works_from_inside_a_dialog(library):
    async with using(library) as user:
        await user.press("ctrl+s")
        user.send("ctrl+q")
        await user.wait_for(lambda: user.app.return_code is not None)
    assert user.app.return_code == 0
