"""Clips as text for other programs. Every path in them is absolute."""

import csv
import io
import json
import math
import os
from collections.abc import Mapping
from pathlib import Path

from shotfind.engine.export.clip import Clip
from shotfind.engine.media.video.footage import FRAME_TOLERANCE, Footage

FIELDS = ("video", "time", "start", "end")


def _row(clip: Clip) -> tuple[str, float, float, float]:
    return str(clip.video), round(clip.time, 6), round(clip.start, 6), round(clip.end, 6)


def as_csv(clips: list[Clip]) -> bytes:
    """No cell can be a formula: a path begins at its root, and its quotes hold whatever the separator."""
    text = io.StringIO()
    csv.writer(text).writerow(FIELDS)
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_row, clips))
    return text.getvalue().encode(errors="surrogateescape")


def as_json(clips: list[Clip]) -> bytes:
    return (json.dumps([dict(zip(FIELDS, _row(clip), strict=True)) for clip in clips], indent=2) + "\n").encode()


def as_mpv_playlist(clips: list[Clip]) -> bytes:
    """mpv's EDL. Each name follows its length in bytes, so it may hold commas and line breaks."""
    lines = [b"# mpv EDL v0\n"]
    for clip in clips:
        name = os.fsencode(clip.video)
        lines.append(b"%%%d%%%b,%.6f,%.6f\n" % (len(name), name, clip.start, clip.end - clip.start))
    return b"".join(lines)


def as_edit_list(clips: list[Clip], footage: Mapping[Path, Footage]) -> bytes:
    """An OpenTimelineIO timeline, in whole frames at each video's own rate."""
    from opentimelineio import core, opentime, schema

    def frame_range(first: int, count: int, rate: float) -> object:
        return opentime.TimeRange(opentime.RationalTime(first, rate), opentime.RationalTime(count, rate))

    pictures, sounds = schema.Track("V1", kind="Video"), schema.Track("A1", kind="Audio")
    for clip in clips:
        video = footage[clip.video]
        rate = float(video.frame_rate)
        length = round(video.duration * rate) if video.duration else None
        first = math.floor((clip.start + FRAME_TOLERANCE) * rate)
        stop = math.ceil((clip.end - FRAME_TOLERANCE) * rate)
        used = frame_range(first, max(min(stop, length or stop) - first, 1), rate)
        media = schema.ExternalReference(clip.video.as_uri(), frame_range(0, length, rate) if length else None)
        cut = schema.Clip(clip.video.name.encode(errors="replace").decode(), media, used)
        pictures.append(cut)
        sounds.append(cut.clone() if video.has_audio else schema.Gap(duration=cut.duration()))
    tracks = [pictures, sounds] if any(video.has_audio for video in footage.values()) else [pictures]
    return str(core.serialize_json_to_string(schema.Timeline("shotfind", tracks))).encode()
