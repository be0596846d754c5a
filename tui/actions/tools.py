"""The screens that lead back to a search: similar videos, web pictures, and the signature tuner."""

from bisect import bisect_right
from functools import partial
from pathlib import Path

from shotfind.engine import Filters, Frame, Query, ShotfindError, SignatureParameters, SimilarOptions
from shotfind.tui.screens.prompt import Prompt, typed_path
from shotfind.tui.screens.search import SearchScreen
from shotfind.tui.screens.similar import Similar
from shotfind.tui.screens.tuner import Tuner
from shotfind.tui.screens.web import WebPictures


class ToolActions(SearchScreen):
    def go_to(self, frame: Frame | None) -> None:
        """List the scenes of its video, with the cursor on the frame. Undo brings the search back."""

        def seek(_: None) -> None:
            browsing = self.view.browsing
            if frame and browsing.hit and browsing.hit.video == frame.video:
                browsing.rank = max(bisect_right(browsing.hits, frame.time, key=lambda hit: hit.start) - 1, 0)
                self.view.seek(frame.time)

        if frame:
            self.edit(self.draft.with_query(Query(filters=Filters(inside=(str(frame.video),)))))
            self.app.engine.submit("go to", lambda: None, seek)  # its turn comes after that search

    async def action_similar(self) -> None:
        if hit := self.hit:
            await self._find_similar(hit.video, (hit.start, hit.end) if hit.start < hit.end else None)

    async def action_similar_to_file(self) -> None:
        def accept(text: str) -> None:
            if not (video := typed_path(text)).is_file():
                raise ShotfindError(f"there is no file {video}: give a video's path")
            self.app.call_later(self._find_similar, video, None)  # once the prompt has closed

        await self.app.push_screen(Prompt("Find videos like", accept, "It need not be in the library.", paths=True))

    async def _find_similar(self, video: Path, scene: tuple[float, float] | None) -> None:
        await self.app.push_screen(Similar(video, SimilarOptions(inside=self.app.limits.inside), scene), self.go_to)

    async def action_web_pictures(self) -> None:
        def search_by(url: str | None) -> None:
            if url:
                self.edit(self.draft.with_step(image=url))

        if words := self.draft.step.text:
            await self.app.push_screen(WebPictures(words), search_by)
        else:
            self.notify("Type some words first: they are what Wikimedia Commons is asked for.")

    async def action_tune(self) -> None:
        await self.app.push_screen(Tuner(self.app.library.signature_parameters), self._retune)

    def _retune(self, parameters: SignatureParameters | None) -> None:
        def done(_: None) -> None:
            self.notify("The library has its new signatures.")
            self.app.easel.thumbnails.library_changed()
            self.search("follow")

        if parameters:
            self.notify("Extracting every signature again. Searches use the old ones until then.")
            self.app.chores.submit("retune", partial(self.app.library.retune, parameters), done)
