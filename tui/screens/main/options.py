"""How the query is weighed and read: importances, the interval, the colour model, and labels."""

from dataclasses import replace
from functools import partial
from typing import get_args

from shotfind.engine import MAX_IMPORTANCE, MODALITY_NAMES, ColorModel, Meaning, Modality
from shotfind.tui.printable import printable
from shotfind.tui.screens.main.actions import Actions
from shotfind.tui.screens.menu import Menu, Row, cycled
from shotfind.tui.wording import importance_dots

_SECONDS = (0, 1, 2, 3, 5, 10, 15, 20, 30, 45, 60, 120, 300, 600)


def _next_stop(seconds: float, direction: int) -> float:
    return next((stop for stop in _SECONDS[::direction] if (stop - seconds) * direction > 0), seconds)


class OptionActions(Actions):
    async def action_menu(self) -> None:
        await self.app.push_screen(Menu(self.ui, "Options", self._option_rows))

    def _option_rows(self) -> list[Row]:
        query, on = self.draft.query, {True: "on", False: "off"}
        weigh = "How much it counts beside the others."
        rows = [
            Row(f"Importance of {name}", importance_dots(getattr(query.importance, modality)), note=weigh)._replace(
                adjust=partial(self._weigh, modality)
            )
            for modality, name in MODALITY_NAMES.items()
        ]
        follows = "The time from one step of a sequence to the next."
        model = "How a sketched colour is compared with a frame."
        novice = "Only the way of searching changed last counts."
        labels = "Match nouns to ImageNet labels, through WordNet."
        return [
            *rows,
            Row("Next step after at least", f"{query.within[0]:g} s", adjust=self._set_least, note=follows),
            Row("Next step after at most", f"{query.within[1]:g} s", adjust=self._set_most, note=follows),
            Row("Colour model", query.color_model, adjust=self.action_switch_color_model, note=model),
            Row("Novice", on[self.draft.novice], adjust=lambda _: self._switch_novice(), note=novice),
            Row("Text by labels", on[query.labels], adjust=lambda _: self.action_labels(), note=labels),
        ]

    def _weigh(self, modality: Modality, change: int) -> None:
        importance = self.draft.query.importance
        value = min(max(getattr(importance, modality) + change, 0), MAX_IMPORTANCE)
        weights: dict[str, int] = {modality: value}
        self.search.edit(self.draft.with_options(importance=replace(importance, **weights)), gesture=modality)

    def _set_least(self, direction: int) -> None:
        least, most = _next_stop(self.draft.query.within[0], direction), self.draft.query.within[1]
        self.search.edit(self.draft.with_options(within=(least, max(least, most))), gesture="within")

    def _set_most(self, direction: int) -> None:
        least, most = self.draft.query.within[0], _next_stop(self.draft.query.within[1], direction)
        self.search.edit(self.draft.with_options(within=(min(least, most), most)), gesture="within")

    def action_switch_color_model(self, direction: int) -> None:
        model = cycled(get_args(ColorModel), self.draft.query.color_model, direction)
        self.search.edit(self.draft.with_options(color_model=model))

    def _switch_novice(self) -> None:
        self.search.edit(replace(self.draft, novice=not self.draft.novice))

    def action_labels(self) -> None:
        self.search.edit(self.draft.with_options(labels=not self.draft.query.labels))

    async def action_meanings(self) -> None:
        """The checklist of thesis §6.3.2."""
        if self.search.finished is None or not (meanings := self.search.finished.results.meanings):
            key = self.ui.keymap.first("labels")
            self.app.notify(f"Meanings belong to label search: type some nouns, and turn it on with {key}.")
            return
        await self.app.push_screen(Menu(self.ui, "Meanings", lambda: [self._meaning_row(one) for one in meanings]))

    def _meaning_row(self, meaning: Meaning) -> Row:
        ignored = self.draft.query.ignored_meanings
        label = f"[{' ' if meaning.id in ignored else 'x'}] {meaning.name}"
        toggled = self.draft.with_options(ignored_meanings=ignored ^ {meaning.id})
        return Row(label, printable(meaning.word), partial(self.search.edit, toggled))
