"""Clips as a CMX 3600 edit decision list, which finds its frames by reel and timecode."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path
from unicodedata import normalize

from opentimelineio import adapters, opentime, schema

from shotfind.engine.errors import ShotfindError
from shotfind.engine.export.clip import Clip
from shotfind.engine.export.legible import legible
from shotfind.engine.export.timecode import Reel, reel
from shotfind.engine.export.timelines.timeline import at_one_rate, picture_track, title
from shotfind.engine.media.video.footage import Footage

KIND = "a CMX 3600 list"
MAX_EVENTS = 999
REEL_LENGTH = 8
RESERVED_REELS = ("AX", "BL", "BLK", "BLACK", "BARS")  # editors make these up themselves
CHANNELS = ("V", "B", "AA/V")  # pictures with no, one or two channels of sound


def as_cmx3600(clips: list[Clip], footage: Mapping[Path, Footage], name: str) -> bytes:
    if len(clips) > MAX_EVENTS:
        raise ShotfindError(f"{KIND} holds {MAX_EVENTS} clips, not {len(clips):,}: export an OTIO timeline")
    rate, footage = at_one_rate(footage, KIND)
    reels = {path: reel(video) for path, video in footage.items()}
    drop_frame = _is_drop_frame(reels)
    # The adapter writes drop-frame at 29.97 and 59.94. The same frames at 30 and 60 get the other numbering.
    counting_rate = float(rate if drop_frame else round(rate))
    cuts = picture_track(clips, footage)
    names = _reel_names(reels, {clip.video: cut.available_range() for clip, cut in zip(clips, cuts, strict=True)})
    for clip, cut in zip(clips, cuts, strict=True):
        first, length = cut.source_range.start_time.value, cut.source_range.duration.value
        cut.source_range = opentime.TimeRange(*(opentime.RationalTime(n, counting_rate) for n in (first, length)))
        _check_midnight(cut)
        cut.markers.clear()  # the adapter would put a note in capitals, on one line
        comments = [f"COMMENT: {line}" for line in legible(clip.note).splitlines() if line.strip()]
        cut.metadata["cmx_3600"] = {"reel": names[clip.video], "comments": comments}
    events = adapters.write_to_string(schema.Timeline("", [cuts]), "cmx_3600", rate=counting_rate)
    # The adapter knows neither the sound of an event nor the line that says how frames are counted.
    channels = (CHANNELS[min(reels[clip.video].channels, 2)] for clip in clips)
    events = re.sub(r"(?m)^(\d+ +\w+ +)V    ", lambda event: f"{event[1]}{next(channels):5}", events)
    return f"TITLE: {title(name)}\nFCM: {'DROP' if drop_frame else 'NON-DROP'} FRAME\n\n{events}".encode()


def _is_drop_frame(reels: Mapping[Path, Reel]) -> bool:
    examples = {tags.drop_frame: path.name for path, tags in reels.items() if tags.has_timecode}
    if len(examples) > 1:
        raise ShotfindError(
            f"{KIND} counts frames in one way, but {examples[True]} has drop-frame timecode and {examples[False]} "
            "has not: export Final Cut 7 XML or an OTIO timeline"
        )
    return True in examples


def _check_midnight(cut: schema.Clip) -> None:
    if cut.source_range.end_time_exclusive().to_timecode() <= cut.source_range.start_time.to_timecode():
        raise ShotfindError(
            f"the timecode of {cut.name} passes midnight inside a clip, which {KIND} cannot say: "
            "export Final Cut 7 XML or an OTIO timeline"
        )


def _reel_names(reels: Mapping[Path, Reel], spans: Mapping[Path, opentime.TimeRange]) -> dict[Path, str]:
    """Files share a name only if their camera put them on one reel, at different timecodes."""
    names: dict[Path, str] = {}
    files: defaultdict[str, list[Path]] = defaultdict(list)

    def may_share(one: Path, other: Path) -> bool:
        return reels[one].name == reels[other].name != "" and not spans[one].intersects(spans[other])

    for path, tags in reels.items():
        free = (name for name in _spellings(tags.name or path.stem) if all(may_share(path, f) for f in files[name]))
        names[path] = next(name for name in free if name not in RESERVED_REELS)
        files[names[path]].append(path)
    return names


def _spellings(text: str) -> Iterator[str]:
    """Such as INTERVIE, INTERV_2, INTERV_3."""
    plain = re.sub(r"\W", "", normalize("NFKD", text), flags=re.ASCII).upper() or "REEL"
    yield plain[:REEL_LENGTH]
    for number in count(2):
        yield f"{plain[: REEL_LENGTH - len(str(number)) - 1]}_{number}"
