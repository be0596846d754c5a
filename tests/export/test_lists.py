import csv
import io
import json
import os
from fractions import Fraction
from pathlib import Path

import opentimelineio as otio
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shotfind.engine.export.clip import Clip, read_clips
from shotfind.engine.export.formats import export_clips
from shotfind.engine.export.lists import as_csv, as_json, as_mpv_playlist
from tests.films import photo, write_film
from tests.sounds import beeps, with_sound

clips = st.text(st.sampled_from("a=+-@,;\t\n\r\"'%#é \udce9"), min_size=1).map(
    lambda name: Clip(Path("/films", name), 1.5, 4.0, 2.0)
)


@given(clips, st.sampled_from(",;\t"))
def test_a_name_stays_in_one_cell_whatever_the_spreadsheets_separator(clip, separator):
    text = as_csv([clip]).decode(errors="surrogateescape")
    _, row = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
    assert separator.join(row) == f"{clip.video},2.0,1.5,4.0"
    assert row[0].startswith(str(clip.video))


def test_a_relative_name_does_not_become_a_formula(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    [path] = export_clips([Clip(Path("=1+1.mp4"), 0, 1, 0)], "csv", "out")
    [row] = csv.DictReader(path.read_text().splitlines())
    assert row == {"video": str(tmp_path / "=1+1.mp4"), "time": "0", "start": "0", "end": "1"}


@given(clips)
def test_json_gives_the_same_clip_back(clip):
    assert read_clips(json.dumps(row).encode() for row in json.loads(as_json([clip]))) == [clip]


@given(clips)
def test_a_playlist_gives_each_name_by_its_length(clip):
    header, length, rest = as_mpv_playlist([clip]).split(b"%", 2)
    assert header == b"# mpv EDL v0\n"
    assert (rest[: int(length)], rest[int(length) :]) == (os.fsencode(clip.video), b",1.500000,2.500000\n")


def test_an_edit_list_is_exact_at_23_976(tmp_path):
    rate = Fraction(24000, 1001)
    times = [n / rate for n in [*range(30), 86_399]]  # an hour, in which 24 frames a second drift by 86
    long = write_film(tmp_path / "é #1.mkv", [photo("brick", (32, 32))] * 31, rate, times=times)
    talk = with_sound(
        write_film(tmp_path / "pal.mp4", [photo("brick", (32, 32))] * 25, 25), tmp_path / "talk.mp4", {0: beeps(1, [0])}
    )
    start, end = (round(float(frame / rate), 3) for frame in (86_001, 86_049))
    [path] = export_clips([Clip(long, start, end, start), Clip(talk, 0.2, 5, 0.2)], "otio", tmp_path)

    pictures, sounds = otio.adapters.read_from_file(str(path)).tracks
    ranges = [(c.source_range.start_time.value, c.duration().value, c.duration().rate) for c in pictures]
    assert ranges == [(86_001, 48, 24000 / 1001), (5, 20, 25)]
    assert pictures[0].media_reference.target_url == long.as_uri()
    assert [type(item) for item in sounds] == [otio.schema.Gap, otio.schema.Clip]
    assert sounds.duration().to_seconds() == pytest.approx(2.802)
