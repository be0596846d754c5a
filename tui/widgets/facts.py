"""What the preview says of a whole video."""

from pathlib import Path

from rich.filesize import decimal
from textual.strip import Strip

from shotfind.engine import Facts, Poster
from shotfind.tui.printable import clock, counted, printable
from shotfind.tui.state.archive import Archive
from shotfind.tui.widgets.drawing.text import Span, wrapped
from shotfind.tui.widgets.lines import Lines, Ui, shortened_path, text_line

_WORDS = {
    "embedded": "subtitles",
    "sidecar": "subtitles",
    "speech": "transcript",
    "screen": "text on screen",
    "chapter": "chapters",
}


def _in_words(facts: Facts) -> list[str]:
    words = ", ".join(dict.fromkeys(name for source, name in _WORDS.items() if source in facts.sources))
    about = [f"{counted(facts.shots, 'shot')} · {f'has {words}' if words else 'no words indexed'}"]
    if stream := facts.stream:
        sound = stream.sound_codec or "silent"
        rate = f"{float(stream.frame_rate):.2f}".rstrip("0").rstrip(".")
        about.insert(0, f"{stream.width}×{stream.height} · {rate} fps · {stream.codec}, {sound}")
    return about


class FactSheet(Lines):
    DEFAULT_CSS = "FactSheet { height: 1fr; display: none; }"

    def __init__(self, ui: Ui, archive: Archive) -> None:
        super().__init__(ui)
        self._archive = archive
        self._poster: Poster | None = None
        self._read: tuple[Path, Facts] | None = None

    def show(self, poster: Poster | None) -> None:
        """The file's header is read in the background, since its disk may be slow."""
        if poster == self._poster:
            return
        self._poster, jobs = poster, self._archive.file_jobs
        jobs.cancel(self)
        if poster and poster.key_frames:
            path = poster.video
            jobs.submit(self, lambda: (path, self._archive.video(path).facts()), self._present, lambda _: None)
        self.redraw()

    def _present(self, read: tuple[Path, Facts]) -> None:
        self._read = read
        self.redraw()

    def draw(self, width: int, height: int) -> list[Strip]:
        if (poster := self._poster) is None:
            return []
        theme, name = self.ui.theme, printable(poster.video.name)
        facts = self._read[1] if self._read and self._read[0] == poster.video else None
        path = shortened_path(printable(poster.video), width)
        rows: list[list[Span]] = [[(path[: -len(name)], theme.faint), (path[-len(name) :], theme.text)]]
        if poster.state != "ready":
            rows += wrapped([(poster.condition, theme.warning)], width, 3)
        first = [clock(poster.end) if poster.end else "", str(poster.recorded), decimal(facts.size) if facts else ""]
        for text in [" · ".join(filter(None, first)), *(_in_words(facts) if facts else ())]:
            rows += wrapped([(text, theme.text)], width, 2)
        if facts:
            rows.append([(self.ui.keymap.first("open"), theme.accent), (" shows its shots", theme.faint)])
        return [text_line(width, theme.text, row) for row in rows]
