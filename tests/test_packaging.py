"""An editable install finds whatever is in the folders. A wheel has only what pyproject.toml lists."""

import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
LISTED = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
FILES = [
    file.relative_to(ROOT)
    for part in ("engine", "tui")
    for file in (ROOT / part).rglob("[!.]*.*")
    if "__pycache__" not in file.parts
]


def test_every_folder_of_source_is_installed():
    assert set(LISTED["packages"]) == {".".join(["shotfind", *file.parent.parts]) for file in FILES}


def test_every_data_file_is_installed():
    patterns = ["*.py", *LISTED["package-data"]["*"]]
    assert [file for file in FILES if not any(map(file.match, patterns))] == []
