from shotfind.engine import MODALITY_NAMES, Library
from shotfind.tui.terminal.detection import Terminal
from shotfind.tui.widgets.drawing.theme import LIGHT
from tests.tui.driving import using

CATS = {("home", 0), ("garden", 6)}


async def test_it_opens_on_the_archive_with_the_text_box_ready(library):
    async with using(library) as user:
        assert len(user.hits) == 10
        assert user.main.pane == "text"
        assert "3 videos · 30 s" in user.text
        assert "F1 help" in user.text
        assert "^q quit" in user.text


async def test_results_follow_the_text_and_the_preview_shows_labels_in_a_search_by_them(library):
    async with using(library) as user:
        await user.type("espresso")
        assert user.hits[0] == ("home", 3)
        assert "home.mp4" in user.main.preview.details.lines[0].text
        assert "espresso" in user.main.preview.details.lines[1].text


async def test_otherwise_labels_are_shown_only_on_request(library):
    async with using(library) as user:
        await user.press("enter", "l")
        assert "espresso" not in user.text
        await user.press("%")
        assert "espresso" in user.text


async def test_a_burst_of_keys_keeps_its_order(library):
    async with using(library) as user:
        user.send(*"cx", "backspace", *"at", "tab", "2", "q", "u", "8", "t", "enter")
        await user.wait_for(lambda: user.main.pane == "results")
        await user.settle()
        assert user.main.header.box.value == user.query.text == "cat"
        assert [round(centroid.y, 1) for centroid in user.query.steps[0].centroids] == [0.8]


async def test_backspace_deletes_one_letter(library):
    async with using(library) as user:
        await user.type("cats", "backspace")
        assert user.query.text == "cat"


async def test_undo_takes_back_a_word_and_redo_returns_it(library):
    async with using(library) as user:
        await user.type("cat espresso", "ctrl+z")
        assert user.main.header.box.value == user.query.text == "cat"
        assert set(user.hits[:2]) == CATS
        await user.press("ctrl+y")
        assert user.main.header.box.value == "cat espresso"
        await user.press("ctrl+n")
        assert user.main.header.box.value == ""


async def test_more_like_this_and_undo_return_the_cursor_to_its_hit(library):
    async with using(library) as user:
        await user.press("enter", "l", "l", "l", "l")
        before = user.at
        await user.press("m")
        assert set(user.hits[:2]) == {("space", 3), ("garden", 3)}
        assert "like space.mp4" in user.text
        await user.press("u")
        assert user.at == before


async def test_feedback_reranks_shows_on_the_tile_and_can_be_taken_back(library):
    async with using(library) as user:
        await user.press("enter", "c")
        assert set(user.hits[:2]) == CATS
        assert "▲ 1 closer" in user.text
        await user.press("u", "f")
        assert not CATS & set(user.hits[:5])
        assert "▼ 1 further" in user.text


async def test_a_typed_sequence_shows_every_steps_frame(library):
    async with using(library) as user:
        await user.type("cat > espresso")
        first, second = user.main.view.tiles[0].filmstrip.times
        assert user.at[0] == "home"
        assert first < 3 <= second < 6
        assert "1 cat" in user.text
        assert "2 espresso" in user.text
        await user.press("enter", ")")
        assert "espresso" in user.main.preview.details.lines[1].text


async def test_options_set_importances_the_interval_the_model_and_the_novice_switch(library):
    async with using(library) as user:
        await user.type("espresso", "tab", "5", "f", "o", "l", "l", "l")
        assert user.query.importance.color == 5
        user.send(*"j" * len(MODALITY_NAMES), "l", "j", "h", "j", "l", "j", "enter")
        await user.press("escape")
        assert (user.query.within, user.query.color_model) == ((1, 15), "thesis-a")
        assert "novice" in user.text
        assert "text ○○○○○" in user.text
        assert user.hits[0] == ("space", 6)  # the night sky: the words no longer count


async def test_unticking_a_meaning_reranks(library):
    async with using(library) as user:
        await user.type("espresso", "enter", "#", "M")
        assert user.query.labels
        assert "[x] espresso" in user.text
        await user.press("space")
        assert "[ ] espresso" in user.text
        assert user.hits[:1] != [("home", 3)]


async def test_a_picture_file_is_an_example_and_a_bad_one_says_why(library, tmp_path):
    from PIL import Image

    from tests.films import photo

    Image.fromarray(photo("coffee")).save(tmp_path / "my cup.png")
    (tmp_path / "words.png").write_text("no picture")
    async with using(library) as user:
        await user.press("enter", "i")
        await user.type(f"'{tmp_path}/my cup.png'", "enter")
        assert user.hits[0] == ("home", 3)
        await user.press("i")
        await user.type(f"{tmp_path}/words.png", "enter")
        assert user.hits == []
        assert "^z undoes this" in user.text
        await user.press("i")
        await user.type("/nowhere.png", "enter")
        assert "there is no file /nowhere.png" in user.text


async def test_a_query_is_saved_never_over_a_file_unasked_and_loaded(library, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "query.json").write_text("mine")
    async with using(library) as user:
        await user.type("cat", "tab", "q", "ctrl+s", "enter")
        saved = user.query
        assert (tmp_path / "query.json").read_text() == "mine"
        await user.press("enter", "ctrl+n", "ctrl+o")
        await user.type("que", "tab", "enter")
        assert user.query == saved
        assert user.main.header.box.value == "cat"


async def test_too_many_steps_are_refused_in_a_line(library):
    async with using(library) as user:
        user.main.header.box.value = "a>" * 20
        await user.settle()
        assert "the limit is 16" in user.text


async def test_an_empty_library_says_how_to_add_videos_and_stays_uncreated(tmp_path):
    async with using(Library(tmp_path / "new")) as user:
        assert "Press enter to add a folder" in user.text
        await user.type("cat", "enter")
        assert "Add videos" in user.text
    assert not (tmp_path / "new").exists()


async def test_a_light_terminal_gets_the_light_theme_unless_the_settings_say_otherwise(library):
    async with using(library, terminal=Terminal(light=True)) as user:
        assert user.app.ui.theme is LIGHT
        assert not user.app.current_theme.dark
    async with using(library, terminal=Terminal(light=True), theme="dark") as user:
        assert user.app.current_theme.dark


async def test_keys_typed_while_the_app_starts_are_kept(library):
    async with using(library, terminal=Terminal(typed="espresso\r")) as user:
        assert (user.query.text, user.main.pane) == ("espresso", "results")
