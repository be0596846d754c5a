"""The app: what all screens share, and the watch on the library."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from textual import events
from textual._xterm_parser import XTermParser
from textual.actions import ActionParseResult
from textual.app import App, SystemCommand
from textual.binding import BindingType
from textual.dom import DOMNode
from textual.screen import Screen
from textual.widget import AwaitMount

from shotfind.engine import Filters, Library, Progress, Query, ShotfindError, Summary
from shotfind.tui import wording
from shotfind.tui.background import Background
from shotfind.tui.drawing.easel import Easel
from shotfind.tui.drawing.theme import DARK, LIGHT
from shotfind.tui.keymap import Keymap, bindings
from shotfind.tui.printable import printable
from shotfind.tui.programs.indexer import Indexer
from shotfind.tui.screens.help import Help
from shotfind.tui.screens.main import MainScreen
from shotfind.tui.screens.page import Page
from shotfind.tui.settings import Settings
from shotfind.tui.state.draft import Draft
from shotfind.tui.terminal.detection import Terminal

_WATCH_EVERY = 1.5  # seconds
_FIRST_PAINT = 0.4  # seconds; heavy loading waits this long, since it would compete for the interpreter


class ShotfindApp(App[None], inherit_bindings=False):
    TITLE = "shotfind"
    CSS_PATH = "app.tcss"
    AUTO_FOCUS = None
    BINDINGS: ClassVar[list[BindingType]] = bindings("app")

    def __init__(self, library: Library, paths: Sequence[Path], terminal: Terminal, settings: Settings) -> None:
        self.keymap = Keymap(settings.keys)
        super().__init__()
        self.library, self.settings = library, settings
        self.limits = Filters(inside=tuple(str(path.resolve()) for path in paths))
        self.summary: Summary | None = None
        self.keystrokes = 0
        self.inks = LIGHT if {"auto": terminal.light, "light": True}.get(settings.theme) else DARK
        self.register_theme(self.inks.theme)
        self.theme, self.animation_level = self.inks.theme.name, "none"
        self.easel = Easel(self, library, terminal, self.inks)
        self.engine = Background(self, "engine")  # searches, and whatever else is quick
        self.chores = Background(self, "chores")  # what may take seconds, such as opening a source file
        self.examples = Background(self, "examples")  # searches by a file or a URL, which must be read first
        self.marking = Background(self, "marking")  # all that reads or writes marks, in the order of the keys
        self.indexer = Indexer(library.folder, self._show_progress)

    def get_default_screen(self) -> MainScreen:
        self.main = MainScreen(Draft(Query(filters=self.limits), novice=self.settings.novice))
        return self.main

    async def on_mount(self) -> None:
        await AwaitMount(self.main, [self.main])  # or early keys would find no text box
        self.set_keymap(self.keymap.changes)
        for key in XTermParser().feed(self.easel.painter.terminal.typed):  # read while probing the terminal
            self.post_message(key)
        self._watch_library()
        self.set_interval(_WATCH_EVERY, self._watch_library)
        if self.limits.inside:
            self.index([Path(path) for path in self.limits.inside])
        self.set_timer(_FIRST_PAINT, self._start_work)

    def _start_work(self) -> None:
        def has_pending() -> bool:
            return any(file.state == "pending" for file in self.library.files())

        if not self.limits.inside:
            self.chores.submit("pending", has_pending, lambda pending: self.index([]) if pending else None)
        self.chores.submit("warm up", self.library.warm_up)

    async def on_unmount(self) -> None:
        for thread in (self.engine, self.chores, self.examples, self.marking, self.easel):
            thread.close()
        await self.indexer.stop()

    def index(self, paths: Sequence[Path]) -> None:
        async def run() -> None:
            self._show_activity("starting to index")
            trouble = await self.indexer.index(paths)
            self._show_activity("" if trouble is None else f"indexing: {trouble}")
            if trouble is not None:
                self.notify(trouble, title="Indexing", severity="warning", timeout=15)
            self._watch_library(changed=True)

        self.run_worker(run(), group="index")

    def _show_progress(self, progress: Progress) -> None:
        self._show_activity(wording.indexing(progress))

    def _show_activity(self, activity: str) -> None:
        self.main.show_status(activity=activity)

    def _watch_library(self, changed: bool = False) -> None:
        def look() -> Summary:
            if changed:  # else the library sets the pace, since each refresh empties its caches
                self.library.refresh()
            return self.library.summary()

        def show(summary: Summary) -> None:
            before, self.summary = self.summary, summary
            self.main.show_status(library=wording.library_size(summary))
            if before is not None and (changed or summary != before):
                self.easel.thumbnails.library_changed()
                self.main.search("follow")
                self.main.list_files()

        self.engine.submit(("watch", changed), look, show, partial(self.main.show_status, ""))

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.MouseDown):
            self.easel.link.key_pressed()
            self.keystrokes += isinstance(event, events.Key) and not event.is_forwarded
        if not isinstance(event, events.AppFocus | events.AppBlur):  # each would resend the whole screen
            await super().on_event(event)

    def on_cursor_position(self) -> None:
        self.easel.link.answered()

    async def run_action(
        self,
        action: str | ActionParseResult,
        default_namespace: DOMNode | None = None,
        namespaces: Mapping[str, DOMNode] | None = None,
    ) -> bool:
        """Whatever the engine refuses becomes a message."""
        try:
            return await super().run_action(action, default_namespace, namespaces)
        except ShotfindError as error:
            self.notify(str(error), severity="error")
            return True

    def notify(self, message: str, **options: Any) -> None:
        """Messages hold file names, which are never markup."""
        options["markup"] = False
        super().notify(printable(message), **options)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "command_palette" or self.screen is self.main

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        return self.main.commands(screen if isinstance(screen, Page) else None)

    async def action_help(self) -> None:
        if isinstance(self.screen, Help):
            self.screen.action_close()
        else:
            await self.push_screen(Help(self.screen.place if isinstance(self.screen, Page) else self.main.place))

    async def action_quit(self) -> None:
        self.easel.close()
        self.run_worker(self._exit_when_done())

    async def _exit_when_done(self) -> None:
        """Marks are stored first, and the terminal heard out: a late answer would be typed into the shell."""
        while not self.marking.idle:
            await asyncio.sleep(0.02)
        for _ in range(50):
            if self.easel.link.awaits_answer:
                await asyncio.sleep(0.02)
        self.exit()
