"""Seeded random use of every screen while the app indexes. For a longer hunt:

SHOTFIND_RANDOM_SEEDS="2 3 4" SHOTFIND_RANDOM_EVENTS=50 pytest -s tests/tui/test_random_use.py
"""

import asyncio
import os
import random
import shutil
import socket
import sqlite3
import sys
import traceback
from unittest.mock import Mock

import pytest

from shotfind.engine import IndexOptions, Mark, Query, ShotfindError
from shotfind.engine.store.catalogue import _Busy
from shotfind.tui.screens.dialog import Dialog
from shotfind.tui.state import jobs
from shotfind.tui.state.query.draft import Draft
from shotfind.tui.terminal.detection import Terminal
from tests.conftest import FILMS
from tests.films import slideshow
from tests.search.test_words import store
from tests.tui.driving import using
from tests.tui.random_user import SIZES, RandomUser, places
from tests.tui.screens.test_web import server  # noqa: F401
from tests.tui.screens.test_words import HOME

SEEDS = [int(seed) for seed in os.environ.get("SHOTFIND_RANDOM_SEEDS", "3").split()]
EVENTS = int(os.environ.get("SHOTFIND_RANDOM_EVENTS", 3))  # at each stop of the tour
ERRORS_OF_THE_CODE = ArithmeticError, AssertionError, AttributeError, LookupError, NameError, TypeError

# Random keys alone seldom get far. For each place: the text to search for, and the keys that lead there from its hits.
TOUR = {
    "videos": ("", ""),
    "one video": ("", "enter"),
    "subjects": ("", "C"),
    "one subject": ("", "C enter"),
    "shots": ("", "C C"),
    "text": ("in:moon", "/"),
    "word hits": ('"walrus"', ""),
    "range": ("in:mp4", "; l"),
    "zoom": ("in:moon", "z"),
    "sequence": ("cat > coffee", ""),
    "sketch": ("", "s q"),
    "stroke": ("", "s ~ l"),
    "placed words": ("", "s T c"),
    "ColorPicker": ("", "s p"),
    "BoxEditor": ("cat", "Z"),
    "Take a colour into the sketch": ("cat", "t"),
    "Options": ("cat", "o"),
    "Filters": ("cat", "F"),
    "Meanings": ("cat", "M"),
    "Earlier searches": ("rocket", "ctrl+r"),
    "Forget all earlier searches?": ("cup", "ctrl+r pageup enter"),
    "Files": ("", "A"),
    "Prompt": ("cat", "ctrl+s"),
    "Player": ("cat", "p i . o"),
    "Basket": ("cat", "b"),
    "Playlist": ("cat", "b a"),
    "Baskets": ("cat", "B"),
    "Export": ("cat", "e"),
    "TranscriptPage": ('"walrus"', "W"),
    "ExtrasMenu": ("", "I"),
    "Duplicates": ("", "Y"),
    "Similar": ("in:space", "v"),
    "SimilarMenu": ("in:space", "v o"),
    "Trials": ("in:space", "v f"),
    "WebPictures": ("cat", "w"),
    "Tuner": ("", "G"),
    "SecretViewer": ("", "!"),
    "practice": ("", "! q enter"),
    "Help": ("", "?"),
    "CommandPalette": ("cat", "ctrl+p"),
    "QuitMenu": ("", "ctrl+q"),
}


@pytest.fixture
def folder(tmp_path, server, monkeypatch):  # noqa: F811
    """Whatever is typed, no other folder is touched, no other server is asked, and no other program opens."""
    (folder := tmp_path / "new").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setattr(
        "shotfind.tui.screens.prompt.resolve", lambda path: f"{folder}/{path.replace('/', '').strip('.')}"
    )
    address = socket.getaddrinfo(*server.server_address, type=socket.SOCK_STREAM)
    monkeypatch.setattr("socket.getaddrinfo", Mock(return_value=address))
    server.open.set()
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")  # for the indexer's process
    monkeypatch.setattr("shotfind.tui.state.indexer.IndexOptions", lambda **_: IndexOptions())  # words take too long
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "PATH"):
        monkeypatch.setenv(name, "")
    return folder


