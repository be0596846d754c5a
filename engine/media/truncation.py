"""Tell a file that was cut short from one whose last picture just stays on show."""

import os
from typing import BinaryIO

MAX_CHUNKS = 100_000
TRANSPORT_PACKET_SIZES = (188, 192, 204)


def is_complete(path: str, format_name: str) -> bool | None:
    """Whether the file has as many bytes as its structure calls for. None if there is no telling."""
    with open(path, "rb", buffering=0) as file:
        size = os.fstat(file.fileno()).st_size
        match format_name:
            case "mov" | "avi":
                end = _end_of_chunks(file, size, riff=format_name == "avi")
            case "matroska":
                end = _end_of_segment(file)
            case "mpegts":
                return None if any(size % packet == 0 for packet in TRANSPORT_PACKET_SIZES) else False
            case _:
                return None
        if end is None:
            return None
        if end > size:
            return False
        file.seek(max(size - 256, 0))
        return True if any(file.read()) else None  # a download may reserve its space with zeros


def _end_of_chunks(file: BinaryIO, size: int, riff: bool) -> int | None:
    """Walk the top-level boxes of MP4, or the chunks of AVI."""
    position = 0
    for _ in range(MAX_CHUNKS):
        file.seek(position)
        header = file.read(16)
        if riff:
            kind, length = header[:4], int.from_bytes(header[4:8], "little") + 8
        else:
            kind, length = header[4:8], int.from_bytes(header[:4])
            length = int.from_bytes(header[8:]) if length == 1 else length
        if len(header) < 8:
            return position
        if length < 8 or (length > 0xFFFF_FFFF and riff):  # the writer never came back to fill it in
            return None
        if position + length > size:  # some cameras append data of their own, which is no chunk
            return position + length if kind in (b"mdat", b"moof", b"moov", b"RIFF") else position
        position += length
    return None


def _end_of_segment(file: BinaryIO) -> int | None:
    """Matroska is an EBML header and a segment, each with a 4-byte name and a length of varying width."""
    end = 0
    for _ in range(2):
        file.seek(end + 4)
        field = file.read(8)
        if not field or not field[0]:
            return None
        width = 9 - field[0].bit_length()
        unknown = (1 << 7 * width) - 1
        length = int.from_bytes(field[:width]) & unknown
        if length == unknown:
            return None
        end += 4 + width + length
    return end
