"""Clips as an OpenTimelineIO timeline, for editors."""

import math
from collections.abc import Mapping
from pathlib import Path

from opentimelineio import core, opentime, schema

from shotfind.engine.export.clip import Clip
from shotfind.engine.export.sources import by_video, end_of_pictures
from shotfind.engine.media.video.footage import FRAME_TOLERANCE, Footage


def as_otio(clips: list[Clip], footage: Mapping[Path, Footage], name: str) -> bytes:
    return str(core.serialize_json_to_string(timeline(clips, footage, name))).encode()


def timeline(clips: list[Clip], footage: Mapping[Path, Footage], name: str) -> schema.Timeline:
    """In whole frames at each video's own rate. Editors number them from the first picture, by its timecode."""
    lengths = {path: _length(footage[path], own) for path, own in by_video(clips).items()}
    pictures, sounds = schema.Track("V1", kind="Video"), schema.Track("A1", kind="Audio")
    for clip in clips:
        video, length = footage[clip.video], lengths[clip.video]
        first = min(max(math.floor(_frame(video, clip.start + FRAME_TOLERANCE)), 0), length - 1)
        stop = min(max(math.ceil(_frame(video, clip.end - FRAME_TOLERANCE)), first + 1), length)
        media = schema.ExternalReference(clip.video.as_uri(), _range(video, 0, length))
        cut = schema.Clip(clip.video.name.encode(errors="replace").decode(), media, _range(video, first, stop))
        pictures.append(cut)
        sounds.append(cut.clone() if video.has_audio else schema.Gap(duration=cut.duration()))
    has_audio = any(video.has_audio for video in footage.values())
    return schema.Timeline(name or "shotfind", [pictures, sounds] if has_audio else [pictures])


def _frame(video: Footage, time: float) -> float:
    return (time - video.first_picture) * float(video.frame_rate)


def _length(video: Footage, clips: list[Clip]) -> int:
    return max(round(_frame(video, end_of_pictures(video, clips))), 1)


def _range(video: Footage, first: int, stop: int) -> opentime.TimeRange:
    rate = float(video.frame_rate)
    start = opentime.RationalTime(video.timecode + first, rate)
    return opentime.TimeRange(start, opentime.RationalTime(stop - first, rate))
