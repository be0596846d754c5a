"""Open a user's file with FFmpeg, and nothing else that the file may name."""

import errno
import mmap
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from io import FileIO
from pathlib import Path
from typing import Any

import av
from av.codec.hwaccel import HWAccel
from av.container import InputContainer

from shotfind.engine.errors import GpuCannotDecode, UnreadableVideo
from shotfind.engine.media.blocks import hashed_if_wanted

MAX_FRAME_PIXELS = 100_000_000  # three times 8K
SPARE_MEMORY = 4 * MAX_FRAME_PIXELS  # bytes; room for one more frame of any size
READ_BYTES = 1 << 17  # each read takes the GIL, which a GPU's decoding threads share
PLAYLIST_MARKS = (b"ffconcat", b"#EXTM3U", b"<MPD", b"[playlist]", b"<ASX", b"<asx")
# PyAV 18 raises on a tag that is not UTF-8 unless told not to. PyAV 19 neither raises nor takes the option.
_LENIENT_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}


@contextmanager
def open_video(path: str | Path, gpu: int | None = None) -> Iterator[InputContainer]:
    """Open a regular file, to be decoded on the CUDA device `gpu` alone if that is given."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)  # a named pipe would block
    except OSError as error:
        raise UnreadableVideo(f"cannot be opened: {error.strerror}") from error
    try:
        status = os.fstat(descriptor)
        if not (stat.S_ISREG(status.st_mode) and status.st_size):
            raise UnreadableVideo("the file is empty" if stat.S_ISREG(status.st_mode) else "not a regular file")
        with _open(descriptor, gpu) as container:
            yield container
    except OSError as error:
        if error.errno == errno.EINVAL:  # a seek beyond the size that any file can have
            raise UnreadableVideo("its index is damaged") from None
        raise UnreadableVideo(f"cannot be read: {error.strerror}") from error
    finally:
        os.close(descriptor)


@contextmanager
def passing_over_damage() -> Iterator[None]:
    """Leave the block quietly if FFmpeg finds fault with the file."""
    try:
        yield
    except (av.FFmpegError, IndexError):  # PyAV raises IndexError for a stream that appears midway
        check_memory()


def check_memory() -> None:
    """Call this before blaming a file for FFmpeg's error, which does not tell a lack of memory from bad data.

    Decoders that run out often report invalid data, and a damaged header may ask for any amount.
    """
    try:
        mmap.mmap(-1, SPARE_MEMORY, mmap.MAP_PRIVATE).close()  # reserved, and never touched
    except OSError:
        raise MemoryError("too little memory is free to decode video") from None


def clock_origin(container: InputContainer) -> float:
    """The timestamp, in seconds, that a player shows as 0."""
    return (container.start_time or 0) / av.time_base


def format_name(container: InputContainer) -> str:
    """FFmpeg's first name for the kind of file: "mov" for MP4 and its kin, "matroska" for WebM too."""
    return container.format.name.partition(",")[0]


def _open(descriptor: int, gpu: int | None) -> InputContainer:
    device = None
    if gpu is not None:
        device = HWAccel("cuda", str(gpu), allow_software_fallback=False, options={"primary_ctx": "1"})
    try:
        # Given a file object and no protocol, FFmpeg has no name to misread and no way to follow a link.
        # The disk's errors then arrive as Python's own OSError, where FFmpeg would have taken them for damage.
        container: InputContainer = av.open(
            hashed_if_wanted(FileIO(descriptor, closefd=False)),
            "r",
            options={"max_pixels": str(MAX_FRAME_PIXELS)},
            container_options={"protocol_whitelist": "none"},
            buffer_size=READ_BYTES,
            hwaccel=device,
            **_LENIENT_TAGS,
        )
    except (av.FFmpegError, RuntimeError) as error:  # the second is PyAV's for a codec that the GPU lacks
        if device:
            raise GpuCannotDecode(str(error)) from error
        check_memory()
        raise UnreadableVideo(_reason(os.pread(descriptor, 1024, 0))) from None
    return container


def _reason(head: bytes) -> str:
    if any(mark in head for mark in PLAYLIST_MARKS):
        return "a playlist, not a video; index the files that it lists"
    if head[4:8] == b"ftyp":
        return "its MP4 index is missing or damaged; the recording or the copy may not have finished"
    return "not a video, or damaged at its start"
