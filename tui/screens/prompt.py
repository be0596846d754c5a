"""Asks for one line of text."""

import asyncio
import glob
import os
import shlex
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from textual.suggester import Suggester
from textual.widgets import Input, Static

from shotfind.engine import ShotfindError, resolve
from shotfind.tui.printable import printable
from shotfind.tui.screens.dialog import Dialog
from shotfind.tui.state.jobs import EXPECTED_ERRORS, error_message
from shotfind.tui.widgets.lines import Ui
from shotfind.tui.widgets.text_box import TextBox


def typed_path(text: str) -> Path:
    """As typed, or as a terminal pastes a dropped file: in quotes, or with backslashes."""
    with suppress(ValueError):
        if not os.path.lexists(_on_disk(text)) and len(words := shlex.split(text)) == 1:
            text = words[0]
    return Path(resolve(_on_disk(text)))


def _on_disk(shown: str) -> str:
    """A box holds only printable text, so a name with other bytes is found again by how it looks there."""
    path = os.path.expanduser(shown)
    if "\ufffd" not in path or os.path.lexists(path):
        return path
    folder, name = os.path.split(path)
    alike = [one for one in _beginning_like(path) if printable(one) == path]
    if len(alike) > 1:
        raise ShotfindError(f"{len(alike)} paths look like {shown}: rename one, or name it on the command line")
    return alike[0] if alike else os.path.join(_on_disk(folder), name)


class PathSuggester(Suggester):
    def __init__(self) -> None:
        super().__init__(use_cache=False, case_sensitive=True)

    async def get_suggestion(self, value: str) -> str | None:
        return await asyncio.to_thread(_completed, value)


def _completed(value: str) -> str | None:
    start = os.path.expanduser(value)
    found = _beginning_like(start)
    shared = os.path.commonprefix(list(map(printable, found)))  # noqa: RUF071
    ending = "/" if len(found) == 1 and os.path.isdir(found[0]) else ""
    return value + shared[len(start) :] + ending if shared else None


def _beginning_like(shown: str) -> list[str]:
    found = glob.glob(glob.escape(shown).replace("\ufffd", "?") + "*")
    return [path for path in found if printable(path).startswith(shown)]


class Prompt(Dialog[None]):
    """`accept` gets the answer. If it fails, the prompt stays open and shows why."""

    keyset = "prompt"

    def __init__(
        self,
        ui: Ui,
        title: str,
        accept: Callable[[str], object],
        advice: str,
        value: str = "",
        paths: bool = False,
        may_be_empty: bool = False,
    ) -> None:
        self._accept, self.box, self.advice = accept, TextBox(value), Static(advice, markup=False)
        self._may_be_empty = may_be_empty  # or else an empty answer cancels
        self.box.suggester = PathSuggester() if paths else None
        super().__init__(ui, title, self.box, self.advice)

    def on_mount(self) -> None:
        self.set_focus(self.box)

    def action_complete(self) -> None:
        self.box.action_end()
        self.box.action_cursor_right()

    def action_accept(self) -> None:
        self.box.call_later(self.box.action_submit)  # behind the letters that still wait in its queue

    def on_input_submitted(self, event: Input.Submitted) -> None:
        try:
            if (answer := event.value.strip()) or self._may_be_empty:
                self._accept(answer)
        except EXPECTED_ERRORS as error:
            self.advice.update(printable(error_message(error)))
            self.advice.add_class("refused")
        else:
            self.finish(None)
