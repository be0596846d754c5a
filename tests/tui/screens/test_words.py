from threading import Event

import pytest
from rich.cells import cell_len

from shotfind.engine import Library, Line
from shotfind.engine.store.lock import writer_lock
from tests.search.test_words import on_screen, store, subtitles
from tests.tui.driving import using

HOME = [
    Line(0.1, 0.9, "Feed the walrus.", "speech", ((0, 0.1), (5, 0.3), (9, 0.5))),
    Line(1.1, 1.4, "A walrus!", "speech"),
    Line(1.5, 1.9, "What walrus?", "speech"),
    Line(2.5, 4.5, "Good morning, garden.", "speech"),
    Line(5, 8.5, "That is all for today.", "speech"),
    on_screen(0, 9, "Channel Nine", top=0.9),
    on_screen(6.2, 9, "Walrus feeding times"),
]


@pytest.fixture
def worded(library, films):
    store(library, films / "home.mp4", HOME)
    return library


def spans(library):
    return [(mark.start, mark.end) for mark in library.basket]


def highlights(user, widgets):
    match = user.app.ui.theme.match
    return [part.text for widget in widgets for line in widget.lines for part in line if part.style == match]


async def test_plain_words_offer_their_matches_one_key_away(worded):
    async with using(worded, size=(80, 24)) as user:
        await user.type("walrus")
        await user.wait_for(lambda: "^t 3 said, 1 on screen" in user.text)
        assert "^l" not in user.text
        await user.press("ctrl+t")
        assert user.main.header.box.value == '"walrus"'
        assert sorted(hit.kind for hit in user.search.browsing.hits) == ["said", "said", "said", "written"]
        assert "^t" not in user.text

        await user.press("ctrl+n")
        await user.type("in:mp4 gard")
        await user.wait_for(lambda: "^t 1 said  ^l 1 name" in user.text)
        await user.press("ctrl+t")
        assert (user.query.text, user.search.hit.words) == ('in:mp4 "gard', "Good morning, garden.")
        await user.press("ctrl+l")
        assert (user.query.text, user.hits) == ("in:mp4 in:gard", [("garden", 0)])
        assert "trips/garden.mp4" in user.text
        await user.press("ctrl+l")
        assert user.query.text == "in:mp4 gard"


async def test_a_slow_count_delays_no_search_and_is_dropped_with_its_words(worded, monkeypatch):
    counting, may_end, count = Event(), Event(), Library.count
    monkeypatch.setattr(Library, "count", lambda *given: counting.set() or (may_end.wait(60) and count(*given)))
    async with using(worded) as user:
        user.send(*"walrus")
        await user.wait_for(counting.is_set)
        user.send("ctrl+u", *"espresso")
        await user.wait_for(lambda: user.search.finished.query.text == "espresso")
        assert user.hits[0] == ("home", 3)
        may_end.set()
        await user.wait_for(lambda: user.session.offers._counted[0] == user.query)
        await user.settle()
        assert "^t" not in user.text


@pytest.mark.parametrize("size", [(80, 24), (250, 70)])
async def test_hits_for_words_are_a_list_and_each_is_marked_by_itself(worded, size):
    async with using(worded, size=size) as user:
        await user.press("enter", "space", "/")  # the scene that holds three of them
        await user.type('"walrus"', "enter")
        assert all(text in str(user.main.view.tiles[1].lines) for text in ("Feed the walrus.", "What"))
        assert sorted(highlights(user, user.main.view.tiles)) == ["Walrus", "walrus", "walrus", "walrus"]
        await user.press("space", "j", "j", "space")
        assert spans(worded) == [(0, 3), (0.1, 0.9), (1.5, 1.9)]
        assert [tile.caption.badges for tile in user.main.view.tiles[:3]] == ["●", "", "●"]
        await user.press("space")
        assert spans(worded) == [(0, 3), (0.1, 0.9)]

        await user.press("j")
        assert [line.text.strip() for line in user.main.preview.details.lines[2:4]] == [
            "▭ Walrus feeding times",
            "▭ Channel Nine",
        ]
        assert user.main.view.tiles[3].filmstrip.times[0] > 6.5  # the key-frame at 6 s does not show it yet
        await user.press("[", "space")
        assert spans(worded)[-1] == (3, 6)


