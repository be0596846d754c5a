"""What is written in the picture: slides, captions, signs and credits."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from difflib import get_close_matches
from functools import cache
from typing import TYPE_CHECKING

from shotfind.engine.indexing.analysis import LineAnalysis, Run
from shotfind.engine.indexing.identity import reading
from shotfind.engine.line import Line
from shotfind.engine.media.discovery import FoundFile
from shotfind.engine.store.results import Due
from shotfind.engine.store.words import lines

if TYPE_CHECKING:
    from shotfind.engine.models.ocr import Ocr

_SAME_FRAME = 0.19  # seconds


class ScreenText(LineAnalysis):
    name = "screen text"
    source = stage = "screen"
    option = "screen_text"
    core_seconds = 0.1  # measured: 0.07 on small films, and 0.12 at 1080p
    span_seconds = 120

    def read(self, file: FoundFile, start: float, end: float) -> list[Line]:
        from shotfind.engine.indexing.analyses.screen_reading import read_span
        from shotfind.engine.media.video.probe import probe

        with reading(file):
            return read_span(probe(file.path), start, end, _ocr())

    def store(self, run: Run, video: Due, span: tuple[float, float], found: Iterable[Line]) -> None:
        on_show = lines.of_video(run.writer.catalogue, video.id, span[0], span[0])
        earlier = {line.text for line in on_show if line.source == self.source and line.start < span[0]}
        super().store(run, video, span, spelt_as_before(list(found), earlier, span[0]))


def spelt_as_before(found: list[Line], earlier: set[str], seam: float) -> list[Line]:
    """Both spans read the frame at their seam. The store joins the lines that they spell alike."""
    unmatched = earlier - {line.text for line in found if line.start < seam + _SAME_FRAME}

    def respelt(line: Line) -> Line:
        is_open = line.start < seam + _SAME_FRAME and line.text not in earlier
        for text in get_close_matches(line.text, unmatched, n=1, cutoff=0.8) if is_open else ():
            unmatched.remove(text)
            return replace(line, text=text)
        return line

    return [respelt(line) for line in found]


@cache
def _ocr() -> Ocr:
    from shotfind.engine.models.ocr import Ocr

    return Ocr()
