import inspect
import subprocess
import sys

import pytest

from shotfind.engine.whole_file import remove_abandoned_drafts, remove_drafts, whole_file


def make_file(path):
    path.write_text("new")


def make_folder(path):
    path.mkdir()
    make_file(path / "inner")


@pytest.mark.parametrize("make", [make_file, make_folder])
def test_nothing_has_the_name_until_it_is_whole(tmp_path, make):
    with whole_file(tmp_path / "result") as draft:
        make(draft)
        assert not (tmp_path / "result").exists()
    assert [path.name for path in tmp_path.iterdir()] == ["result"]


@pytest.mark.parametrize("make", [make_file, make_folder])
def test_an_interruption_keeps_the_old_file_and_leaves_no_draft(tmp_path, make):
    (tmp_path / "result").write_text("old")
    with pytest.raises(KeyboardInterrupt), whole_file(tmp_path / "result") as draft:  # noqa: PT012
        make(draft)
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_the_drafts_of_a_killed_process_can_be_cleared_away(tmp_path):
    make_file(tmp_path / "kept.part")
    never_ended = whole_file(tmp_path / "result")
    make_folder(never_ended.__enter__())
    remove_drafts(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["kept.part"]


def test_in_a_shared_folder_only_the_drafts_of_processes_that_have_ended_go(tmp_path):
    killed = f"""import os, pathlib, runpy
with runpy.run_path({inspect.getfile(remove_drafts)!r})["whole_file"](pathlib.Path("result")) as draft:
    draft.touch()
    os._exit(9)"""
    subprocess.run([sys.executable, "-c", killed], cwd=tmp_path, check=False)
    [abandoned] = tmp_path.iterdir()
    make_file(of_another_host := tmp_path / f".00000000{abandoned.name[9:]}")
    make_file(download := tmp_path / ".film.mp4.part")
    with whole_file(tmp_path / "result") as draft:
        make_file(draft)
        remove_abandoned_drafts(tmp_path)
        assert set(tmp_path.iterdir()) == {of_another_host, download, draft}
