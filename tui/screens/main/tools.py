"""The keys that open other screens."""

from pathlib import Path

from shotfind.engine import Frame, Poster, ShotfindError, SignatureParameters, SimilarOptions, read_wording
from shotfind.tui.screens.clips.basket import Basket
from shotfind.tui.screens.clips.baskets import Baskets
from shotfind.tui.screens.clips.export import export_basket
from shotfind.tui.screens.clips.transcript import TranscriptPage
from shotfind.tui.screens.clips.viewer import SecretViewer
from shotfind.tui.screens.duplicates import Duplicates
from shotfind.tui.screens.extras import ExtrasMenu
from shotfind.tui.screens.main.actions import Actions
from shotfind.tui.screens.prompt import Prompt, typed_path
from shotfind.tui.screens.similar.screen import Similar
from shotfind.tui.screens.tuner import Tuner
from shotfind.tui.screens.web import WebPictures
from shotfind.tui.state.practice import Task


class ToolActions(Actions):
    async def action_basket(self) -> None:
        await self.app.push_screen(Basket(self.ui, self.session))

    async def action_baskets(self) -> None:
        await self.app.push_screen(Baskets(self.ui, self.session.basket))

    async def action_transcript(self) -> None:
        def go_to(time: float | None) -> None:
            if time is not None:
                self.search.seek(time)

        if hit := self.search.moment:
            await self.app.push_screen(TranscriptPage(self.ui, self.session, hit), go_to)

    async def action_index_words(self) -> None:
        await self.app.push_screen(ExtrasMenu(self.ui, self.session))

    def action_export(self) -> None:
        export_basket(self.app, self.ui, self.session, or_else=self.search.hit)

    async def action_similar(self) -> None:
        if hit := self.search.hit:
            is_part = hit.start < hit.end and not isinstance(hit, Poster)
            await self._find_similar(hit.video, (hit.start, hit.end) if is_part else None)

    async def action_similar_to_file(self) -> None:
        def accept(text: str) -> None:
            if not (video := typed_path(text)).is_file():
                raise ShotfindError(f"there is no file {video}: give a video's path")
            self.app.call_later(self._find_similar, video, None)  # once the prompt has closed

        advice = "It need not be in the library."
        await self.app.push_screen(Prompt(self.ui, "Find videos like", accept, advice, paths=True))

    async def _find_similar(self, video: Path, scene: tuple[float, float] | None) -> None:
        options = SimilarOptions(inside=self.archive.limits.inside)
        await self.app.push_screen(Similar(self.ui, self.session, video, options, scene), self._go_to)

    async def action_duplicates(self) -> None:
        await self.app.push_screen(Duplicates(self.ui, self.session), self._go_to)

    def _go_to(self, frame: Frame | None) -> None:
        if frame:
            self.search.go_to(frame)

    async def action_web_pictures(self) -> None:
        def search_by(url: str | None) -> None:
            if url:
                self.search.edit(self.draft.with_step(image=url))

        wanted, unwanted, quoted = read_wording(self.draft.step.text)  # the names after `in:` are private
        if words := " ".join([wanted, *(f'"{one}"' for one in quoted), *(f'-"{one}"' for one in unwanted)]).strip():
            await self.app.push_screen(WebPictures(self.ui, self.session, words), search_by)
        else:
            self.app.notify("Type some words first: they are what Wikimedia Commons is asked for.")

    def action_tune(self) -> None:
        def tune(parameters: SignatureParameters) -> None:
            self.app.push_screen(Tuner(self.ui, self.archive, parameters), retune)

        def retune(parameters: SignatureParameters | None) -> None:
            if parameters:
                self.app.notify("Extracting every signature again. Searches use the old ones until then.")
                self.archive.retune(parameters, lambda: self.app.notify("The library has its new signatures."))

        self.archive.quick_jobs.submit("tune", lambda: self.archive.library.signature_parameters, tune)

    def action_practice(self) -> None:
        def play(task: Task) -> None:
            self.app.push_screen(SecretViewer(self.ui, self.session, task))

        async def begin(task: Task) -> None:
            await self.app.run_action("screen.go('text')")
            play(task)

        if self.session.practice.task:
            play(self.session.practice.task)
        else:
            self.session.practice.begin(lambda task: self.app.call_next(begin, task))

    def action_submit(self) -> None:
        if self.session.practice.task is None:
            self.app.notify(f"Submissions belong to practice: start it with {self.ui.keymap.first('practice')}.")
        elif hit := self.search.hit:
            self.session.practice.submit(hit.frame)

    def action_give_up(self) -> None:
        self.session.practice.end()