@pytest.fixture
def disguised(monkeypatch):
    """The errors of the code that reach the user as ordinary messages. The app lists the others as its `bugs`."""
    found, error_message = [], jobs.error_message

    def made(error, *_):
        if isinstance(error, _Busy):  # a mark meets it at each look for its turn; only a shown one is a fault
            return
        if isinstance(cause := sys.exception(), (*ERRORS_OF_THE_CODE, sqlite3.Error)):
            found.append(f"{error}\n{''.join(traceback.format_exception(cause))}")

    def shown(error):
        if isinstance(error, OSError | _Busy):  # the folders are all there, and may be written
            found.append("".join(traceback.format_exception(error)))
        return error_message(error)

    monkeypatch.setattr(ShotfindError, "__init__", made)
    for module in ("state.jobs", "app"):
        monkeypatch.setattr(f"shotfind.tui.{module}.error_message", shown)
    return found


def keep_indexing(user, folder):
    """Each run finds a new video, one that has changed, and one that has gone."""
    if not user.session.indexer.has_own_run:
        number = max((int(file.stem[4:]) for file in folder.glob("moon*.mp4")), default=1) + 1
        (folder / f"moon{number - 3}.mp4").unlink(missing_ok=True)
        slideshow(folder / f"moon{number - 1}.mp4", ["coins", "moon"], seconds=1 + number / 5)  # no two are copies
        slideshow(folder / f"moon{number}.mp4", ["moon", "coins"], seconds=1 + number / 5)
        user.session.indexer.start([folder])


async def start_anew(user, text):
    while user.app.screen is not user.main:
        await user.press("escape")
    if user.session.practice.task:
        user.session.practice.end()
    if user.main.zoomed:
        await user.main.action_zoom()
    user.search.edit(Draft(Query().with_text(text)))
    user.main.action_go("results")
    await user.settle()


async def go_to(place, user, films, folder):
    """A screen that the last random keys asked for may open late and take the keys, so it tries again."""
    text, keys = TOUR[place]
    for _ in range(4):
        await start_anew(user, text)
        keep_indexing(user, folder)
        if sum(mark.video.is_relative_to(films) for mark in user.session.basket.marks) < 2:
            user.session.basket.add(Mark(films / "home.mp4", 4, 3, 6))
            user.session.basket.add(Mark(films / "space.mp4", 1, 0, 3))
        await user.press(*keys.split())
        if place in places(user):
            return
    pytest.fail(f"{keys!r} led to {places(user)}, and not to {place}: {user.messages}")


def test_the_tour_has_every_screen():
    def kinds(base):
        return {leaf for kind in base.__subclasses__() for leaf in (kind, *kinds(kind))}

    screens = [kind for kind in kinds(Dialog) if kind.__module__.startswith("shotfind.")]
    assert {kind.__name__ for kind in screens if not kind.__subclasses__()} <= TOUR.keys()


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("seed", SEEDS)
async def test_random_use_meets_no_error_of_the_code(library, films, folder, disguised, caplog, seed):
    store(library, films / "home.mp4", HOME)
    shutil.copy(films / "space.mp4", folder / "[b]twin 猫.mp4")
    chance, terminal = random.Random(seed), Terminal(("quadrants", "sixel", "kitty")[seed % 3])
    async with using(library, size=(80, 24), terminal=terminal) as user, asyncio.timeout(300 + 20 * EVENTS):
        user.app.leave, monkey = Mock(), RandomUser(user, chance)
        for place in TOUR:
            if user.app.size not in SIZES:
                monkey.resize(SIZES)
            await go_to(place, user, films, folder)
            for _ in range(EVENTS):
                await monkey.act()
        while user.session.archive.summary.videos <= len(FILMS):
            keep_indexing(user, folder)
            await monkey.act()
        await start_anew(user, "")
        await user.press("/")
        await user.type("espresso")
        assert user.hits[0] == ("home", 3)
    print(f"\n{dict(monkey.sent)}, {user.session.archive.revision} changes to the library\n{dict(monkey.reached)}")
    assert monkey.reached.keys() >= TOUR.keys()
    assert not disguised, "\n".join(disguised)
    assert not [record.getMessage() for record in caplog.records if record.name == "asyncio"]
    assert not [run.error for run in library.runs if run.error]
    assert "Traceback" not in (log := library.status().log.read_text()), log
