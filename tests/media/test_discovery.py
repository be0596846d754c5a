import os

import pytest

from shotfind.engine.errors import ShotfindError
from shotfind.engine.media.discovery import find_videos
from tests.counters import counter


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(b"video")


def found(folder, *roots, exclude=()):
    return [os.path.relpath(file.path, folder) for file in find_videos(roots or [folder], exclude)]


def test_videos_of_any_kind_and_letter_case_are_found_in_order(tmp_path):
    names = [
        "CAM_0001.OSV",
        "GS010001.360",
        "a/TAPE.DV",
        "a/b/VTS_01_1.VOB",
        "c.Mxf",
        "d.gif",
        "e.RMVB",
        os.fsdecode(b"f\xe9.3gp"),
    ]
    touch(tmp_path, *reversed(names), "notes.txt", "photo.jpg", "mp4")
    assert found(tmp_path) == names


def test_a_file_comes_with_its_size_and_times(tmp_path):
    touch(tmp_path, "a.mp4")
    status = (tmp_path / "a.mp4").stat()
    assert list(find_videos([tmp_path])) == [(str(tmp_path / "a.mp4"), 5, status.st_mtime_ns, status.st_ctime_ns)]


def test_litter_is_passed_over(tmp_path):
    folders = ["@eaDir", ".Trash-1000", "$Recycle.Bin", ".local/share/Trash/files", "__MACOSX"]
    touch(tmp_path, "a.mp4", "._a.mp4", *(f"{folder}/b.mp4" for folder in folders))
    assert found(tmp_path) == ["a.mp4"]


def test_source_code_is_not_taken_for_a_transport_stream(tmp_path):
    counter(tmp_path / "broadcast.ts", 5)
    (tmp_path / "app.ts").write_text("G".join(["export const a = 1;\n"] * 500))
    (tmp_path / "wide.mts").write_text("export const a = 1;\n", encoding="utf-16")
    (tmp_path / "go.mod").write_text("module example\n")
    assert found(tmp_path) == ["broadcast.ts"]


def test_pipes_and_dangling_links_are_passed_over(tmp_path):
    os.mkfifo(tmp_path / "pipe.ts")
    (tmp_path / "gone.mp4").symlink_to("nowhere")
    (tmp_path / "self.mp4").symlink_to("self.mp4")
    assert found(tmp_path) == found(tmp_path, tmp_path / "pipe.ts") == []


def test_links_are_followed_once_and_never_upwards(tmp_path):
    touch(tmp_path, "root/a.mp4", "drive/b.mp4", "private/c.mp4")
    links = {"root/drive": "../drive", "drive/back": "../root", "root/up": "..", "root/same.mp4": "a.mp4"}
    for link, target in links.items():
        (tmp_path / link).symlink_to(target)
    assert found(tmp_path, tmp_path / "root", tmp_path / "root") == ["drive/b.mp4", "root/a.mp4"]


@pytest.mark.skipif(os.geteuid() == 0, reason="root reads every folder")
def test_an_unreadable_folder_does_not_end_the_walk(tmp_path):
    touch(tmp_path, "locked/a.mp4", "open/b.mp4")
    (tmp_path / "locked").chmod(0)
    names = found(tmp_path)
    (tmp_path / "locked").chmod(0o700)
    assert names == ["open/b.mp4"]


def test_a_file_that_is_named_counts_whatever_its_extension(tmp_path):
    touch(tmp_path, "AVSEQ01.DAT")
    assert found(tmp_path, tmp_path / "AVSEQ01.DAT") == ["AVSEQ01.DAT"]


@pytest.mark.parametrize("glob", ["[old] takes", "*takes", "*takes/", "trip/*takes", "{root}/trip/[old] takes"])
def test_a_glob_excludes_a_folder_by_name_or_path_and_links_into_it(tmp_path, glob):
    touch(tmp_path, "trip/[old] takes/deep/a.mp4", "trip/b.mp4")
    (tmp_path / "link.mp4").symlink_to("trip/[old] takes/deep/a.mp4")
    assert found(tmp_path, exclude=[glob.format(root=tmp_path)]) == ["trip/b.mp4"]


def test_a_name_glob_ignores_the_folders_above_the_root(tmp_path):
    touch(tmp_path, "rawhide/films/a.mp4", "rawhide/films/raw1.mp4")
    assert found(tmp_path, tmp_path / "rawhide/films", exclude=["raw*"]) == ["rawhide/films/a.mp4"]


def test_a_missing_root_is_named(tmp_path):
    with pytest.raises(ShotfindError, match="holiday: No such file"):
        find_videos([tmp_path / "holiday"])
