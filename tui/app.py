"""The app: it makes the session and the main screen, and routes keys, pastes and errors."""

import asyncio
import gc
import traceback
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Any, ClassVar

from textual import events
from textual.app import App, ScreenStackError, SystemCommand
from textual.binding import BindingType
from textual.css.query import NoMatches
from textual.dom import NoScreen
from textual.screen import Screen
from textual.widget import AwaitMount
from textual.worker import WorkerFailed

from shotfind.engine import Library
from shotfind.tui import wording
from shotfind.tui.keymap import Keymap, action_of, bindings
from shotfind.tui.keys import KEYSETS, RESEARCH, SCOPES
from shotfind.tui.printable import printable
from shotfind.tui.screens.help import Commands, Help
from shotfind.tui.screens.main.screen import MainScreen
from shotfind.tui.screens.page import Page
from shotfind.tui.screens.quit import QuitMenu
from shotfind.tui.settings import Settings
from shotfind.tui.state.jobs import EXPECTED_ERRORS, error_message
from shotfind.tui.state.session import Session
from shotfind.tui.terminal.detection import Terminal
from shotfind.tui.terminal.internals import ReportsErrors, WatchesOutput, parse_keys
from shotfind.tui.widgets.drawing.renderer import Renderer
from shotfind.tui.widgets.drawing.theme import DARK, LIGHT
from shotfind.tui.widgets.lines import Ui

_CHECK_EVERY = 1.5  # seconds between looks at the library
_FOLLOW_EVERY = 0.5  # seconds between looks at the indexing runs
_COMMAND_SECONDS = 10  # that quitting waits for a run to start or to stop
_TYPING = 1.0  # seconds after a key, in which the next is likely
_REST = 3.0  # seconds without a key, after which a collection of some 0.2 s goes unnoticed
_FIRST_PAINT = 0.4  # seconds; heavy loading waits this long, since it would compete for the interpreter


