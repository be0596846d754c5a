"""The kinds of video file that an export writes."""

from pathlib import Path

import av
from av.container import OutputContainer

MUXERS = {".mp4": "mp4", ".mov": "mov", ".mkv": "matroska", ".ts": "mpegts", ".avi": "avi", ".wmv": "asf"}


def create(path: Path, ending: str) -> OutputContainer:
    options = {"movflags": "+faststart"} if ending in (".mp4", ".mov") else {}
    return av.open(f"file:{path}", "w", MUXERS[ending], container_options=options)
