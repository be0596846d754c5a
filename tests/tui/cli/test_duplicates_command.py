import json
import os

from shotfind.tui.cli import run


def test_both_sides_are_listed_and_no_duplicates_is_status_1(archive, tmp_path, capsys):
    def duplicates(*arguments, library=archive.library.folder):
        return run(["duplicates", "--library", str(library), *arguments]), *capsys.readouterr()

    assert duplicates() == (1, "", "no duplicates\n")
    assert "the library is empty" in duplicates(library=tmp_path / "none")[2]
    home, twin = archive.videos / "home.mp4", archive.videos / "twin\x1b.mp4"
    os.link(home, twin)
    archive.library.index(archive.videos)
    status, out, _ = duplicates("--json")
    sides = {"video": str(twin), "start": 0, "end": 9, "other": str(home), "other_start": 0, "other_end": 9}
    remarks = {"offline": False, "other_offline": False, "hard_link": True, "differs_at": None}
    assert (status, json.loads(out)) == (0, {"kind": "identical", **sides, "score": 1, **remarks})
    assert duplicates()[1].split() == [
        *("identical", "1.00", "00:00–00:09", str(twin).replace("\x1b", "\ufffd"), "(hard", "link)"),
        *("00:00–00:09", str(home)),
    ]
    twin.unlink()
    _, out, err = duplicates()
    assert ("(offline)" in out, "(hard link)" in out, "`shotfind prune`" in err) == (True, False, True)
