"""Filters (thesis §6.7.4). They are part of the query, so undo covers them."""

import calendar
import glob
import os
import re
from contextlib import suppress
from datetime import date
from functools import partial

from shotfind.engine import Filters, ShotfindError
from shotfind.tui import wording
from shotfind.tui.screens.main.actions import Actions
from shotfind.tui.screens.menu import Menu, Row
from shotfind.tui.screens.prompt import Prompt, typed_path


def typed_date(text: str, last: bool) -> date:
    """A year or a month stands for its first day, or its last."""
    try:
        year, *rest = map(int, re.split(r"[-/.]", text, maxsplit=2))
        month = rest[0] if rest else 12 if last else 1
        day = rest[1] if len(rest) > 1 else calendar.monthrange(year, month)[1] if last else 1
        if year >= 1000:
            return date(year, month, day)
    except (ValueError, OverflowError):
        pass
    raise ShotfindError(f"{text} is no date: write it like 2024, 2024-06 or 2024-06-30")


class FilterActions(Actions):
    @property
    def filters(self) -> Filters:
        return self.draft.query.filters

    def action_exclude_scene(self) -> None:
        if self.search.hit and self.search.hit.frame not in self.filters.excluded_scenes:
            self.search.filter(excluded_scenes=(*self.filters.excluded_scenes, self.search.hit.frame))

    def action_exclude_video(self) -> None:
        if self.search.hit and self.search.hit.video not in self.filters.excluded_videos:
            self.search.filter(excluded_videos=(*self.filters.excluded_videos, self.search.hit.video))

    def action_focus_video(self) -> None:
        if self.search.hit:
            only = (str(self.search.hit.video),)
            self.search.filter(inside=self.archive.limits.inside if self.filters.inside == only else only)

    async def action_menu(self) -> None:
        await self.app.push_screen(Menu(self.ui, "Filters", self._filter_rows))

    def _filter_rows(self) -> list[Row]:
        active = wording.active_filters(self.filters)
        rows = [Row(name, "remove", partial(self.search.filter, **removal)) for name, removal in active]
        if active:
            inverted = self.filters.inverted
            switch = partial(self.search.filter, inverted=not inverted)
            rows.append(Row("Show what the filters hide", "on" if inverted else "off", switch))
        if image := self.draft.step.image:
            without_example = self.draft.with_step(image=None)
            rows.append(Row(f"like {wording.example(image)}", "remove", partial(self.search.edit, without_example)))
        if self.search.hit:
            folder = self.search.hit.video.parent
            only_here = partial(self.search.filter, inside=(str(folder),))
            rows.append(Row("Only this hit's folder", wording.example(folder), only_here))
        return [
            *rows,
            Row("Only a folder, a file or a name pattern…", choose=self._ask_for_path),
            Row("Recorded from…", choose=partial(self._ask_for_date, "recorded_from")),
            Row("Recorded until…", choose=partial(self._ask_for_date, "recorded_until")),
        ]

    def _ask_for_path(self) -> Prompt:
        def accept(text: str) -> None:
            inside = text if glob.has_magic(text) else f"*{text}*"
            with suppress(ShotfindError):  # a part of a name may start with ~
                inside = str(path) if os.path.exists(path := typed_path(text)) else inside
            self.search.filter(inside=(inside,))

        advice = "A folder, a file, a part of a name, or a pattern like *.mov."
        return Prompt(self.ui, "Search only in", accept, advice, paths=True)

    def _ask_for_date(self, bound: str) -> Prompt:
        def accept(text: str) -> None:
            self.search.filter(**{bound: typed_date(text, last=bound == "recorded_until")})

        return Prompt(self.ui, bound.replace("_", " ").capitalize(), accept, "Like 2024, 2024-06 or 2024-06-30.")
