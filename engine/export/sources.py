"""The videos that clips are cut from, and whether they hold what the clips ask for."""

import math
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from shotfind.engine.errors import ShotfindError, UnreadableVideo
from shotfind.engine.export.clip import MAX_SECONDS, Clip
from shotfind.engine.media.pictures.framing import Pixels
from shotfind.engine.media.video.container import open_video
from shotfind.engine.media.video.footage import FRAME_TOLERANCE, Footage
from shotfind.engine.media.video.packets import Packets
from shotfind.engine.media.video.playback import Playback
from shotfind.engine.media.video.probe import probe
from shotfind.engine.media.video.renderer import Renderer
from shotfind.engine.media.video.sampling import frames_from

MAX_LOSS = 0.5  # seconds of pictures that damage may take from a clip; more is an error
RUN_UP = 12  # seconds; encoders put codec key-frames up to 10 s apart
MAX_REORDERING = 32  # frames; none is stored further than this from where it is shown
SOUND_PADDING = 0.1  # seconds by which sound may outlast the pictures just to fill its last packets


class Showing(NamedTuple):
    start: float
    end: float
    picture: Pixels


class StoredFrame(NamedTuple):
    time: float
    length: float


# The frames in their stored order, from the codec key-frame for a time to well past it.
FramesNear = Callable[[float], list[StoredFrame]]


def source(video: Path) -> Footage:
    """The whole frame, with any black bars that searching leaves out."""
    with reading(video):
        return probe(video, keep_bars=True)


def sources(clips: list[Clip]) -> dict[Path, Footage]:
    """Checks every clip, so that a missing drive or a file that is cut short stops an export before it has begun."""
    footage = {}
    for path, own in by_video(clips).items():
        video = footage[path] = source(path)
        if video.complete is False:
            end_of_pictures(video, own)
        elif video.duration is not None:
            _check_start(video, max(clip.start for clip in own), video.duration)
    return footage


def by_video(clips: list[Clip]) -> dict[Path, list[Clip]]:
    grouped = defaultdict(list)
    for clip in clips:
        grouped[clip.video].append(clip)
    return grouped


def frames_before(footage: Footage, time: float) -> float:
    """Editors number frames from the first picture."""
    return (time - footage.first_picture) * float(footage.frame_rate)


def frame_on_show(footage: Footage, time: float) -> int:
    return max(math.floor(frames_before(footage, time + FRAME_TOLERANCE)), 0)


def with_handles(footage: Footage, clip: Clip, seconds: float) -> Clip:
    """Longer by the same number of whole frames at both ends, as far as the video has them."""
    handle = float(round(seconds * footage.frame_rate) / footage.frame_rate)
    start = min(clip.start, max(clip.start - handle, footage.first_picture, 0))
    end = max(clip.end, min(clip.end + handle, footage.duration or MAX_SECONDS - 1))
    return replace(clip, start=start, end=end)


@contextmanager
def stored_frames(footage: Footage) -> Iterator[FramesNear]:
    """Reads without decoding. An hour's index takes longer to load than a clip to read, so the file stays open."""

    def near(time: float) -> list[StoredFrame]:
        time, frames = max(time, footage.first_picture) + FRAME_TOLERANCE, list[StoredFrame]()
        for run_up in (0, RUN_UP, math.inf):  # a seek may land too late
            with nullcontext(kept) if footage.seekable and time > run_up else open_video(footage.path) as container:
                packets, frames, later = Packets(container, footage), [], 0
                for shown, packet in packets.from_time(time, run_up):
                    frames.append(StoredFrame(shown, packets.clock.length(packet)))
                    later += shown > time
                    if later > MAX_REORDERING:
                        break
            if frames and frames[0].time <= time:
                break
        return frames

    with reading(Path(footage.path)), open_video(footage.path) as kept:
        yield near


def showings(footage: Footage, clip: Clip) -> Generator[Showing]:
    """When each of a clip's frames comes and goes. A cut keeps a frame whole, unless it is held for long."""
    period, first = 1 / float(footage.frame_rate), clip.start + FRAME_TOLERANCE
    playback = Playback(footage, first, partial(frames_from, first))
    renderer, start = Renderer(footage.orientation, footage.crop), None
    with reading(clip.video), closing(playback.showings()) as frames:
        for decoded, replaced in frames:
            if replaced is not None and replaced <= first:
                continue
            if start is None:
                start = decoded.time if abs(clip.start - decoded.time) < period else clip.start
            is_last = replaced is None or replaced >= clip.end - FRAME_TOLERANCE
            if replaced is None:
                _check_ending(footage, clip, playback)
                replaced = _last_moment(footage, playback, start + period)
            elif _is_frozen(playback, min(decoded.time, start), replaced, clip, period):
                raise UnreadableVideo(f"it is damaged from {min(decoded.time, start):.1f} s to {replaced:.1f} s")
            end = replaced if replaced - clip.end < period else max(clip.end, start + period)
            yield Showing(start, end, renderer.picture(decoded, None))
            if is_last:
                return
            start = replaced
        raise UnreadableVideo("none of its frames can be decoded")


def first_picture(footage: Footage, clip: Clip) -> Pixels:
    with closing(showings(footage, clip)) as frames:
        return next(frames).picture


def end_of_pictures(footage: Footage, clips: list[Clip]) -> float:
    """When the video's last picture goes. Raises if damage has taken what one of the clips asks for."""
    last = footage.duration or MAX_SECONDS
    playback = Playback(footage, last, partial(frames_from, last))
    with reading(Path(footage.path)):
        ending = deque(playback.showings(), maxlen=1)
        for clip in clips:
            _check_ending(footage, clip, playback)
    return _last_moment(footage, playback, ending[0][0].time + 1 / float(footage.frame_rate) if ending else 0)


@contextmanager
def reading(video: Path) -> Iterator[None]:
    try:
        yield
    except (UnreadableVideo, MemoryError) as error:
        raise ShotfindError(f"cannot export from {video}: {error or 'out of memory'}") from error


def _is_frozen(playback: Playback, shown: float, replaced: float, clip: Clip, period: float) -> bool:
    """Whether a frame stays on show for too long because those after it were lost."""
    is_long = min(replaced, clip.end) - shown > period + MAX_LOSS
    return is_long and playback.is_damaged(shown, replaced + MAX_LOSS)


def _check_ending(footage: Footage, clip: Clip, playback: Playback) -> None:
    """For a playback that has reached the end of what can be read."""
    end = playback.end
    if not (playback.damage and (footage.complete is False or (footage.duration or 0) > end + MAX_LOSS)):
        _check_start(footage, clip.start, footage.duration or end)
    elif clip.start > end or clip.end > end + MAX_LOSS:
        raise UnreadableVideo(f"it has no pictures after {end:.1f} s ({playback.damage}): end the clip before that")


def _check_start(footage: Footage, start: float, end: float) -> None:
    if start > end + FRAME_TOLERANCE:
        raise ShotfindError(f"{footage.path} ends at {end:g} s, before {start:g} s: search again")


def _last_moment(footage: Footage, playback: Playback, frame_end: float) -> float:
    """The last picture of a healthy video stays while its sound runs on."""
    duration = footage.duration or 0
    return duration if not playback.damage and duration > frame_end + SOUND_PADDING else frame_end
