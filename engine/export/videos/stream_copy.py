"""Clips that are cut without decoding. They keep the source's tracks and quality, and begin at a codec key-frame."""

import io
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import av
from av.container import InputContainer, OutputContainer
from av.stream import Disposition, Stream
from av.video.stream import VideoStream

from shotfind.engine.errors import ShotfindError, UnreadableVideo
from shotfind.engine.export.clip import Clip, clock
from shotfind.engine.export.sources import FramesNear, reading, stored_frames
from shotfind.engine.export.timecode import reel, timecode_at
from shotfind.engine.export.videos.containers import MUXERS, create
from shotfind.engine.media.video.clock import BROADCAST_FORMATS, has_no_timestamps
from shotfind.engine.media.video.container import clock_origin, format_name, open_video
from shotfind.engine.media.video.footage import FRAME_TOLERANCE, Footage
from shotfind.engine.media.video.packets import Packets

# By the source's kind. Where that cannot hold every track, or is not listed, .mkv or .mov is used.
ENDINGS = {"mov": ".mp4", "mxf": ".mov", "dv": ".mov", "mpegts": ".ts", "avi": ".avi", "asf": ".wmv"}
# Tags that PyAV would replace, though they decide how ProRes is decoded, and whether Apple's players take HEVC.
PRORES_TAGS = ("apco", "apcs", "apcn", "apch", "ap4h", "ap4x")
HEVC_TAGS = ("hvc1", "dvh1")
INTERLEAVING = 3  # seconds by which a file may store sound away from its pictures


class Copy(NamedTuple):
    """What the copy of a clip holds: its frames, and all that are needed to decode them."""

    footage: Footage
    clip: Clip
    key_frame: float  # the time of the codec's; below 0 only in an MP4 that hides its first frames
    end: float
    timecode: str | None
    ending: str  # of the kind of file that suits it best

    @property
    def start(self) -> float:
        return max(self.key_frame, 0)


def copies(footage: Footage, clips: list[Clip]) -> Iterator[Copy]:
    """For clips of one video."""
    ending, tags = _best_ending(footage), reel(footage)
    with stored_frames(footage) as near:
        for clip in clips:
            key_frame, end = _stretch(near, clip)
            yield Copy(footage, clip, key_frame, end, timecode_at(footage, tags, max(key_frame, 0)), ending)


def _stretch(near: FramesNear, clip: Clip) -> tuple[float, float]:
    opening = near(clip.start)
    if not opening:
        raise ShotfindError(f"cannot export from {clip.video}: it has no codec key-frame to begin at")
    still_inside = max(clip.end - 2 * FRAME_TOLERANCE, clip.start, opening[0].time)
    frames = near(still_inside)
    needed = max((n for n, frame in enumerate(frames) if frame.time <= still_inside + FRAME_TOLERANCE), default=0)
    last = max(frames[: needed + 1])
    end = min((frame.time for frame in frames if frame.time > last.time), default=last.time + last.length)
    return opening[0].time, end


def _best_ending(footage: Footage) -> str:
    """The kind of file that is most like the source and holds its pictures, sound and subtitles."""
    path = Path(footage.path)
    with reading(path), open_video(path) as source:
        kind = format_name(source)
        is_reordered = kind == "avi" and Packets(source, footage).stream.codec_context.has_b_frames
        if is_reordered or has_no_timestamps(source) or (kind in BROADCAST_FORMATS and footage.duration is None):
            raise ShotfindError(f"{path} has no steady times to cut by without re-encoding: export clips")
        own = ".mov" if path.suffix.lower() == ".mov" else ENDINGS.get(kind, ".mkv")
        for ending in (own, ".mkv", ".mov"):
            if all(_holds(ending, track) for track in _tracks(source) if track.type != "data"):
                return ending
    raise ShotfindError(f"no kind of file holds all the tracks of {path} without re-encoding: export clips")


def check_tracks(planned: Copy, ending: str) -> None:
    if ending == planned.ending:
        return
    with reading(video := planned.clip.video), open_video(video) as source:
        lost = [track.type for track in _tracks(source) if track.type != "data" and not _holds(ending, track)]
    if lost:
        raise ShotfindError(
            f"a {ending} file cannot hold the {lost[0]} of {video} without re-encoding: "
            f"give a name that ends in {planned.ending}"
        )


