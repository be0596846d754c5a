"""Tell a file that was cut short from one whose last picture just stays on show."""

import os
from typing import BinaryIO

MAX_CHUNKS = 100_000
TRANSPORT_PACKET_SIZES = (188, 192, 204)
ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
MAX_OGG_PAGE = 65_307
OGG_LAST_PAGE = 0x04


def is_complete(path: str, format_name: str) -> bool | None:
    """Whether the file has as many bytes as its structure calls for. None if there is no telling."""
    with open(path, "rb", buffering=0) as file:
        size = os.fstat(file.fileno()).st_size
        match format_name:
            case "mov" | "avi":
                end = _end_of_chunks(file, size, riff=format_name == "avi")
            case "matroska":
                end = _end_of_segment(file)
            case "asf":
                end = _end_of_asf(file)
            case "mxf":
                end = _mxf_footer(file)
            case "gif":
                return b"\0;" in _tail(file, size, 256)
            case "ogg":
                _, mark, last_page = _tail(file, size, MAX_OGG_PAGE).rpartition(b"OggS\0")
                return bool(mark and last_page and last_page[0] & OGG_LAST_PAGE)
            case "mpegts":
                return None if any(size % packet == 0 for packet in TRANSPORT_PACKET_SIZES) else False
            case _:
                return None
        if end is None:
            return None
        if end > size:
            return False
        return True if any(_tail(file, size, 256)) else None  # a download may reserve its space with zeros


def _tail(file: BinaryIO, size: int, length: int) -> bytes:
    file.seek(max(size - length, 0))
    return file.read(length)


def _end_of_asf(file: BinaryIO) -> int | None:
    """The File Properties object has the file's size after its own size and the file's id."""
    properties = file.read(1 << 16).partition(ASF_FILE_PROPERTIES)[2]
    return int.from_bytes(properties[24:32], "little") or None


def _mxf_footer(file: BinaryIO) -> int | None:
    """The header partition says where the footer is, after a 16-byte key, a BER length and 24 more bytes."""
    head = file.read(64).ljust(64, b"\0")
    start = 17 + (head[16] - 0x80 if head[16] > 0x80 else 0) + 24
    return int.from_bytes(head[start : start + 8]) or None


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
