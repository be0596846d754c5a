"""Drives the real app on a real library, as a user would."""

import asyncio
import os
from contextlib import asynccontextmanager
from unittest.mock import patch

from textual.events import Key
from textual.keys import _character_to_key

from shotfind.tui.app import ShotfindApp
from shotfind.tui.settings import Settings
from shotfind.tui.terminal.detection import Terminal


class User:
    def __init__(self, pilot):
        self.pilot, self.app, self.main = pilot, pilot.app, pilot.app.main
        self.session, self.search = pilot.app.session, pilot.app.session.search

    async def wait_for(self, condition, seconds=120):
        async with asyncio.timeout(seconds):
            while not condition():
                assert self.app.is_running
                await asyncio.sleep(0.005)

    async def settle(self):
        """Until every search has been answered and drawn."""
        session = self.session
        threads = session.archive.quick_jobs, session.search.example_jobs, session.mark_jobs, self.app.ui.renderer
        threads += (session.offers.jobs, session.recorder.jobs, session.archive.checks)

        def idle():
            return all(thread.idle for thread in threads)

        for _ in range(3):  # an answer starts a layout, which starts drawing
            await self.wait_for(idle)
            await self.pilot.pause(0.005)

    def send(self, *keys):
        """In one burst, as over a slow link. Pilot's own `press` waits for an idle CPU after each key."""
        for key in keys:
            character = " " if key == "space" else key if len(key) == 1 else None
            self.app.post_message(Key(_character_to_key(character) if character else key, character))

    async def press(self, *keys):
        for key in keys:
            self.send(key)
            await self.pilot.pause(0)
            await self.settle()

    async def type(self, text, *keys):
        self.send(*text)
        await self.pilot.pause(0)
        await self.settle()
        await self.press(*keys)

    async def click(self, widget, offset, **options):
        await self.pilot.click(widget, offset, **options)
        await self.settle()

    @property
    def text(self):
        """The whole screen."""
        screen = self.app.screen
        update = screen._compositor.render_update(full=True, screen_stack=self.app._background_screens)
        return "\n".join("".join(strip.text for strip in line) for line in update.strips)

    @property
    def messages(self):
        return [note.message for note in self.app._notifications]

    @property
    def query(self):
        return self.search.draft.query

    @property
    def hits(self):
        """Each hit's video and the start of its scene."""
        return [(hit.video.stem, round(hit.start)) for hit in self.search.browsing.hits]

    @property
    def at(self):
        """The video and the time under the cursor."""
        return self.search.hit.video.stem, round(self.search.hit.time)


@asynccontextmanager
async def using(library, paths=(), size=(120, 36), terminal=None, view="shots", **settings):
    """Most tests want hits to act on at once, so the app starts on the view of all shots."""
    app = ShotfindApp(library, paths, terminal or Terminal(), Settings(view=view, **settings))
    with patch.dict(os.environ):
        os.environ.pop("TMUX", None)  # or a copy would reach the tester's own clipboard
        async with app.run_test(size=size) as pilot:
            user = User(pilot)
            await user.settle()
            yield user
    library.runs.stop()
    assert not app.bugs, "\n".join(app.bugs.values())
