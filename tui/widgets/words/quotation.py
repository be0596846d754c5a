"""A hit's line, as the list of results quotes it: amid the lines around it, with the match highlighted."""

from typing import NamedTuple

from rich.cells import cell_len

from shotfind.engine import Hit, IndexedVideo
from shotfind.tui.widgets.drawing.text import Span, highlighted, wrapped
from shotfind.tui.widgets.drawing.theme import Theme

_NEAR = 15.0  # seconds, within which other sentences are a line's context


class Context(NamedTuple):
    before: str = ""
    after: str = ""


def context_of(hit: Hit, video: IndexedVideo) -> Context:
    """Of a sentence, what is said before and after it. Of text on screen, the rest of the frame's."""
    if hit.kind == "said":
        near = [line for line in video.lines(hit.start - _NEAR, hit.end + _NEAR) if line.source == hit.source]
        before, after = (line for line in near if line.start < hit.start), (one for one in near if one.start >= hit.end)
        return Context(*(" ".join(line.text for line in lines) for lines in (before, after)))
    if hit.kind == "written" and hit.box:
        others = [line for line in video.lines_at(hit.time) if line.box and line.text not in (hit.words or "")]
        above = [line for line in others if line.box and line.box[1] < hit.box[1]]
        return Context(
            "".join(f"{line.text} · " for line in above).rstrip(),
            "".join(f" · {line.text}" for line in others[len(above) :]).lstrip(),
        )
    return Context()


def quotation(hit: Hit, context: Context, theme: Theme, width: int, height: int) -> list[list[Span]]:
    """The line comes first, and its context shares the room that is left."""
    words = hit.words or ""
    own = highlighted(words, hit.highlights, theme.text, theme.match)
    if len(rows := wrapped(own, width, height)) + 2 <= height:  # with a row for each, the eye finds the line at once
        texts = _end_of(context.before.strip(" ·"), width - 1), context.after.strip(" ·")
        above, below = (wrapped([(text, theme.faint)], width, 1) for text in texts)
        return [*above, *rows, *below]
    spare = (width - 6) * height - cell_len(words)  # wrapping wastes a part of each row
    before = _end_of(context.before, spare // 2 if context.after else spare)
    focus = len(before) + (hit.highlights[0][1] - 1 if hit.highlights else 0)
    return wrapped([(before, theme.faint), *own, (f" {context.after}", theme.faint)], width, height, focus)


def _end_of(text: str, width: int) -> str:
    """As many of its last words as fit, and a space."""
    words, kept = text.split(), list[str]()
    while words and (width := width - cell_len(words[-1]) - 1) > 0:
        kept.insert(0, f"{words.pop()} ")
    return "…" * bool(kept and words) + "".join(kept).removeprefix("· ")
