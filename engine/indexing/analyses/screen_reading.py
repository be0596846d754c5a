"""The work of the screen-text analysis: a span of a video to the lines that stand in its pictures."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import closing
from functools import cache, partial

from shotfind.engine.descriptors.writing import tickers
from shotfind.engine.descriptors.writing.frame import Frame
from shotfind.engine.descriptors.writing.sightings import STEP, join
from shotfind.engine.descriptors.writing.tracker import Reader, Tracker
from shotfind.engine.indexing.workers.pool import current_worker
from shotfind.engine.line import Line
from shotfind.engine.media.video.footage import Footage
from shotfind.engine.media.video.playback import Playback
from shotfind.engine.media.video.renderer import Renderer
from shotfind.engine.media.video.sampling import Sampling, sampled_frames
from shotfind.engine.zones import Box

_MAX_SIDE = 1920
_PATIENCE = 120  # seconds, for a screenful of small print on a busy core
_STEPS = Sampling(STEP, motion=False)


def read_span(footage: Footage, start: float, end: float, reader: Reader) -> list[Line]:
    """The frame at `end` is read too, so a line that crosses from one span to the next is in both."""
    sightings = Tracker(reader).sightings(_frames(footage, start, end))
    return [
        Line(line.start, line.end, line.reading.text, "screen", box=_rounded(*line.box))
        for line in join(tickers.unroll(sightings, start, end))
    ]


def _frames(footage: Footage, start: float, end: float) -> Iterator[Frame]:
    """The first of each step, or else the one that stays on show. One more step marks the end."""
    renderer = Renderer(footage.orientation, footage.crop)
    playback = Playback(footage, start, partial(sampled_frames, _STEPS))
    heartbeat = current_worker.get().heartbeat
    step = _STEPS.first_slot_from(start)
    last = _STEPS.first_slot_from(end) + 1 if end < math.inf else math.inf
    with closing(playback.showings()) as showings:
        for decoded, replaced in showings:
            heartbeat(_PATIENCE)
            own = _STEPS.slot(decoded.time)
            stop = _STEPS.first_slot_from(playback.end) + 1 if replaced is None else _STEPS.slot(replaced)
            picture = cache(partial(renderer.picture, decoded, _MAX_SIDE))
            while step < max(stop, own + 1):
                if step > last:
                    return
                time = max(decoded.time, step * STEP)
                yield Frame(time if replaced is not None else min(time, playback.end), picture)
                heartbeat(_PATIENCE)
                step += 1


def _rounded(left: float, top: float, right: float, bottom: float) -> Box:
    return round(left, 3), round(top, 3), round(right, 3), round(bottom, 3)
