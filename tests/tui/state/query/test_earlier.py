from types import SimpleNamespace

import pytest

from shotfind.engine import Centroid, Filters, Query, Step
from shotfind.tui.state.query import earlier, recorder
from shotfind.tui.state.query.earlier import SearchFiles
from shotfind.tui.state.query.recorder import LOOKED_AT, Recorder

LOOP = SimpleNamespace(call_later=lambda _: None)


@pytest.fixture
def files(tmp_path):
    return SearchFiles(tmp_path / "library")


def texts(files):
    return [search.query.text for search in files.read()]


def test_searches_are_private_to_a_library_bounded_and_listed_once(files, tmp_path, monkeypatch):
    monkeypatch.setattr(earlier, "KEPT", 3)
    for text in "abcbd":
        files.add(Query().with_text(text))
    assert texts(files) == ["d", "b", "c"]
    assert texts(SearchFiles(tmp_path / "another")) == []
    assert {path.stat().st_mode & 0o777 for path in files.folder.iterdir()} == {0o600}
    assert files.folder.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("damage", [b"", b'{"text": "b', b"\0\xff\xfe" * 9, b"[1]", b'{"version": 99}'])
def test_a_damaged_search_costs_no_other(files, damage):
    for text in "abc":
        files.add(Query().with_text(text))
    sorted(files.folder.iterdir())[1].write_bytes(damage)
    files.add(Query().with_text("d"))
    assert texts(files) == ["d", "c", "a"]
    files.clear()
    assert not any(files.folder.iterdir())


def test_only_searches_that_were_looked_at_or_settled_are_kept(files, monkeypatch):
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(recorder, "monotonic", lambda: clock.now)
    limits = Filters(inside=("/videos",))
    keeper = Recorder(LOOP, files, limits)

    def show(*steps, pause=False):
        for step in steps:
            keeper.follow(Query((Step(step) if isinstance(step, str) else step,), filters=limits))
        clock.now += LOOKED_AT * pause

    show("d", "do", "dog", pause=True)
    show("dog o", "dog on sand", pause=True)  # it only goes on from "dog"
    show("dog o", "", "in:trips", pause=True)
    show("c", "cat")
    keeper.settle()
    show("cat asleep", pause=True)
    sketches = [Step(centroids=(Centroid(x, 0.5, (1, 2, 3)),)) for x in (0.1, 0.9)]
    show("", sketches[0], pause=True)
    show(sketches[1])
    keeper.close()
    assert texts(files) == ["", "cat asleep", "cat", "dog on sand"]
    assert files.read()[0].query == Query((sketches[1],))
