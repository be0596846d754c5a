"""Results under contrasting weights: the user picks the good rows, and the weights converge (LxTube §IV.C)."""

from dataclasses import replace
from pathlib import Path

from shotfind.engine import Frame, Library, Match, SimilarOptions, SimilarResults, WeightFeedback, Weights
from shotfind.tui.screens.menu import Row
from shotfind.tui.screens.page import ListPage
from shotfind.tui.screens.similar.options import DESCRIPTOR_NAMES, in_words
from shotfind.tui.state.jobs import JobThread
from shotfind.tui.state.layout import GAP, picture_width
from shotfind.tui.widgets.lines import Ui
from shotfind.tui.widgets.picture_grid import Card

_LETTERS = "ABCD"


class Trials(ListPage[Weights]):
    """Its answer is the weights, once they have converged."""

    keyset = "trials"

    def __init__(self, ui: Ui, library: Library, video: Path, options: SimilarOptions, thread: JobThread) -> None:
        super().__init__(ui)
        self._library = library
        self._video, self._options, self._thread = video, replace(options, mode="videos"), thread
        self.feedback, self._round = WeightFeedback(), 1
        self.found: list[SimilarResults] = []  # for each trial
        self._good: set[int] = set()

    def on_mount(self) -> None:
        self._search()

    def on_unmount(self) -> None:
        self._thread.cancel(self)
        self.found = []  # they hold library files open

    def _search(self) -> None:
        def search() -> list[SimilarResults]:
            return [self._library.similar(self._video, replace(self._options, weights=one)) for one in trials]

        def show(found: list[SimilarResults]) -> None:
            self.found = found
            self.pictures.explain("No other video is there to compare with.")
            self.present()

        trials, self.found, self._good = self.feedback.trials, [], set()
        self.pictures.explain("Searching…")
        self._thread.submit(self, search, show, self.pictures.explain)
        self.present()

    def present(self) -> None:
        weights = in_words(self.feedback.trials[self.list.cursor])
        self.banner.show(f"Round {self._round}", "Tick the good rows", weights)
        names = enumerate(DESCRIPTOR_NAMES.values())
        self.list.show([Row(f"{self._box(trial)} more {name}") for trial, name in names])
        if any(self.found):
            width, height = self.pictures.size
            columns = max(1, round(width / (picture_width(height // len(self.found) - 1) + GAP)))
            rows = [[self._card(trial, m) for m in found[:columns]] for trial, found in enumerate(self.found)]
            self.pictures.show(rows, columns)

    def _box(self, trial: int) -> str:
        return f"[{'x' if trial in self._good else ' '}] {_LETTERS[trial]}"

    def _card(self, trial: int, match: Match) -> Card:
        time = match.pairs[len(match.pairs) // 2].time if match.pairs else match.start
        caption = f"{_LETTERS[trial]} {match.video.stem}", "✓" * (trial in self._good)
        return self.card_of(Frame(match.video, time))._replace(captions=[caption], selected=trial == self.list.cursor)

    def move_sideways(self, direction: int) -> None:
        self._good = self._good | {self.list.cursor} if direction > 0 else self._good - {self.list.cursor}

    def action_tick(self) -> None:
        self.action_move(-1 if self.list.cursor in self._good else 1, 0)

    def action_point(self, row: int, column: int) -> None:
        self.list.cursor = row
        self.action_tick()

    def action_next_round(self) -> None:
        self.feedback = self.feedback.pick(self._good or {self.list.cursor})
        if self.feedback.converged:
            self.notify(in_words(self.feedback.weights), title="Weights")
            self.finish(self.feedback.weights)
        else:
            self._round += 1
            self._search()
