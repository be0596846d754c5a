"""Clips as an OpenTimelineIO timeline, for editors."""

import math
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from opentimelineio import core, opentime, schema

from shotfind.engine.errors import ShotfindError
from shotfind.engine.export.clip import Clip
from shotfind.engine.export.legible import legible, one_line
from shotfind.engine.export.sources import by_video, end_of_pictures, frame_on_show, frames_before
from shotfind.engine.export.timecode import timecode_rate
from shotfind.engine.media.video.footage import FRAME_TOLERANCE, Footage


def as_otio(clips: list[Clip], footage: Mapping[Path, Footage], name: str) -> bytes:
    footage = {path: _as_editors_count(video) for path, video in footage.items()}
    pictures = picture_track(clips, footage)
    sounds = schema.Track("A1", kind="Audio")
    for clip, cut in zip(clips, pictures, strict=True):
        sounds.append(sound_of(cut, footage[clip.video].has_audio))
    has_audio = any(video.has_audio for video in footage.values())
    timeline = schema.Timeline(title(name), [pictures, sounds] if has_audio else [pictures])
    return str(core.serialize_json_to_string(timeline)).encode()


def title(name: str) -> str:
    return one_line(name).strip() or "shotfind"


def picture_track(clips: list[Clip], footage: Mapping[Path, Footage]) -> schema.Track:
    """In whole frames at each video's own rate, numbered by its timecode. A note is a marker at the clip's still."""
    lengths = {path: _length(footage[path], own) for path, own in by_video(clips).items()}
    track = schema.Track("V1", kind="Video")
    for clip in clips:
        video, length = footage[clip.video], lengths[clip.video]
        first = min(frame_on_show(video, clip.start), length - 1)
        stop = min(max(math.ceil(frames_before(video, clip.end - FRAME_TOLERANCE)), first + 1), length)
        media = schema.ExternalReference(clip.video.as_uri(), _range(video, 0, length))
        cut = schema.Clip(one_line(clip.video.name), media, _range(video, first, stop))
        if clip.note:
            still = min(max(frame_on_show(video, clip.time), first), stop - 1)
            marker = schema.Marker(one_line(clip.note), _range(video, still, still), comment=legible(clip.note))
            cut.markers.append(marker)
        track.append(cut)
    return track


def sound_of(cut: schema.Clip, has_sound: bool) -> schema.Clip | schema.Gap:
    if not has_sound:
        return schema.Gap(duration=cut.duration())
    return schema.Clip(cut.name, cut.media_reference.clone(), cut.source_range)


def at_one_rate(footage: Mapping[Path, Footage], kind: str) -> tuple[Fraction, dict[Path, Footage]]:
    """For the kinds of timeline that editors would misread unless all videos share a rate that timecode can count."""
    examples: dict[Fraction, Path] = {}
    for path, video in footage.items():
        if (rate := timecode_rate(video)) is None:
            raise ShotfindError(
                f"{kind} needs a frame rate that has timecode, and {path.name} has {float(video.frame_rate):.5g} "
                "frames a second: export an OTIO timeline, which takes any rate"
            )
        examples.setdefault(rate, path)
    if len(examples) > 1:
        rates = ", ".join(f"{float(rate):.5g} in {path.name}" for rate, path in examples.items())
        raise ShotfindError(
            f"{kind} takes one frame rate, and these differ ({rates}): export an OTIO timeline, or each rate alone"
        )
    [rate] = examples
    return rate, {path: _as_editors_count(video) for path, video in footage.items()}


def _as_editors_count(video: Footage) -> Footage:
    return replace(video, frame_rate=timecode_rate(video) or video.frame_rate)


def _length(video: Footage, clips: list[Clip]) -> int:
    return max(round(frames_before(video, end_of_pictures(video, clips))), 1)


def _range(video: Footage, first: int, stop: int) -> opentime.TimeRange:
    rate = float(video.frame_rate)
    start = opentime.RationalTime(video.timecode + first, rate)
    return opentime.TimeRange(start, opentime.RationalTime(stop - first, rate))
