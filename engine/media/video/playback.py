"""A video's frames from some time on, whatever its format makes of a seek."""

import math
from collections.abc import Generator, Iterator
from contextlib import closing
from functools import partial

from shotfind.engine.errors import UnreadableVideo
from shotfind.engine.media.pictures.framing import Pixels
from shotfind.engine.media.video.container import open_video
from shotfind.engine.media.video.decoder import Decoded, Decoder
from shotfind.engine.media.video.footage import FRAME_TOLERANCE, Footage
from shotfind.engine.media.video.renderer import Renderer
from shotfind.engine.media.video.sampling import EPSILON, Plan, frames_from, without_deblocking

RUN_UPS = (0, 3, 12, 60, math.inf)  # seconds; many formats seek to somewhat after the time asked for
WORTH_SEEKING = 2  # seconds
MAX_WARM_UP = 12  # seconds; a stream that refreshes gradually gives no picture for a while


class Playback:
    """A video's frames from no later than the one on show at `start`."""

    def __init__(self, footage: Footage, start: float, plan: Plan, gpu: int | None = None) -> None:
        self._footage, self._start, self._plan, self._gpu = footage, start, plan, gpu
        self._decoder: Decoder | None = None

    @property
    def damage(self) -> str | None:
        return self._decoder.damage if self._decoder else None

    @property
    def end(self) -> float:
        """How far the pictures read so far stay on show."""
        return self._decoder.end if self._decoder else 0.0

    def is_damaged(self, start: float, end: float) -> bool:
        """Whether data that belongs between these times was found to be unreadable."""
        return self._decoder is not None and any(start <= time <= end for time in self._decoder.packets.damaged_times)

    def showings(self) -> Generator[tuple[Decoded, float | None]]:
        """Each frame with the time at which the next replaces it. The last has None."""
        for run_up in RUN_UPS:
            with open_video(self._footage.path, self._gpu) as container:
                self._decoder = Decoder(container, self._footage, self._plan, on_gpu=self._gpu is not None)
                warm_up = min(run_up / 3, MAX_WARM_UP)
                frames = self._decoder.frames(max(self._start - warm_up, 0), run_up - warm_up)
                shown = next(frames, None)
                if run_up < self._start and (shown is None or shown.time > self._start):
                    continue
                if shown:
                    for following in frames:
                        yield shown, following.time
                        shown = following
                    yield shown, None
                return


class FrameReader:
    """Frames from here and there. It reads on to one that is a little later, and seeks to any other."""

    def __init__(self, footage: Footage, gpu: int | None = None, deblocks: bool = True) -> None:
        self._footage, self._gpu, self._deblocks = footage, gpu, deblocks
        self._showings: Generator[tuple[Decoded, float | None]] | None = None
        self._reached = 0.0

    def between(self, start: float, end: float) -> Iterator[Decoded]:
        """From the frame on show at `start` to that on show at `end`."""
        start, end = start + EPSILON, end + EPSILON
        is_far = self._footage.seekable and start > self._reached + WORTH_SEEKING
        if self._showings is None or start < self._reached or is_far:
            self.close()
            exact = partial(frames_from, start)
            plan = exact if self._deblocks else partial(without_deblocking, exact)
            self._showings = Playback(self._footage, start, plan, self._gpu).showings()
        for decoded, replaced in self._showings:
            self._reached = math.inf if replaced is None else replaced
            if self._reached > start:
                yield decoded
            if self._reached > end:
                return
        raise UnreadableVideo(f"the frames at {start:.0f} s could not be read a second time")

    def close(self) -> None:
        if self._showings:
            self._showings.close()


def frames(footage: Footage, start: float, max_side: int | None = None) -> Generator[tuple[float, Pixels]]:
    """Times and pictures, from the frame on show at `start`. Past the end, that is the last frame."""
    renderer = Renderer(footage.orientation, footage.crop)
    start += FRAME_TOLERANCE
    with closing(Playback(footage, start, partial(frames_from, start)).showings()) as showings:
        for decoded, replaced in showings:
            if replaced is None or replaced > start:
                yield decoded.time, renderer.picture(decoded, max_side)