class ShotfindApp(ReportsErrors, WatchesOutput, App[None], inherit_bindings=False):
    TITLE = "shotfind"
    CSS_PATH = "app.tcss"
    AUTO_FOCUS = None
    COMMANDS: ClassVar = {Commands}
    BINDINGS: ClassVar[list[BindingType]] = bindings("app")

    def __init__(self, library: Library, paths: Sequence[Path], terminal: Terminal, settings: Settings) -> None:
        keymap, terminal = Keymap(settings.keys), terminal.for_the_app()
        super().__init__()
        self._settings, self._typed_early = settings, terminal.typed
        self.bugs: dict[str, str] = {}  # one traceback for each line that has raised an unexpected error
        self._last_error = "", 0.0
        theme = LIGHT if {"auto": terminal.light, "light": True}.get(settings.theme) else DARK
        self.register_theme(theme.textual)
        self.theme, self.animation_level = theme.textual.name, "none"
        self.session = session = Session(self, library, paths, settings.novice, settings.view)
        self.ui = Ui(theme, keymap, Renderer(self, session, terminal, theme))
        if terminal.sharpens_tiles:
            self.watcher = self.ui.renderer.sharpener.watch
        elif terminal.graphics == "kitty" and terminal.tmux:
            resender = self.ui.renderer.painter.kitty_images.resender
            self.watcher, resender.repaint = resender.watch, partial(self.call_later, self.refresh)
        session.indexer.warned.connect(partial(self.notify, title="Indexing", severity="warning", timeout=15))
        session.recorder.failed.connect(partial(self.notify, title="Searches cannot be kept", severity="warning"))
        session.extras.finished.connect(lambda extra, left: self.notify(wording.extra_outcome(extra, left)))

    def get_default_screen(self) -> MainScreen:
        self.main = MainScreen(self.ui, self.session, self._settings.tile_size)
        return self.main

    async def on_mount(self) -> None:
        await AwaitMount(self.main, [self.main])  # or early keys would find no text box
        self.set_keymap(self.ui.keymap.changes)
        for key in parse_keys(self._typed_early):
            self.post_message(key)
        self.session.start()
        self.set_interval(_CHECK_EVERY, lambda: self.session.archive.check(can_wait=self._user_types))
        self.set_interval(_FOLLOW_EVERY, lambda: self.session.indexer.check(self._user_rests))
        self.set_interval(_REST, self._collect_garbage)
        self.set_timer(_FIRST_PAINT, self.session.warm_up)

    @property
    def _user_types(self) -> bool:
        return self.ui.renderer.pacer.seconds_since_key < _TYPING

    @property
    def _user_rests(self) -> bool:
        return self.ui.renderer.pacer.seconds_since_key > _REST

    def _collect_garbage(self) -> None:
        """Textual's strips and closed screens refer to themselves, so nothing else frees them."""
        much_is_new = gc.get_count()[1] >= 2  # young collections since the last older one
        if much_is_new and self.screen is self.main and self._user_rests:
            gc.collect()

    async def on_unmount(self) -> None:
        self.ui.renderer.close()
        await asyncio.to_thread(self.session.close)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.MouseDown):
            self.ui.renderer.pacer.key_pressed()
            self.session.practice.keystrokes += isinstance(event, events.Key) and not event.is_forwarded
        elif isinstance(event, events.Paste):  # Textual's inputs would take only the first line
            event.text = " ".join(filter(None, event.text.replace("\t", " ").splitlines()))
        elif isinstance(event, events.AppFocus) and self.ui.renderer.painter.terminal.tmux:
            self.ui.renderer.sharpener.send_again()
        if not isinstance(event, events.AppFocus | events.AppBlur):  # each would resend the whole screen
            await super().on_event(event)

    def on_cursor_position(self) -> None:
        self.ui.renderer.pacer.answered()

    async def run_action(self, action: Any, default_namespace: Any = None, namespaces: Any = None) -> bool:
        return await super().run_action(action, default_namespace, namespaces or self.main.actions)

    def report(self, error: Exception) -> None:
        """Whatever fails becomes a message, and the app goes on."""
        if isinstance(error, WorkerFailed) and isinstance(error.error, Exception):
            error = error.error  # the wrapper has no traceback
        if isinstance(error, NoScreen | NoMatches | ScreenStackError) and not self.is_running:
            return  # a job or a worker went on while the screens were being taken down
        if not isinstance(error, EXPECTED_ERRORS):
            line = "".join(traceback.format_tb(error.__traceback__, limit=-1))
            self.bugs[line] = "".join(traceback.format_exception(error))
        message, now = error_message(error), monotonic()
        last_message, last_time = self._last_error
        self._last_error = message, now
        if message != last_message or now - last_time > 1:  # an error in painting recurs with each frame
            self.notify(message, severity="error")

    def notify(self, message: str, **options: Any) -> None:
        """Messages hold file names, which are never markup."""
        options["markup"] = False
        super().notify(printable(message), **options)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "command_palette" or self.screen is self.main

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        """What the keys do on that page, or on the main screen; from the text box, what they do in the results."""
        keyset = screen.keyset if isinstance(screen, Page) else "sketch" if self.main.pane == "sketch" else "results"
        target = self.main.panes.get(keyset, screen)
        keys = {
            action_of(scope, key): ("Research · " * (SCOPES[scope].title == RESEARCH), key)
            for scope in KEYSETS[keyset][::-1]
            for key in SCOPES[scope].keys
        }
        for action, (section, key) in sorted(keys.items(), key=lambda item: item[1]):
            if not action.startswith(("move", "jump", "seek_share", "app.command_palette")):
                title = f"{key.id.replace('_', ' ').capitalize()}: {key.tooltip[0].lower()}{key.tooltip[1:]}"
                run = partial(self.run_action, action, target)
                yield SystemCommand(f"{section}{title}  ({self.ui.keymap.first(key.id)})", "", run)

    async def action_help(self) -> None:
        if isinstance(self.screen, Help):
            self.screen.action_close()
        else:
            keyset = self.screen.keyset if isinstance(self.screen, Page) else self.main.pane
            await self.push_screen(Help(self.ui, keyset))

    async def action_quit(self) -> None:
        """Pressed again, it takes the answer that is under the cursor."""
        if isinstance(self.screen, QuitMenu):
            await self.screen.action_choose()
        elif self.session.indexer.has_own_run:
            await self.push_screen(QuitMenu(self.ui, self.session.indexer, self.leave))
        else:
            self.leave(keep_indexing=False)

    def leave(self, keep_indexing: bool) -> None:
        """Runs that this app has not started go on in any case."""
        if keep_indexing:
            self.session.indexer.allow_commands()
        else:
            self.session.indexer.stop(only_own=True)
        self.ui.renderer.close()
        self.run_worker(self._exit_when_done())

    async def _exit_when_done(self) -> None:
        """Marks are stored first. The terminal's last answer is awaited too, or it would be typed into the shell."""
        deadline = monotonic() + _COMMAND_SECONDS
        while not self.session.mark_jobs.idle or (not self.session.indexer.commands.idle and monotonic() < deadline):
            await asyncio.sleep(0.02)
        for _ in range(50):
            if self.ui.renderer.pacer.awaits_answer:
                await asyncio.sleep(0.02)
        self.exit()
