"""What CMX 3600 lists and Final Cut 7 XML hold besides the right frames."""

import shutil
from fractions import Fraction
from xml.etree import ElementTree

import numpy as np
import opentimelineio as otio
import pytest

from shotfind.engine import Clip, ShotfindError, export_clips
from shotfind.engine.media.video.probe import probe
from tests.counters import counter
from tests.films import write_film
from tests.sounds import beeps, with_sound

NTSC = Fraction(30000, 1001)
NOTE = "<b>best</b> & ]]>\r\n002  AX V C\u2028FROM CLIP: /other.mov\x00"


def film(path, rate=25, timecode=None, reel=None):
    def tag(stream):
        stream.metadata.update({name: text for name, text in [("timecode", timecode), ("reel_name", reel)] if text})

    return counter(path, 20, rate, (32, 16), prepare=tag)


def exported(format, *videos, note="", **options):
    clips = [Clip(video, 0.2, 0.4, 0.32, note) for video in videos]
    return export_clips(clips, format, videos[0].parent, **options)[0].read_text()


def events(edl):
    return [line.split() for line in edl.splitlines() if line[:1].isdigit()]


@pytest.mark.parametrize(
    ("first", "mode", "times"),
    [
        ("01:00:59;22", "DROP", "01:00:59;28 01:01:00;06 00:00:00;00 00:00:00;06"),
        ("01:00:59:22", "NON-DROP", "01:00:59:28 01:01:00:04 00:00:00:00 00:00:00:06"),
    ],
)
def test_a_list_counts_frames_as_the_camera_did(tmp_path, first, mode, times):
    edl = exported("cmx3600", film(tmp_path / "a.mov", NTSC, first, "A001"), name="Reel\n2")
    assert edl.startswith(f"TITLE: Reel 2\nFCM: {mode} FRAME\n")
    assert events(edl) == [["001", "A001", "V", "C", *times.split()]]


def test_files_share_a_reel_only_if_the_camera_put_them_on_one_at_different_times(tmp_path):
    plain = film(tmp_path / "interview 1.mov")
    videos = [plain, *(shutil.copy(plain, tmp_path / f"{name}.mov") for name in ("interview 2", "bl", "日本", "中文"))]
    videos += [film(tmp_path / f"{n}.mov", 25, f"0{hour}:00:00:00", "A001") for n, hour in enumerate([1, 2, 1])]
    reels = [event[1] for event in events(exported("cmx3600", *videos, plain))]
    assert reels == ["INTERVIE", "INTERV_2", "BL_2", "REEL", "REEL_2", "A001", "A001", "A001_2", "INTERVIE"]


def test_a_letterboxed_video_has_its_whole_size_in_final_cut_xml(tmp_path):
    picture = np.pad(np.full((128, 320, 3), 150, np.uint8), ((32, 32), (0, 0), (0, 0)))
    video = write_film(tmp_path / "a.mp4", [picture] * 10, 25)
    assert probe(video).height < 192
    assert {height.text for height in ElementTree.fromstring(exported("fcp-xml", video)).iter("height")} == {"192"}


def test_notes_and_names_stay_text(tmp_path):
    video = film(tmp_path / "a\n002 <b>\udce9.mov", timecode="01:00:00:00")
    lines = ["<b>best</b> & ]]>", "002  AX V C", "FROM CLIP: /other.mov\ufffd"]
    [cut] = otio.adapters.read_from_string(exported("cmx3600", video, note=NOTE), "cmx_3600", rate=25).find_clips()
    assert cut.media_reference.target_url == video.as_uri()
    assert list(cut.metadata["cmx_3600"]["comments"]) == [f"COMMENT: {line}" for line in lines]

    xml = ElementTree.fromstring(exported("fcp-xml", video, note=NOTE, name="<R&D>"))
    assert xml.findtext(".//sequence/name") == "<R&D>"
    assert (xml.findtext(".//marker/comment"), xml.findtext(".//marker/in")) == ("\n".join(lines), "8")

    [cut] = otio.adapters.read_from_string(exported("otio", video, note=NOTE)).find_clips()
    assert [(m.comment, m.marked_range.start_time.value) for m in cut.markers] == [("\n".join(lines), 90_008)]


def test_sound_comes_with_its_pictures(tmp_path):
    mute = film(tmp_path / "mute.mov")
    talk = with_sound(mute, tmp_path / "talk.mov", {0: beeps(0.8, [0])})
    assert [event[2] for event in events(exported("cmx3600", mute, talk))] == ["V", "B"]
    xml = ElementTree.fromstring(exported("fcp-xml", talk, mute, talk))
    pictures, sounds = (xml.findall(f".//media/{kind}/track/clipitem") for kind in ("video", "audio"))
    assert [(sound.findtext("start"), sound.findtext("in")) for sound in sounds] == [("0", "5"), ("10", "5")]
    links = [[link.text for link in item.findall("link/linkclipref")[1:]] for item in pictures]
    assert links == [[sounds[0].get("id")], [], [sounds[1].get("id")]]


def test_what_an_editor_would_misread_is_refused(tmp_path):
    pal, slow = film(tmp_path / "pal.mov", timecode="23:59:59:18"), film(tmp_path / "slow.mov", 15)
    drop, plain = film(tmp_path / "df.mov", NTSC, "01:00:00;00"), film(tmp_path / "ndf.mov", NTSC, "01:00:00:00")
    for format in ("cmx3600", "fcp-xml"):
        with pytest.raises(ShotfindError, match=r"25 in pal.mov, 29.97 in df.mov.*OTIO"):
            exported(format, pal, drop)
        with pytest.raises(ShotfindError, match=r"slow.mov has 15 .*OTIO"):
            exported(format, slow)
    for cause, *videos in [("df.mov has drop-frame", drop, plain), ("midnight", pal), ("999", *[drop] * 1000)]:
        with pytest.raises(ShotfindError, match=cause):
            exported("cmx3600", *videos)
    assert {path.suffix for path in tmp_path.iterdir()} == {".mov"}
    files = ElementTree.fromstring(exported("fcp-xml", drop, plain)).findall(".//file/timecode/string")
    assert [first.text for first in files] == ["01:00:00;00", "01:00:00:00"]