async def test_selected_sentences_become_one_clip_which_plays_with_its_lines(worded):
    async with using(worded, size=(80, 24)) as user:
        await user.type('"what walrus"', "enter", "W")
        page = user.app.screen
        assert page.transcript.lines[page.transcript.cursor].text == "What walrus?"
        assert highlights(user, [page.view]) == ["What walrus"]
        await user.press("v", "j", "space")
        assert spans(worded) == [(1.5, 4.5)]
        assert [line.text[0] for line in page.view.lines] == list("   ●●  ")
        await user.press("g", "v", "j", "j", "space")  # the logo, and two sentences
        assert spans(worded)[1] == (0.1, 1.4)

        await user.press("/")
        await user.type("tod", "enter")
        assert page.preview.details.contents.hit.time == 5
        user.send("p", "space")
        await user.wait_for(lambda: "Paused" in user.text and "That is all for today." in user.text)
        assert "▭" in user.text
        await user.press("q", "v", "q", "enter")  # the first q in the transcript drops the selection
        assert user.app.screen is user.main
        assert user.at == ("home", 5)


async def test_a_long_transcript_lays_out_only_the_lines_in_view(library, films, monkeypatch):
    store(library, films / "home.mp4", subtitles(*((n / 600, (n + 1) / 600, f"Line {n}.") for n in range(5000))))
    async with using(library) as user:
        await user.press("enter", "W")
        view, laid_out = user.app.screen.view, []
        rows = view._rows
        monkeypatch.setattr(view, "_rows", lambda *given: laid_out.append(given) or rows(*given))
        await user.press("G")
        assert "Line 4999." in user.text
        await user.press("pageup", "g")
        assert "Line 0." in user.text
        assert len(laid_out) < 500


async def test_users_text_stays_text_and_keeps_the_layout(library, films):
    texts = [
        "key [bold]x[/] \x1b[2J\u202e\ttab",
        "key " + "今日は海に行く。" * 30,
        "key هذا كبير جدا 12",
        "key " + "w" * 500,
    ]
    found = [Line(n, n + 1, text, "speech") for n, text in enumerate(texts)]
    store(library, films / "home.mp4", [*found, *(on_screen(0, 9, text + "!", n / 5) for n, text in enumerate(texts))])
    async with using(library, size=(80, 24)) as user:
        await user.type('"key"', "enter")
        for key in ("home", "j", "W", "g"):
            await user.press(key)
            assert {cell_len(line) for line in user.text.splitlines()} == {80}
            assert not {"\x1b", "\u202e", "\t"} & set(user.text)
        assert "[bold]x[/]" in user.text
        await user.press("G", "k")
        assert "12\u200e" in user.text


async def test_it_offers_to_transcribe_with_the_time_and_says_how_that_went(library):
    async with using(library, size=(80, 24)) as user:
        await user.type('"walrus"')
        await user.wait_for(lambda: "3 videos not yet transcribed" in user.text)
        assert "To start, press enter, I." in user.text
        await user.press("enter")
        assert "To start, press I." in user.text
        assert "space mark" not in user.text
        await user.press("I")
        assert "about" in user.app.screen.list.rows[0].value
        await user.press("enter", "I")
        assert "Stop transcribing speech" in user.text
        assert user.app.screen.list.rows[user.app.screen.list.cursor].label == "Read text on screen"
        await user.press("escape")
        await user.wait_for(lambda: user.messages)
        assert user.messages == ["The videos have been transcribed."]
        assert "not yet transcribed" not in user.text
        assert library.backlogs()["speech"].is_on


async def test_stopping_at_once_is_no_failure_and_leaves_it_off(library):
    async with using(library) as user:
        await user.press("enter", "I")
        await user.wait_for(lambda: "Transcribe speech" in user.text)
        with writer_lock(library.folder, None):  # or the run might be through before the keys that stop it
            await user.press("enter", "/")
            await user.type('"walrus"', "enter")
            await user.wait_for(lambda: "hits appear here as that is done" in user.text)
            assert "To start, press I." in user.text  # the screen's text is still off
            await user.press("I", "k", "enter")
        await user.wait_for(lambda: not user.session.indexer.running)
        await user.settle()
        assert not user.messages
        assert not library.backlogs()["speech"].is_on
