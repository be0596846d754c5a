import json

import pytest

from shotfind.engine import Mark


@pytest.fixture
def basket(shotfind, library):
    return lambda *arguments, **named: shotfind("--library", library.folder, "basket", *arguments, **named)


def objects(output):
    return [json.loads(line) for line in output.splitlines()]


def test_a_basket_is_filled_from_a_search_listed_emptied_and_restored(shotfind, basket, library):
    hits = shotfind("search", "a cat", "--top", "2", "--json", "--library", library.folder)[1]
    assert basket("add", "--to", "Día 1", stdin=hits)[::2] == (0, "Added 2 clips to Día 1. It holds 2 clips · 6 s.\n")
    assert "2 had been marked already" in basket("add", "--to", "día 1", stdin=hits)[2]
    assert objects(basket("list", "--json")[1]) == [
        {"name": "clips", "clips": 0, "seconds": 0, "current": True, "read_only": False},
        {"name": "Día 1", "clips": 2, "seconds": pytest.approx(6), "current": False, "read_only": False},
    ]
    assert [basket(*words)[0] for words in (["switch", "día 1"], ["rename", "Día 1", "reel"])] == [0, 0]
    assert "* reel" in basket()[1]
    shown = basket("show", "--json")[1]
    assert [clip["start"] for clip in objects(shown)] == [hit["start"] for hit in objects(hits)]
    assert basket("export", "--format", "json", stdin="")[1].endswith("/reel.json\n")
    for loss in ("empty", "delete"):
        assert (basket(loss, "reel")[0], basket("show")[0]) == (0, 1)
        assert (basket("restore", "reel")[0], basket("show", "reel", "--json")[1]) == (0, shown)


def test_lists_and_whole_videos_are_added_and_notes_stay_text(basket, library, films, tmp_path):
    library.basket.add(mark := Mark(films / "home.mp4", 4, 3, 5, "two\nlines \x1b[2J"))
    (listed := tmp_path / "list.json").write_text(basket("show", "--json")[1])
    assert (basket("new", "copy")[0], basket("add", listed, films / "space.mp4")[0]) == (0, 0)
    assert list(library.basket) == [mark, Mark(films / "space.mp4", 0, 0, 9)]
    assert basket("show")[1].splitlines()[0].endswith("home.mp4  two lines \ufffd[2J")


def test_a_clip_ends_with_its_video(basket, library, films):
    basket("add", stdin=f"video,start,end\n{films / 'home.mp4'},6,600")
    assert [(mark.start, mark.end) for mark in library.basket] == [(6, 9)]


@pytest.mark.parametrize(
    ("arguments", "clip", "message"),
    [
        (["add", "--to", "new"], {"video": "/nowhere.mp4"}, "not in the library"),
        (["add", "--to", "new"], {"start": 50, "end": 51}, "ends at 9 s"),
        (["add"], {"state": "changed"}, "no longer shows"),
        (["add", "reel"], {}, "a basket with --to"),
        (["add", "new.mp4"], {}, "index it first"),
        (["switch", "reel"], {}, "no basket 'reel'"),
        (["new", "CLIPS"], {}, "already"),
        (["delete", "clips"], {}, "only basket"),
    ],
)
def test_bad_input_changes_nothing(basket, library, films, arguments, clip, message):
    good = {"video": str(films / "home.mp4"), "start": 0, "end": 1}
    status, _, error = basket(*arguments, stdin=f"{json.dumps(good)}\n{json.dumps(good | clip)}")
    assert (status, message in error) == (2, True)
    assert [(one.name, list(one)) for one in library.baskets] == [("clips", [])]
