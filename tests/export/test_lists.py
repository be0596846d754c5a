import csv
import io
import json
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from shotfind.engine.export.clip import Clip, read_clips
from shotfind.engine.export.formats import export_clips
from shotfind.engine.export.lists import as_csv, as_json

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
