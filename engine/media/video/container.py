"""Open a user's file with FFmpeg, and nothing else that the file may name."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import av
from av.codec.hwaccel import HWAccel
from av.container import InputContainer

from shotfind.engine.errors import UnreadableVideo

MAX_FRAME_PIXELS = 100_000_000  # three times 8K
PLAYLIST_MARKS = (b"ffconcat", b"#EXTM3U", b"<MPD", b"[playlist]", b"<ASX", b"<asx")
# PyAV 18 raises on a tag that is not UTF-8 unless told not to. PyAV 19 neither raises nor takes the option.
_LENIENT_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}


@contextmanager
def open_video(path: str | Path, gpu: int | None = None) -> Iterator[InputContainer]:
    """Open a regular file, to be decoded on the CUDA device `gpu` if that and the codec allow."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)  # a named pipe would block
    except OSError as error:
        raise UnreadableVideo(f"cannot be opened: {error.strerror}") from error
    try:
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            raise UnreadableVideo("not a regular file")
        with _open(descriptor, gpu) as container:
            yield container
    finally:
        os.close(descriptor)


def clock_origin(container: InputContainer) -> float:
    """The timestamp, in seconds, that a player shows as 0."""
    return (container.start_time or 0) / av.time_base


def format_name(container: InputContainer) -> str:
    """FFmpeg's first name for the kind of file: "mov" for MP4 and its kin, "matroska" for WebM too."""
    return container.format.name.partition(",")[0]


def _open(descriptor: int, gpu: int | None) -> InputContainer:
    # FFmpeg gets a descriptor and no other protocol: it has no name to misread and no way to follow a link.
    source = {"fd": str(descriptor), "protocol_whitelist": "fd"}
    device = None if gpu is None else HWAccel("cuda", str(gpu), options={"primary_ctx": "1"})
    os.lseek(descriptor, 0, os.SEEK_SET)
    try:
        container: InputContainer = av.open(
            "fd:",
            "r",
            options={"max_pixels": str(MAX_FRAME_PIXELS)},
            container_options=source,
            hwaccel=device,
            **_LENIENT_TAGS,
        )
    except av.FFmpegError as error:
        if device:
            return _open(descriptor, None)
        raise UnreadableVideo(_reason(os.pread(descriptor, 1024, 0))) from error
    return container


def _reason(head: bytes) -> str:
    if not head:
        return "the file is empty"
    if any(mark in head for mark in PLAYLIST_MARKS):
        return "a playlist, not a video; index the files that it lists"
    if head[4:8] == b"ftyp":
        return "its MP4 index is missing or damaged; the recording or the copy may not have finished"
    return "not a video, or damaged at its start"
