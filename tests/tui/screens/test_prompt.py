import os

import pytest

from shotfind.engine import ShotfindError
from shotfind.tui.screens.prompt import PathSuggester, typed_path
from shotfind.tui.widgets.text_box import TextBox


def in_a_box(text):
    return TextBox.validate_value(None, text)


@pytest.mark.parametrize("name", ["caf\udce9 [1]", "10.00\u202fAM", "旅行\u3000一", "it's\x1b[2J", "a\ufffd"])
async def test_a_completed_path_leads_to_its_file_whatever_the_name(tmp_path, name):
    file = tmp_path / "in" / name / f"{name}.mp4"
    file.parent.mkdir(parents=True)
    file.touch()
    folder = in_a_box(await PathSuggester().get_suggestion(f"{tmp_path}/in/"))
    assert typed_path(folder) == file.parent
    assert typed_path(f"{folder}new.json") == file.with_name("new.json")
    assert typed_path(in_a_box(await PathSuggester().get_suggestion(folder))) == file


def test_names_that_look_alike_are_not_taken_for_each_other(tmp_path):
    for name in (b"\xe8", b"\xe9", b"e"):
        (tmp_path / os.fsdecode(name)).mkdir()
    with pytest.raises(ShotfindError, match="2 paths look like"):
        typed_path(f"{tmp_path}/\ufffd/new.json")
