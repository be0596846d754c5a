import glob
import os

import pytest

from shotfind.engine.errors import ShotfindError
from shotfind.engine.media.discovery import find_videos
from shotfind.engine.paths import absolute, lasting, path_matcher, resolve

FILES = ["a.mp4", "B.MOV", "2019/rushes/c.mp4", "2019/Rushes/d.mp4", "x/[old] tapes/e.mov", "x/cafe\u0301/f.mp4"]


@pytest.fixture
def root(tmp_path):
    for name in FILES:
        (tmp_path / "archive/films" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "archive/films" / name).touch()
    (tmp_path / "link").symlink_to("archive/films")
    return tmp_path / "archive/films"


@pytest.mark.parametrize(
    ("pattern", "letters"),
    [
        ("a.mp4", "a"),
        ("*.mov", "Be"),
        ("rush*", "cd"),
        ("2019/r*/", "cd"),
        ("[old] tapes", "e"),
        ("x/[old]*", "e"),
        ("café", "f"),
        ("films/**/a.*", "a"),
        ("**/2019/**/*.mp4", "cd"),
        ("arch*", ""),
        ("019/rushes", ""),
        ("{root}/x", "ef"),
        ("{root}/x/[old] tapes", "e"),
        ("{root}/../../link/2*", "cd"),
    ],
)
def test_a_pattern_selects_for_a_search_what_it_keeps_out_of_indexing(root, pattern, letters):
    pattern, paths = pattern.format(root=root), {str(root / name) for name in FILES}
    excluded = paths - {file.path for file in find_videos([root], [lasting(pattern)])}
    assert excluded == set(filter(path_matcher([pattern], [str(root)]), paths))
    assert {os.path.basename(path)[0] for path in excluded} == set(letters)


@pytest.mark.parametrize("folder", ["2019/rushes", "x/[old] tapes"])
def test_an_escaped_path_excludes_that_very_folder(root, folder):
    left = {file.path for file in find_videos([root], [glob.escape(str(root / folder))])}
    assert left == {str(root / name) for name in FILES if not name.startswith(folder)}


def test_a_path_that_exists_here_means_only_that(root, monkeypatch):
    monkeypatch.chdir(root / "2019")
    matches = path_matcher(["rushes"])
    assert matches(f"{root}/2019/rushes/c.mp4")
    assert not matches(f"{root}/2020/rushes/c.mp4")
    assert lasting("./r*") == f"{glob.escape(str(root))}/2019/r*"


@pytest.mark.parametrize(
    ("path", "reason"), [("~typo/a", "no user"), ("a" * 5000, "too long"), ("a\0", "name of"), ("\ud800", "name of")]
)
def test_an_impossible_path_is_refused_in_plain_words(path, reason):
    with pytest.raises(ShotfindError, match=reason):
        resolve(path)


def test_a_file_may_have_a_name_that_begins_with_a_tilde(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "~draft.mp4").touch()
    assert absolute("~draft.mp4") == tmp_path / "~draft.mp4"
    assert path_matcher(["~dr*"])("/films/~draft.mp4")
