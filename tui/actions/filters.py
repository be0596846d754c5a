"""Filters (thesis §6.7.4). They are part of the query, so undo covers them."""

import calendar
import re
from datetime import date
from functools import partial
from typing import Any

from shotfind.engine import Filters, ShotfindError
from shotfind.tui import wording
from shotfind.tui.screens.menu import Menu, Row
from shotfind.tui.screens.prompt import Prompt, typed_path
from shotfind.tui.screens.search import SearchScreen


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


class FilterActions(SearchScreen):
    @property
    def filters(self) -> Filters:
        return self.draft.query.filters

    def filter(self, **changes: Any) -> None:
        draft = self.draft.with_filters(**changes)
        if not wording.active_filters(draft.query.filters):
            draft = draft.with_filters(inverted=False)  # it would hide everything
        self.edit(draft, cursor="top" if changes.keys() & {"inside", "inverted"} else "stay")

    def action_exclude_scene(self) -> None:
        if self.hit and self.hit.frame not in self.filters.excluded_scenes:
            self.filter(excluded_scenes=(*self.filters.excluded_scenes, self.hit.frame))

    def action_exclude_video(self) -> None:
        if self.hit and self.hit.video not in self.filters.excluded_videos:
            self.filter(excluded_videos=(*self.filters.excluded_videos, self.hit.video))

    def action_focus_video(self) -> None:
        if self.hit:
            only = (str(self.hit.video),)
            self.filter(inside=self.app.limits.inside if self.filters.inside == only else only)

    async def action_filters(self) -> None:
        await self.app.push_screen(Menu("Filters", self._filter_rows))

    def _filter_rows(self) -> list[Row]:
        active = wording.active_filters(self.filters)
        rows = [Row(name, "remove", partial(self.filter, **removal)) for name, removal in active]
        if active:
            inverted = self.filters.inverted
            switch = partial(self.filter, inverted=not inverted)
            rows.append(Row("Show what the filters hide", "on" if inverted else "off", switch))
        if image := self.draft.step.image:
            without_example = self.draft.with_step(image=None)
            rows.append(Row(f"like {wording.example(image)}", "remove", partial(self.edit, without_example)))
        if self.hit:
            folder = self.hit.video.parent
            only_here = partial(self.filter, inside=(str(folder),))
            rows.append(Row("Only this hit's folder", wording.example(folder), only_here))
        return [
            *rows,
            Row("Only a folder, a file or a name pattern…", choose=self._ask_for_place),
            Row("Recorded from…", choose=partial(self._ask_for_date, "recorded_from")),
            Row("Recorded until…", choose=partial(self._ask_for_date, "recorded_until")),
        ]

    def _ask_for_place(self) -> Prompt:
        def accept(text: str) -> None:
            path, is_pattern = typed_path(text), re.search(r"[*?[]", text)
            self.filter(inside=(str(path) if path.exists() else text if is_pattern else f"*{text}*",))

        advice = "A folder, a file, a part of a name, or a pattern like *.mov."
        return Prompt("Search only in", accept, advice, paths=True)

    def _ask_for_date(self, bound: str) -> Prompt:
        def accept(text: str) -> None:
            self.filter(**{bound: typed_date(text, last=bound == "recorded_until")})

        return Prompt(bound.replace("_", " ").capitalize(), accept, "Like 2024, 2024-06 or 2024-06-30.")