def write_copy(planned: Copy, path: Path, remark: Callable[[str], None], draft: Path) -> Iterator[float]:
    """Write the draft of `path`, and say what it really holds. Yields the fraction that is done."""
    clip, start, end, ending = planned.clip, planned.start, planned.end, path.suffix.lower()
    try:
        with create(draft, ending) as copy, closing(_packets(planned)) as packets:
            with reading(clip.video), open_video(clip.video) as source:
                tracks = {track.index: _add(copy, track) for track in _tracks(source) if _holds(ending, track)}
                lost = len(_tracks(source)) - len(tracks)
                copy.metadata.update(_tags(source.metadata))
            if planned.timecode:
                copy.metadata["timecode"] = planned.timecode
            for time, packet in packets:
                if packet.stream_index in tracks:
                    packet.stream = tracks[packet.stream_index]
                    copy.mux(packet)
                    yield min(max(time / (end - start), 0), 0.99)
    except OSError:  # also FFmpeg's, for a full disk
        raise
    except (av.FFmpegError, IndexError) as error:  # PyAV raises IndexError for a stream that appears midway
        raise ShotfindError(f"cannot copy from {clip.video} ({error.args[-1]}): export clips") from error
    early = f" {clip.start - start:.3f} s early," if clip.start - start > FRAME_TOLERANCE else ""
    lacking = f"; {ending} cannot hold {lost} of its tracks of data" if lost else ""
    remark(f"{path.name} starts{early} at {clock(start)}, and ends at {clock(end)}{lacking}")


def _packets(planned: Copy) -> Generator[tuple[float, av.Packet[Any]]]:
    """The packets of every track, with their times and timestamps counted from the copy's start."""
    footage, start, end, first = planned.footage, planned.start, planned.end, planned.key_frame - planned.start
    with reading(Path(footage.path)), open_video(footage.path) as source:
        origin, length, pictures = clock_origin(source) + start, end - start, source.streams[footage.stream]
        if footage.seekable and start > INTERLEAVING:
            source.seek(round((origin - INTERLEAVING) / float(pictures.time_base or 1)), stream=pictures)
        begun = set()
        for packet in source.demux():
            stamp = packet.dts if packet.pts is None else packet.pts
            if stamp is None or not packet.size:
                continue
            track, tick = source.streams[packet.stream_index], float(packet.time_base or 1)
            time = stamp * tick - origin
            if time > length + INTERLEAVING and track is pictures:
                break
            if track.type == "video":
                is_wanted = time >= first - FRAME_TOLERANCE and (packet.is_keyframe or track.index in begun)
            else:
                is_wanted = time > -FRAME_TOLERANCE or time + (packet.duration or 0) * tick > FRAME_TOLERANCE
            if is_wanted and time < length - FRAME_TOLERANCE:
                begun.add(track.index)
                _shift(packet, round(origin / tick))
                if track.type == "subtitle":
                    _keep_inside(packet, round(length / tick))
                yield time, packet
        if pictures.index not in begun:
            raise UnreadableVideo(f"its codec key-frame at {start:.1f} s cannot be found")


def _shift(packet: av.Packet[Any], ticks: int) -> None:
    packet.pts, packet.dts = (None if stamp is None else stamp - ticks for stamp in (packet.pts, packet.dts))


def _keep_inside(subtitle: av.Packet[Any], last_tick: int) -> None:
    """One that is on show across a cut would otherwise delay the pictures, or outlast them."""
    start = subtitle.pts or 0
    subtitle.pts = subtitle.dts = max(start, 0)
    subtitle.duration = max(min(start + (subtitle.duration or 0), last_tick) - subtitle.pts, 0)


def _tracks(source: InputContainer) -> list[Stream]:
    """Without cover art, and without the timecode, which the copy gets anew."""
    tracks = (track for track in source.streams if not track.disposition & Disposition.attached_pic)
    return [track for track in tracks if not (track.type == "data" and "timecode" in track.metadata)]


def _holds(ending: str, track: Stream) -> bool:
    try:
        with av.open(io.BytesIO(), "w", MUXERS[ending]) as trial:
            _add(trial, track)
            trial.start_encoding()
    except (ValueError, av.FFmpegError):
        return False
    return True


def _add(copy: OutputContainer, track: Stream) -> Stream:
    added = copy.add_stream_from_template(track, opaque=True)
    added.metadata.update(_tags(track.metadata))
    added.disposition = track.disposition
    if isinstance(track, VideoStream) and isinstance(added, VideoStream) and track.codec_context:
        tag = track.codec_context.codec_tag
        if tag in PRORES_TAGS or (tag in HEVC_TAGS and copy.format.name in ("mov", "mp4")):
            added.codec_context.codec_tag = tag
    return added


def _tags(tags: dict[str, str]) -> dict[str, str]:
    """Without those that are true of the whole source only."""
    stale = ("timecode", "duration", "number_of_", "_statistics", "bps")
    return {name: value for name, value in tags.items() if not name.lower().startswith(stale)}
