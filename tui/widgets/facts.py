"""What the preview says of a whole video."""

from pathlib import Path

from rich.filesize import decimal
from textual.strip import Strip

from shotfind.engine import Facts, Poster
from shotfind.tui.printable import clock, counted
from shotfind.tui.state.archive import Archive
from shotfind.tui.widgets.drawing.text import wrapped
from shotfind.tui.widgets.lines import Lines, Ui, path_spans, text_line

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
        self._can_open = False
        self._read: tuple[Path, Facts] | None = None

    def show(self, poster: Poster | None, can_open: bool) -> None:
        before, self._poster, self._can_open = self._poster, poster, can_open
        if poster != before:
            self._read_facts(poster)
        self.redraw()

    def _read_facts(self, poster: Poster | None) -> None:
        """In the background, since the file's disk may be slow."""
        jobs = self._archive.file_jobs
        jobs.cancel(self)
        if poster and poster.key_frames:
            path = poster.video
            jobs.submit(self, lambda: (path, self._archive.video(path).facts()), self._present, lambda _: None)

    def _present(self, read: tuple[Path, Facts]) -> None:
        self._read = read
        self.redraw()

    def draw(self, width: int, height: int) -> list[Strip]:
        if (poster := self._poster) is None:
            return []
        theme = self.ui.theme
        facts = self._read[1] if self._read and self._read[0] == poster.video else None
        rows = [path_spans(poster.video, width, theme)]
        if poster.condition == "pending" and poster.key_frames:  # nothing is wrong with it
            rows += wrapped([("pending: indexed only in part so far", theme.faint)], width, 2)
        elif poster.state != "ready":
            rows += wrapped([(poster.condition, theme.warning)], width, 3)
        first = [clock(poster.end) if poster.end else "", str(poster.recorded), decimal(facts.size) if facts else ""]
        for text in [" · ".join(filter(None, first)), *(_in_words(facts) if facts else ())]:
            rows += wrapped([(text, theme.text)], width, 2)
        if facts and self._can_open:
            rows.append([(self.ui.keymap.first("open"), theme.accent), (" shows its shots", theme.faint)])
        return [text_line(width, theme.text, row) for row in rows]
