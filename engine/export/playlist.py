"""Clips as a playlist in mpv's EDL format, which counts in a file's own timestamps and not from its start."""

import os
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from shotfind.engine.errors import ShotfindError, UnreadableVideo
from shotfind.engine.export.clip import Clip
from shotfind.engine.export.sources import by_video
from shotfind.engine.media.video.clock import BROADCAST_FORMATS
from shotfind.engine.media.video.container import clock_origin, format_name, open_video
from shotfind.engine.media.video.footage import FRAME_TOLERANCE, Footage
from shotfind.engine.media.video.packets import Packets
from shotfind.engine.media.video.probe import probe

BROADCAST_ENDINGS = (".ts", ".mts", ".m2ts", ".m2t", ".tp", ".trp", ".tod", ".mod", ".mpg", ".mpeg", ".vob")
MAX_LATE_START = 0.5  # seconds
RUN_UP = 12  # seconds; encoders put codec key-frames up to 10 s apart


def as_mpv_playlist(clips: list[Clip]) -> bytes:
    lines: dict[Clip, bytes] = {}
    for video, own in by_video(clips).items():
        lines |= zip(own, _lines(video, own), strict=True)
    return b"# mpv EDL v0\n" + b"".join(lines[clip] for clip in clips)


def _lines(video: Path, clips: list[Clip]) -> list[bytes]:
    name = _quoted(os.fsencode(video))
    with suppress(UnreadableVideo), open_video(video) as container:
        origin, kind = clock_origin(container), format_name(container)
        starts = [clip.start for clip in clips]
        if kind in BROADCAST_FORMATS:
            footage = probe(video)
            if footage.duration is None:
                raise ShotfindError(f"the clock of {video} jumps, so mpv cannot find a time in it: export clips")
            starts = [_playable_start(footage, clip) for clip in clips] if kind == "mpegts" else starts
        return [_line(name, origin + start, origin + clip.end) for start, clip in zip(starts, clips, strict=True)]
    # The video is offline. A broadcast's clock starts anywhere, but a playlist of the whole file starts at 0.
    name = _quoted(b"edl://" + name) if video.suffix.lower() in BROADCAST_ENDINGS else name
    return [_line(name, clip.start, clip.end) for clip in clips]


def _playable_start(footage: Footage, clip: Clip) -> float:
    """In a transport stream mpv shows nothing until the next codec key-frame. If that is far off, take the last."""
    latest = clip.start + min(MAX_LATE_START, (clip.end - clip.start) / 2)
    start = clip.start
    with open_video(footage.path) as container:
        packets = Packets(container, footage)
        keys = (timed for timed in packets.from_time(clip.start, RUN_UP) if timed.packet.is_keyframe)
        for time, packet in takewhile(lambda timed: timed.time <= latest, keys):
            start = time if packet.dts is None else packets.clock.time(packet.dts)  # mpv seeks by this
            if time >= clip.start - FRAME_TOLERANCE:
                break
    return min(start, clip.start)


def _line(name: bytes, start: float, end: float) -> bytes:
    # mpv compares times exactly, so both edges stand just before their frames. It takes no start below 0.
    start, end = max(start - FRAME_TOLERANCE, 0), end - FRAME_TOLERANCE
    return b"%b,%.6f,%.6f\n" % (name, start, max(end - start, 0))


def _quoted(name: bytes) -> bytes:
    """A name follows its length in bytes, so it may hold commas and line breaks."""
    return b"%%%d%%%b" % (len(name), name)
