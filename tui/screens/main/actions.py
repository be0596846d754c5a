"""What each group of the main screen's keys works with."""

from typing import Any

from textual.app import App

from shotfind.tui.state.query.draft import Draft
from shotfind.tui.state.session import Session
from shotfind.tui.widgets.lines import Ui


class Actions:
    """Textual runs its `action_` methods. They change the session, and use `app` only for dialogs and messages."""

    def __init__(self, app: App[Any], ui: Ui, session: Session) -> None:
        self.app, self.ui, self.session = app, ui, session
        self.search, self.archive = session.search, session.archive

    @property
    def draft(self) -> Draft:
        return self.search.draft

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return True
