"""The videos that clips are cut from."""

from dataclasses import replace
from pathlib import Path

from shotfind.engine.errors import ShotfindError
from shotfind.engine.export.clip import Clip
from shotfind.engine.media.pictures.framing import Crop
from shotfind.engine.media.video.footage import FRAME_TOLERANCE, Footage
from shotfind.engine.media.video.probe import probe


def source(video: Path) -> Footage:
    """The whole frame, with any black bars that searching leaves out."""
    try:
        return replace(probe(video), crop=Crop())
    except ShotfindError as error:
        raise ShotfindError(f"cannot export from {video}: {error}") from error


def sources(clips: list[Clip]) -> dict[Path, Footage]:
    """Checks every clip, so that a missing drive stops an export before it has begun."""
    footage = {video: source(video) for video in dict.fromkeys(clip.video for clip in clips)}
    for clip in clips:
        duration, latest = footage[clip.video].duration, max(clip.start, clip.time)
        if duration is not None and latest > duration + FRAME_TOLERANCE:
            raise ShotfindError(f"{clip.video} ends at {duration:g} s, before {latest:g} s: search again")
    return footage
