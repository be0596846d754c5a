import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_every_folder_of_source_is_installed():
    """An editable install finds a folder that is not listed, and a wheel does not."""
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    files = [
        file for part in ("engine", "tui") for file in (ROOT / part).rglob("*.*") if file.suffix in (".py", ".npy")
    ]
    assert set(listed) == {".".join(["shotfind", *file.parent.relative_to(ROOT).parts]) for file in files}
