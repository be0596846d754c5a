"""A contact sheet: one HTML file that holds its own pictures, and runs and fetches nothing."""

import base64
import html
import io
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from PIL import Image

from shotfind.engine.errors import ShotfindError
from shotfind.engine.export.clip import Clip, clock
from shotfind.engine.export.legible import legible
from shotfind.engine.export.sources import first_picture, source
from shotfind.engine.export.timecode import reel, timecode_at
from shotfind.engine.media.video.footage import Footage

PICTURE_SIDE = 640  # pixels
HEAD = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
:root { color-scheme: light dark; font: 15px/1.4 system-ui, sans-serif; }
body { margin: 2rem; }
h1 { margin: 0; font-size: 1.6rem; }
main { display: grid; grid-template-columns: repeat(auto-fill, minmax(300px, 1fr)); gap: 1.5rem; margin-top: 1.5rem; }
figure { margin: 0; break-inside: avoid; }
img, .missing { display: block; width: 100%; aspect-ratio: 16 / 9; object-fit: contain; background: #000; }
.missing { display: grid; place-content: center; color: #ccc; }
p { margin: 0.25rem 0 0; white-space: pre-wrap; overflow-wrap: anywhere; }
.file { font-weight: 600; }
.times, .folder, .summary { font-size: 0.85rem; opacity: 0.7; font-variant-numeric: tabular-nums; }
.words { font-style: italic; }
.note { padding-left: 0.5rem; border-left: 3px solid #e0a000; }
@media print { body { margin: 0; font-size: 9pt; } main { grid-template-columns: repeat(3, 1fr); } }
</style>
"""


def write_sheet(clips: list[Clip], name: str, remark: Callable[[str], None], path: Path) -> Iterator[float]:
    """Yields the fraction that is done. A video that cannot be read is listed without a picture."""
    footage_of, reel_of, problems = cache(source), cache(reel), dict[str, None]()
    title = _text(name or "Contact sheet")
    summary = f"{len(clips):,} clip{'s' * (len(clips) != 1)} · {clock(sum(clip.end - clip.start for clip in clips))}"
    with path.open("w", encoding="utf-8") as sheet:
        sheet.write(f"{HEAD}<title>{title}</title>\n</head>\n<body>\n<h1>{title}</h1>\n")
        sheet.write(f'<p class="summary">{summary}</p>\n<main>\n')
        for number, clip in enumerate(clips, 1):
            try:
                footage = footage_of(clip.video)
                picture, timecode = _picture(footage, clip), timecode_at(footage, reel_of(footage), clip.start)
            except ShotfindError as error:
                problems[f"the sheet lacks a picture: {error}"] = None
                picture, timecode = '<div class="missing">No picture</div>', None
            caption = _caption(number, clip, timecode)
            sheet.write(f"<figure>\n{picture}\n<figcaption>\n{caption}</figcaption>\n</figure>\n")
            yield number / (len(clips) + 1)
        sheet.write("</main>\n</body>\n</html>\n")
    for problem in problems:
        remark(problem)


def _picture(footage: Footage, clip: Clip) -> str:
    image, jpeg = Image.fromarray(first_picture(footage, clip.still())), io.BytesIO()
    image.thumbnail((PICTURE_SIDE, PICTURE_SIDE))
    image.save(jpeg, "jpeg", quality=80)
    data = base64.b64encode(jpeg.getvalue()).decode()
    return f'<img alt="The frame at {clock(clip.still().time)}" src="data:image/jpeg;base64,{data}">'


def _caption(number: int, clip: Clip, timecode: str | None) -> str:
    times = f"{clock(clip.start)} – {clock(clip.end)} · {clip.end - clip.start:,.1f} s"
    lines = {
        "file": f"{number}. {clip.video.name}",
        "times": f"{times} · TC {timecode}" if timecode else times,
        "folder": str(clip.video.parent),
        "words": clip.words,
        "note": clip.note,
    }
    return "".join(f'<p class="{kind}" dir="auto">{_text(line)}</p>\n' for kind, line in lines.items() if line)


def _text(text: str) -> str:
    return html.escape(legible(text))
