"""Menus of all the baskets: to switch and manage them, and to move a clip to one."""

from collections.abc import Callable
from functools import partial

from shotfind.engine import Basket, Mark
from shotfind.tui.printable import printable
from shotfind.tui.screens.menu import Menu, Row
from shotfind.tui.screens.prompt import Prompt
from shotfind.tui.state.basket.current import CurrentBasket, Listed
from shotfind.tui.state.basket.sizes import size_of
from shotfind.tui.widgets.lines import Ui

_READ_ONLY = "The library's: you can play, export and copy it."


class Baskets(Menu):
    """With a `clip`, it asks where to move that."""

    def __init__(self, ui: Ui, current: CurrentBasket, clip: Mark | None = None) -> None:
        verb = "Copy" if current.read_only else "Move"
        super().__init__(ui, f"{verb} the clip to" if clip else "Baskets", lambda: self._listed, id="baskets")
        self._current, self._clip = current, clip
        self._listed: list[Row] = []

    def on_mount(self) -> None:
        self._current.with_all(self._show)

    def _show(self, baskets: list[Listed], current: Basket) -> None:
        if self._clip:
            send = partial(self._current.send, self._clip)
            others = [one for one in baskets if one.basket != current and not one.read_only]
            self._listed = [_row(one, " ")._replace(choose=partial(send, one.basket)) for one in others]
            self._listed.append(Row("  A new basket…", choose=lambda: self._ask("To a new basket", send), closes=True))
        else:
            self._listed = [
                _row(one, "●" if one.basket == current else " ")._replace(
                    choose=partial(self._current.switch, one.basket)
                )
                for one in baskets
            ] + self._chores()
            self.list.cursor = [one.basket for one in baskets].index(current)
        self.reload()

    def _chores(self) -> list[Row]:
        current, name = self._current, printable(self._current.name)
        undo = f"{self.ui.keymap.first('basket_undo')} in the basket undoes it."
        rows = [
            Row("  New basket…", choose=lambda: self._ask("New basket", current.create)),
            Row(f"  Copy {name}…", choose=lambda: self._ask("Name of the copy", partial(current.create, as_copy=True))),
            Row(f"  Rename {name}…", choose=lambda: self._ask("Rename the basket", current.rename, current.name)),
            Row(f"  Empty {name}", choose=lambda: current.remove(*current.marks), note=undo),
            Row(f"  Delete {name}", choose=current.delete, note=undo),
        ]
        return [row._replace(closes=True) for row in rows[: 2 if current.read_only else None]]

    def _ask(self, title: str, accept: Callable[[str], object], name: str = "") -> Prompt:
        return Prompt(self.ui, title, accept, "Exported files and timelines take its name.", name)


def _row(listed: Listed, bullet: str) -> Row:
    label = f"{bullet} {printable(listed.name)}" + " (read-only)" * listed.read_only
    return Row(label, size_of(listed.marks), closes=True, note=_READ_ONLY * listed.read_only)
