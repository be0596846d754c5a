"""Clips as a playlist in mpv's EDL format, which counts in a file's own timestamps and not from its start."""

import os
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from shotfind.engine.errors import ShotfindError, UnreadableVideo
from shotfind.engine.export.clip import Clip
from shotfind.engine.export.legible import one_line
from shotfind.engine.export.sources import RUN_UP, StoredFrame, by_video, stored_frames
from shotfind.engine.media.video.clock import BROADCAST_FORMATS
from shotfind.engine.media.video.container import clock_origin, format_name, open_video
from shotfind.engine.media.video.footage import FRAME_TOLERANCE, Footage
from shotfind.engine.media.video.packets import Packets
from shotfind.engine.media.video.probe import probe

BROADCAST_ENDINGS = (".ts", ".mts", ".m2ts", ".m2t", ".tp", ".trp", ".tod", ".mod", ".mpg", ".mpeg", ".vob")
MAX_LATE_START = 0.5  # seconds


def as_mpv_playlist(clips: list[Clip]) -> bytes:
    lines: dict[Clip, bytes] = {}
    for video, own in by_video(clips).items():
        lines |= zip(own, _lines(video, own), strict=True)
    return b"# mpv EDL v0\n" + b"".join(lines[clip] for clip in clips)


def _lines(video: Path, clips: list[Clip]) -> list[bytes]:
    name = _quoted(os.fsencode(video))
    with suppress(UnreadableVideo), open_video(video) as container:
        origin, kind, footage = clock_origin(container), format_name(container), probe(video, keep_bars=True)
        if kind in BROADCAST_FORMATS and footage.duration is None:
            raise ShotfindError(f"the clock of {video} jumps, so mpv cannot find a time in it: export clips")
        with stored_frames(footage) as near:
            clips = [_from_whole_frame(footage, near(clip.start), clip) for clip in clips]
        starts = [_playable_start(footage, clip) if kind == "mpegts" else clip.start for clip in clips]
        return [_line(name, origin + start, origin + c.end, c.note) for start, c in zip(starts, clips, strict=True)]
    # The video is offline. A broadcast's clock starts anywhere, but a playlist of the whole file starts at 0.
    name = _quoted(b"edl://" + name) if video.suffix.lower() in BROADCAST_ENDINGS else name
    return [_line(name, clip.start, clip.end, clip.note) for clip in clips]


def _from_whole_frame(footage: Footage, opening: list[StoredFrame], clip: Clip) -> Clip:
    """mpv would leave out a frame that is already on show at the start."""
    period = 1 / float(footage.frame_rate)
    times = (frame.time for frame in opening)
    on_show = max((time for time in times if -period < time - clip.start <= FRAME_TOLERANCE), default=clip.start)
    start = max(on_show, 0)
    return replace(clip, start=start, end=max(clip.end, start + period))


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


def _line(name: bytes, start: float, end: float, note: str) -> bytes:
    # mpv compares times exactly, so both edges stand just before their frames.
    chapter = b",title=" + _quoted(one_line(note).encode()) if note else b""
    return b"%b,%.6f,%.6f%b\n" % (name, start - FRAME_TOLERANCE, end - start, chapter)


def _quoted(name: bytes) -> bytes:
    """A name follows its length in bytes, so it may hold commas and line breaks."""
    return b"%%%d%%%b" % (len(name), name)
