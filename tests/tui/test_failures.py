"""No failure ends the app or loses the query, and nothing that can wait runs in the app's thread."""

import asyncio
import gc
import threading
import weakref

import pytest
from textual import events

from shotfind.engine import MAX_TEXT_LENGTH, IndexedVideo, Library, Marks, SimilarResults
from shotfind.tui.screens.prompt import Prompt
from tests.tui.driving import using


async def paste(user, text):
    user.app.post_message(events.Paste(text))
    await user.pilot.pause(0)
    await user.settle()


@pytest.mark.parametrize("keys", [["a"], ["i"], ["V"], ["ctrl+s"], ["ctrl+o"], ["e", "pagedown", "pagedown", "enter"]])
async def test_a_path_that_cannot_be_used_is_refused_in_its_prompt(library, tmp_path, monkeypatch, keys):
    monkeypatch.chdir(tmp_path)
    async with using(library) as user:
        await user.type("cat", "enter", *keys)
        for path, cause in [("x" * 300, "too long"), ("~no-such-user/a", "no user has that name")]:
            await user.press("end", "ctrl+u")
            await paste(user, path)
            await user.press("enter")
            assert isinstance(user.app.screen, Prompt)
            assert cause in str(user.app.screen.advice.content)
        assert user.query.text == "cat"


@pytest.mark.parametrize(
    ("broken", "keys"),
    [
        ("screens.main.hit.HitActions.action_copy", ["y"]),
        ("widgets.preview.Preview.show", ["l"]),  # in a message handler
        ("state.query.sketch.Sketch.paint", ["s", "p", "enter", "enter"]),  # in a dialog's callback
        ("screens.main.query.typed_path", ["ctrl+s", "enter", "escape"]),  # in a prompt
        ("widgets.results.ResultsView.fetch_ahead", ["l"]),  # in a timer
        ("state.practice.random_task", ["!"]),  # in a background job
    ],
)
async def test_a_bug_becomes_a_message_and_the_app_goes_on(library, monkeypatch, broken, keys):
    def fail(*_):
        raise RuntimeError("a bug")

    async with using(library) as user:
        await user.type("cat", "enter")
        with monkeypatch.context() as patch:
            patch.setattr(f"shotfind.tui.{broken}", fail)
            await user.press(*keys)
            await user.wait_for(lambda: "internal error (RuntimeError: a bug)" in user.messages)
        assert user.query.text == "cat"
        await user.press("ctrl+n")
        await user.type("espresso")
        assert "espresso" in user.main.preview.details.lines[1].text
        assert "in fail" in user.app.bugs.popitem()[1]


async def test_a_worker_is_blamed_for_its_own_bug_but_not_for_outliving_the_screens(library):
    async def fail():
        raise RuntimeError("a bug")

    async def watch_the_screen():  # as the sharpener of sixel tiles does
        while user.app.screen:
            await asyncio.sleep(0)

    async with using(library) as user:
        user.app.run_worker(fail())
        await user.wait_for(lambda: "internal error (RuntimeError: a bug)" in user.messages)
        assert "in fail" in user.app.bugs.popitem()[1]
        watching = user.app.run_worker(watch_the_screen())
    assert "No screens" in str(watching.error)


async def test_pasted_lines_are_joined_in_every_input(library):
    async with using(library) as user:
        await paste(user, "\na black\r\ncat\tasleep\n")
        assert user.query.text == "a black cat asleep"
        await paste(user, "x" * MAX_TEXT_LENGTH)
        assert (user.query.text, user.messages) == (
            "a black cat asleep",
            ["That is too long: the limit is 2,000 characters."],
        )
        for keys in (["enter", "i"], ["escape", "ctrl+p"]):
            await user.press(*keys)
            await paste(user, "\none\ntwo")
            assert user.app.focused.value == "one two"


TOUR = ["enter", ".", "]", "space", "r", "t", "q", "T", "u", "p", "q", "b", ".", "q", "G", "q", "A", "q", "v"]


async def tour(user):
    await user.press(*TOUR)
    await user.wait_for(lambda: user.app.screen.results)
    await user.press("space", "f")
    await user.wait_for(lambda: user.app.screen.found)
    await user.press("q", "q", "!", "q", "enter", "S", "Q")


async def test_the_apps_thread_never_calls_the_library(library, monkeypatch):
    threads = set()

    def watched(method):
        return lambda *arguments, **named: (threads.add(threading.current_thread()), method(*arguments, **named))[1]

    methods = {Library: "video summary files refresh", Marks: "__iter__ _edit", IndexedVideo: "line check_source"}
    for kind, names in methods.items():
        for name in names.split():
            monkeypatch.setattr(kind, name, watched(getattr(kind, name)))
    monkeypatch.setattr(Library, "signature_parameters", property(watched(Library.signature_parameters.fget)))
    monkeypatch.setattr("shotfind.tui.state.archive._CACHED_VIDEOS", 1)
    async with using(library) as user:
        await tour(user)
    assert len(threads) > 2
    assert threading.main_thread() not in threads


async def test_closed_screens_let_go_of_the_library_without_the_collector(library):
    def alive():
        return {id(one) for one in gc.get_objects() if type(one) in (IndexedVideo, SimilarResults)}

    gc.collect()
    before = alive()
    gc.disable()
    try:
        async with using(library, size=(80, 24)) as user:
            await tour(user)
            user.session.archive._videos.clear()
            assert alive() - before == set()
    finally:
        gc.enable()


async def test_closed_screens_are_collected_once_the_keys_rest(library, monkeypatch):
    monkeypatch.setattr("shotfind.tui.app._REST", 0.2)
    gc.disable()
    try:
        async with using(library) as user:
            await user.press("enter", "o")
            menu = weakref.ref(user.app.screen)
            for _ in range(2):
                gc.collect(0)  # it survives these, so only an older collection can free it
            await user.press("escape", "l")
            await user.wait_for(lambda: menu() is None, seconds=20)
    finally:
        gc.enable()
