"""The query being edited. Every edit returns a new draft, so the history is a list of drafts."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

from shotfind.engine import MODALITY_NAMES, Frame, Importance, Modality, Query, Step
from shotfind.tui.state.query.view import Request, View, describes_nothing


@dataclass(frozen=True)
class Draft:
    query: Query
    step_index: int = 0  # the step that sketches, examples and feedback go to
    novice: bool = False
    changed: Modality | None = None  # the modality that was edited last
    view: View = field(default_factory=View)
    opened_from: Draft | None = field(default=None, compare=False)  # where going back leads

    @property
    def step(self) -> Step:
        return self.query.steps[self.step_index]

    @property
    def modalities(self) -> list[Modality]:
        return [modality for modality in MODALITY_NAMES if modality in self.query.parts]

    @property
    def searched(self) -> Query:
        """The query to run. For novices only the last-changed modality counts (thesis §6.4.2)."""
        if not self.novice or self.changed is None or self.changed not in self.modalities:
            return self.query
        kept = {self.changed, "said", "written"} if self.changed == "text" else {self.changed}  # quoted words are typed
        weights = {name: value * (name in kept) for name, value in vars(self.query.importance).items()}
        return replace(self.query, importance=Importance(**weights))

    @property
    def request(self) -> Request:
        return Request(self.searched, self.view if describes_nothing(self.query) else None)

    @property
    def outermost(self) -> Draft:
        """Where going back ends."""
        return self.opened_from.outermost if self.opened_from else self

    def with_query(self, query: Query) -> Draft:
        before, after = self.query.parts, query.parts
        changed = next((name for name in after if after[name] != before.get(name)), self.changed)
        return replace(self, query=query, step_index=min(self.step_index, len(query.steps) - 1), changed=changed)

    def with_options(self, **changes: Any) -> Draft:
        return self.with_query(replace(self.query, **changes))

    def with_filters(self, **changes: Any) -> Draft:
        return self.with_options(filters=replace(self.query.filters, **changes))

    def with_step(self, **changes: Any) -> Draft:
        steps = list(self.query.steps)
        steps[self.step_index] = replace(self.step, **changes)
        return self.with_options(steps=tuple(steps))

    def with_feedback(self, frame: Frame, *, closer: bool) -> Draft:
        """Judge a frame closer or further; the same verdict again takes it back."""
        same, other = ("closer", "further") if closer else ("further", "closer")
        frames: tuple[Frame, ...] = getattr(self.step, same)
        toggled = without(frames, frame) if frame in frames else (*frames, frame)
        return self.with_step(**{same: toggled, other: without(getattr(self.step, other), frame)})

    def add_step(self) -> Draft:
        steps, new = self.query.steps, self.step_index + 1
        return replace(self.with_options(steps=(*steps[:new], Step(), *steps[new:])), step_index=new)

    def remove_step(self) -> Draft:
        steps = self.query.steps
        return self.with_options(steps=(*steps[: self.step_index], *steps[self.step_index + 1 :]) or (Step(),))

    def at_step(self, step_index: int) -> Draft:
        return replace(self, step_index=step_index % len(self.query.steps))


def without(things: tuple[Any, ...], thing: object) -> tuple[Any, ...]:
    return tuple(other for other in things if other != thing)
