"""Seeded random keys, clicks and resizes while the app indexes. SHOTFIND_RANDOM_EVENTS sets how many."""

import asyncio
import os
import random
from collections import Counter
from unittest.mock import Mock

from textual import events
from textual.geometry import Size

from shotfind.tui.keys import KEYS as TABLE
from shotfind.tui.screens.prompt import Prompt
from tests.conftest import FILMS
from tests.films import slideshow
from tests.tui.driving import using

EVENTS = int(os.environ.get("SHOTFIND_RANDOM_EVENTS", 300))
SEED = int(os.environ.get("SHOTFIND_RANDOM_SEED", 1))
EXITS = {"ctrl+q", "ctrl+c", "ctrl+p"}  # the command palette holds a quit too
KEYS = [name for key in TABLE.values() for name in key.keys.split(",") if name not in EXITS]
SIZES = [(80, 24), (140, 40), (250, 70), (40, 12), (100, 9), (12, 40), (3, 3)]


def use_the_mouse(app, chance):
    def post(kind, button):
        x, y = chance.randrange(app.size.width), chance.randrange(app.size.height - 1)  # not the footer's quit
        place = (x, y) if kind is events.MouseMove else start
        app.post_message(kind(None, *place, 0, 0, button, False, False, chance.random() < 0.1, *place))

    start = chance.randrange(app.size.width), chance.randrange(app.size.height - 1)
    click = [events.MouseDown, events.MouseUp]
    drag = [events.MouseDown, events.MouseMove, events.MouseMove, events.MouseUp]
    hover = [events.MouseMove] * 3
    button = chance.choice([1, 1, 1, 2, 3])
    for kind in chance.choice([click, click, drag, [events.MouseScrollDown], [events.MouseScrollUp], hover]):
        post(kind, button)


async def keep_indexing(user, folder):
    if not user.session.indexer.running:
        number = len(list(folder.glob("*.mp4")))
        slideshow(folder / f"moon{number}.mp4", ["moon", "coins"], seconds=2 + number)  # no two are copies
        user.session.indexer.start([folder])
        await user.wait_for(lambda: user.session.indexer.running)


async def test_random_use_neither_crashes_nor_hangs(library, films, tmp_path, monkeypatch):
    (folder := tmp_path / "new").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setattr("socket.getaddrinfo", Mock(side_effect=OSError("offline")))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")  # for the indexer's process
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "PATH"):  # no other program may open
        monkeypatch.setenv(name, "")
    slideshow(folder / "moon0.mp4", ["moon", "coins"], seconds=2)
    chance, sent = random.Random(SEED), Counter()
    async with using(library, [films, folder], view="videos") as user, asyncio.timeout(300 + EVENTS):
        while sent.total() < EVENTS or user.session.archive.summary.videos == len(FILMS):
            await keep_indexing(user, folder)
            if isinstance(user.app.screen, Prompt):  # a random path could be anywhere on this machine
                sent["answers"] += 1
                user.send("end", "ctrl+u", *chance.choices("abc12", k=3))
                await user.press(chance.choice(["enter", "escape"]), "escape")
            elif (roll := chance.random()) < 0.8:
                sent["keys"] += 1
                user.send(chance.choice(KEYS))
            elif roll < 0.98:
                sent["mouse"] += 1
                use_the_mouse(user.app, chance)
            else:
                sent["resizes"] += 1
                size = Size(*chance.choice(SIZES))
                user.app._driver._size = size
                user.app.post_message(events.Resize(size, size))
            await user.pilot.pause(0)
        while user.app.screen is not user.main:
            await user.press("escape")
        await user.press("ctrl+n")
        await user.type("espresso")
        assert user.hits[0] == ("home", 3)
        print(dict(sent), f"while {user.session.archive.summary.videos - len(FILMS)} videos were indexed")
