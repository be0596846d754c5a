"""Every frame of a video from some time on, for previews and playback."""

from collections.abc import Generator
from contextlib import closing
from functools import partial

from shotfind.engine.media.decoder import Playback
from shotfind.engine.media.footage import Footage
from shotfind.engine.media.framing import Pixels
from shotfind.engine.media.renderer import Renderer
from shotfind.engine.media.skipping import frames_from

SLACK = 0.002  # seconds; a time that was rounded, or stored as float32, still means its frame


def frames(footage: Footage, start: float, max_side: int | None = None) -> Generator[tuple[float, Pixels]]:
    """Times and pictures, from the frame on show at `start`. Past the end, that is the last frame."""
    renderer = Renderer(footage.orientation, footage.crop)
    start += SLACK
    with closing(Playback(footage, start, partial(frames_from, start)).showings()) as showings:
        for decoded, replaced in showings:
            if replaced is None or replaced > start:
                yield decoded.time, renderer.picture(decoded, max_side)
