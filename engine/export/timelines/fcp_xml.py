"""Clips as Final Cut Pro 7 XML, which Premiere Pro and DaVinci Resolve also read."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import count, product
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from opentimelineio import adapters, opentime, schema

from shotfind.engine.export.clip import Clip
from shotfind.engine.export.legible import one_line
from shotfind.engine.export.timecode import Reel, reel
from shotfind.engine.export.timelines.timeline import at_one_rate, picture_track, sound_of, title
from shotfind.engine.media.video.footage import Footage

MAX_CHANNELS = 2
PROLOGUE = '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE xmeml>\n'
Elements = dict[str, Any]  # the adapter writes an item's metadata under "fcp_xml" as elements


def as_fcp_xml(clips: list[Clip], footage: Mapping[Path, Footage], name: str) -> bytes:
    rate, footage = at_one_rate(footage, "Final Cut 7 XML")
    reels = {path: reel(video) for path, video in footage.items()}
    pictures = picture_track(clips, footage)
    channels = min(max(tags.channels for tags in reels.values()), MAX_CHANNELS)
    sounds = [schema.Track(f"A{channel}", kind="Audio") for channel in range(1, channels + 1)]
    for clip, cut in zip(clips, pictures, strict=True):
        tags = reels[clip.video]
        cut.media_reference.name = cut.name
        cut.media_reference.metadata["fcp_xml"] = _file(footage[clip.video], tags, tags.name or clip.video.stem)
        _describe_note(cut)
        for channel, track in enumerate(sounds, 1):
            track.append(sound_of(cut, channel <= tags.channels))
            track[-1].metadata["fcp_xml"] = {"sourcetrack": {"mediatype": "audio", "trackindex": channel}}

    timeline = schema.Timeline(title(name), [pictures, *sounds], opentime.RationalTime(0, float(rate)))
    largest = max(footage.values(), key=lambda video: video.width * video.height)
    timeline.metadata["fcp_xml"] = {
        "timecode": _numbering(any(tags.drop_frame for tags in reels.values())),
        "media": {"video": {"format": _picture(largest)}},
    }
    for cut, number in zip(timeline.find_clips(), count(1)):  # or the adapter writes equal clips only once
        cut.metadata.setdefault("fcp_xml", {})["@id"] = f"clipitem-{number}"
    root = ElementTree.fromstring(adapters.write_to_string(timeline, "fcp_xml"))
    _complete_clips(root)
    ElementTree.indent(root)
    return f"{PROLOGUE}{ElementTree.tostring(root, 'unicode')}\n".encode()


def _file(video: Footage, tags: Reel, reel_name: str) -> Elements:
    sound = {"audio": {"channelcount": tags.channels}} if tags.channels else {}
    timecode = _numbering(tags.drop_frame) | {"reel": {"name": one_line(reel_name)}}
    return {"timecode": timecode, "media": {"video": _picture(video), **sound}}


def _numbering(drop_frame: bool) -> Elements:
    return {"displayformat": "DF" if drop_frame else "NDF"}


def _picture(video: Footage) -> Elements:
    rate = {"timebase": round(video.frame_rate), "ntsc": "FALSE" if video.frame_rate.denominator == 1 else "TRUE"}
    size = {"width": video.width, "height": video.height, "pixelaspectratio": "square"}
    return {"samplecharacteristics": {"rate": rate, **size}}


def _describe_note(cut: schema.Clip) -> None:
    """As the clip's comment, and as its marker, which in this format counts from the file's first frame."""
    for marker in cut.markers:
        cut.metadata["fcp_xml"] = {"comments": {"mastercomment1": marker.comment}}
        marker.metadata["fcp_xml"] = {"comment": marker.comment}
        position = marker.marked_range.start_time - cut.available_range().start_time
        marker.marked_range = opentime.TimeRange(position, marker.marked_range.duration)


def _complete_clips(root: ElementTree.Element) -> None:
    """Add what the adapter leaves out: links that keep sound with its pictures, and room to trim outwards."""
    lengths = {file.get("id"): file.findtext("duration") for file in root.iterfind(".//file[duration]")}
    together: defaultdict[str | None, list[tuple[ElementTree.Element, Elements]]] = defaultdict(list)
    for kind in ("video", "audio"):
        for track_number, track in enumerate(root.iterfind(f".//sequence/media/{kind}/track"), 1):
            for number, item in enumerate(track.iterfind("clipitem"), 1):
                [file], [duration] = item.findall("file"), item.findall("duration")
                duration.text = lengths[file.get("id")]
                for repeated in item.findall("rate")[1:]:
                    item.remove(repeated)
                place = {"mediatype": kind, "trackindex": track_number, "clipindex": number}
                together[item.findtext("start")].append((item, {"linkclipref": item.get("id"), **place}))
    for items in together.values():
        for (item, _), (_, fields) in product(items, items) if len(items) > 1 else ():
            link = ElementTree.SubElement(item, "link")
            for tag, value in fields.items():
                ElementTree.SubElement(link, tag).text = str(value)
