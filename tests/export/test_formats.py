import io
import json
import shutil
from pathlib import Path

import pytest

from shotfind.engine.errors import ShotfindError
from shotfind.engine.export.clip import Clip
from shotfind.engine.export.destination import check_writable
from shotfind.engine.export.formats import export_clips
from shotfind.engine.export.lists.reading import read_clips
from tests.films import slideshow


@pytest.fixture
def clip(tmp_path):
    return Clip(slideshow(tmp_path / "film.mp4", ["brick"], 1, (32, 32)), 0, 0.5, 0.2)


def test_files_go_to_a_folder_at_home_by_default(clip, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert export_clips([clip, clip]) == [tmp_path / "shotfind-exports" / "film_0h00m00.000s-0h00m00.500s.mp4"]


def test_a_taken_name_in_a_folder_gets_a_number(clip, tmp_path):
    [first], [second] = export_clips([clip], "csv", tmp_path), export_clips([clip], "csv", tmp_path)
    assert (first.name, second.name) == ("clips.csv", "clips_2.csv")
    assert export_clips([clip], "csv", tmp_path, overwrite=True) == [first]


def test_videos_with_awkward_or_like_names_each_get_a_plain_one(clip, tmp_path):
    names = ["-a b.mp4", "A\x1b\nB.mp4", "\udce9.mp4", "é" * 120 + ".mp4"]
    clips = [Clip(shutil.copy(clip.video, tmp_path / name), 0, 1, 0) for name in names]
    stems = [path.stem.replace("_0h00m00.000s", "") for path in export_clips(clips, "stills", tmp_path, True)]
    assert stems == ["a_b", "A_B_2", "video", "é" * 50]


def test_files_take_the_baskets_name_made_safe_and_sort_in_its_order(clip, tmp_path):
    out, clips = tmp_path / "out", [Clip(clip.video, 0.5, 1, 0.5), clip]
    assert export_clips(clips, "csv", out, name="../Reel: 2/é") == [out / "Reel_2_é.csv"]
    assert export_clips(clips, "csv", out, name="..") == [out / "clips.csv"]
    stills = [path.name for path in export_clips(clips, "stills", out, name="हिन्दी")]
    assert stills == ["हिन्दी_01_film_0h00m00.500s.png", "हिन्दी_02_film_0h00m00.200s.png"]


def test_a_clip_that_a_basket_repeats_has_a_file_for_each_place(clip, tmp_path):
    assert [path.name[:7] for path in export_clips([clip] * 2, "copy", tmp_path, name="reel")] == ["reel_01", "reel_02"]


def test_a_named_file_is_replaced_only_when_asked(clip, tmp_path):
    (path := tmp_path / "mine.json").write_text("mine")
    with pytest.raises(ShotfindError, match="--overwrite"):
        export_clips([clip], "json", path)
    assert path.read_text() == "mine"
    export_clips([clip], "json", path, overwrite=True)
    assert json.loads(path.read_text())[0]["end"] == 0.5


def test_a_source_is_never_replaced_under_any_name(clip, tmp_path):
    before = clip.video.read_bytes()
    (tmp_path / "link").symlink_to(tmp_path)
    with pytest.raises(ShotfindError, match="source video"):
        export_clips([clip], "joined", tmp_path / "link" / "film.mp4", overwrite=True)
    assert clip.video.read_bytes() == before


def test_a_cancelled_export_leaves_no_half_file(clip, tmp_path):
    def cancel(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        export_clips([clip], "clips", tmp_path / "out", on_progress=cancel)
    assert list((tmp_path / "out").iterdir()) == []


def test_bad_requests_are_refused_before_anything_is_written(clip, tmp_path):
    other, out = Clip(clip.video, 0.5, 1, 0.5), tmp_path / "out"
    for message, *arguments in [
        ("nothing to export", [], "csv", out),
        ("no format 'gif'", [clip], "gif", out),
        ("gone.mp4: cannot be opened", [clip, Clip(tmp_path / "gone.mp4", 0, 1, 0)], "clips", out),
        ("ends at 1 s", [clip, Clip(clip.video, 5, 6, 5)], "clips", out),
        ("give a folder", [clip, other], "clips", out / "one.mp4"),
        ("ends in .csv", [clip], "csv", clip.video),
        (r"cannot write a \.wmv file", [clip], "joined", tmp_path / "reel.wmv"),
        (r"cannot write a \.mp4 file", [clip], "stills", tmp_path / "reel.mp4"),
        ("stdout", [clip], "csv", "-"),
        ("no user", [clip], "csv", "~typo/out"),
        ("too long", [clip], "csv", tmp_path / ("a" * 300)),
        ("cannot write to", [clip], "clips", clip.video / "under"),
    ]:
        with pytest.raises(ShotfindError, match=message):
            export_clips(*arguments)
    assert list(tmp_path.iterdir()) == [clip.video]


@pytest.mark.parametrize("name", ["2024.07", "take.final", "old.csv/", "old.wmv/"])
def test_a_folder_may_have_a_dot_in_its_name(clip, tmp_path, name):
    assert export_clips([clip], "csv", f"{tmp_path}/{name}") == [tmp_path / name / "clips.csv"]


def test_overwriting_looks_at_each_file_once(tmp_path, monkeypatch):
    videos, paths = ({tmp_path / f"{n}{ending}" for n in range(50)} for ending in (".mp4", ".png"))
    for path in videos | paths:
        path.touch()
    looks, stat = [], Path.stat
    monkeypatch.setattr(Path, "stat", lambda path, **options: looks.append(path) or stat(path, **options))
    check_writable(list(paths), videos, overwrite=True)
    assert len(looks) == 100


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_hits_that_windows_saved_are_read(encoding):
    saved = io.BytesIO(('{"video": "/é", "start": 1, "end": 2}\r\n' * 2).encode(encoding))
    assert read_clips(saved) == [Clip(Path("/é"), 1, 2, 1)] * 2


def test_a_compilation_is_read_in_its_own_order():
    lines = [b'{"video": "/a", "start": 1, "end": 2, "query_start": 9}', b"\r\n"]
    lines += [b'{"video": "/b", "start": 3, "end": 4, "query_start": 0}']
    assert read_clips(lines) == [Clip(Path("/b"), 3, 4, 3), Clip(Path("/a"), 1, 2, 1)]


def test_a_similar_video_is_read_whole(clip):
    assert read_clips([json.dumps({"video": str(clip.video)}).encode()]) == [Clip(clip.video, 0, 1, 0)]


@pytest.mark.parametrize(
    "line",
    [
        b"film.mp4  0:12",
        b"[1]",
        b"\xff",
        b'{"video": 7}',
        b'{"video": "/a", "start": 0, "end": "n/a"}',
        b'{"video": "/a", "start": 2, "end": 1}',
        b'{"video": "/a", "start": NaN, "end": 1}',
        b'{"video": "/a\\u0000", "start": 0, "end": 1}',
    ],
)
def test_a_bad_line_is_named(line):
    with pytest.raises(ShotfindError, match="line 2"):
        read_clips([b"\n", line])
