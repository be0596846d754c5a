import csv
import io
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shotfind.engine.errors import ShotfindError
from shotfind.engine.export.clip import Clip
from shotfind.engine.export.formats import export_clips
from shotfind.engine.export.lists.reading import read_clips
from shotfind.engine.export.lists.writing import as_csv, as_json

clips = st.text(st.sampled_from("a=+-@,;\t\n\r\"'%#é \udce9"), min_size=1).map(
    lambda name: Clip(Path("/films", f"{name}.mp4"), 1.5, 4.0, 2.0)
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


texts = st.text(st.sampled_from("a1=+-@＝,;\t\n\r\"' é"), max_size=12)
noted = st.builds(lambda clip, note, words: replace(clip, note=note, words=words), clips, texts, texts)


@settings(max_examples=150)
@given(st.lists(noted.filter(lambda clip: "\udce9" not in clip.video.name), min_size=1, max_size=3))
def test_both_lists_give_the_same_clips_back_with_their_notes(clips):
    assert read_clips([as_csv(clips)]) == clips
    assert read_clips(io.BytesIO(as_json(clips))) == clips


@settings(max_examples=150)
@given(texts, texts, st.sampled_from(",;\t"))
def test_no_note_becomes_a_formula_whatever_the_spreadsheets_separator(note, words, separator):
    text = as_csv([Clip(Path("/a.mp4"), 1, 2, 1, note, words)]).decode()
    cells = [cell for row in csv.reader(io.StringIO(text, newline=""), delimiter=separator) for cell in row]
    assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@＝"))]


def test_a_name_that_is_not_utf_8_comes_back_from_a_table(tmp_path):
    (video := tmp_path / "\udce9.mp4").touch()
    assert read_clips([as_csv([Clip(video, 1, 2, 1)])]) == [Clip(video, 1, 2, 1)]


@pytest.mark.parametrize(
    "saved",
    [
        'video,time,start,end,note\r\n/é.mp4,2,1.5,4000.25,"a, b"\r\n'.encode("utf-8-sig"),
        "sep=;\nMy selects;;;;\n;;;;\nVideo;Time;Start;End;Note\n/é.mp4;2;1,5;4.000,25;a, b\n;;;;\n".encode(),
        "note\t END \tstart\tvideo\ttime\tmine\ra, b\t4,000.25\t1.50\t /é.mp4 \t2\tx".encode("utf-16"),
    ],
)
def test_a_table_is_read_as_spreadsheets_save_it(saved):
    assert read_clips([saved]) == [Clip(Path("/é.mp4"), 1.5, 4000.25, 2, "a, b")]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ('/a,"1,250",2000,', "1,250 may be 1.250 or 1250"),
        ("/a,1,5,2,5,", "more cells"),
        ("/a,,2,", "start is missing"),
        ("/a,0:01,2,", "number of seconds"),
        (",1,2,", "no video"),
        ("Total,1,2,", "no video 'Total'"),
        ("/a,1,2,café", "UTF-8"),
        ('/a,1,2,"never closed\n/b,1,2,', "not valid CSV"),
    ],
)
def test_a_doubtful_row_is_named(row, cause):
    with pytest.raises(ShotfindError, match=f"line 4.*{cause}"):
        read_clips([f'video,start,end,note\n/a,1,2,"two\nlines"\n{row}'.encode("cp1252")])
