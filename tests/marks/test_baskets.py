import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from shotfind.engine import Clip, Library, Mark, ShotfindError
from tests.films import slideshow


@pytest.fixture
def shots(films):
    """Two of each of two videos."""
    return [Mark(films / name, start + 1, start, start + 3) for name in ("home.mp4", "space.mp4") for start in (0, 3)]


def contents(library):
    return {basket.name: list(basket) for basket in library.baskets}


def test_baskets_are_made_switched_renamed_deleted_and_restored(library, shots):
    baskets = library.baskets
    library.basket.add(shots[0])
    baskets.switch(reel := baskets.create("  Cafe\u0301   reel "))
    library.basket.extend(shots[1:])
    assert contents(Library(library.folder)) == {"clips": shots[:1], "Café reel": shots[1:]}
    baskets.rename(baskets["CAFÉ REEL"], "trailer")
    assert (reel.name, library.basket) == ("trailer", reel)
    reel.remove(shots[2])
    baskets.delete(reel)
    assert (contents(library), library.basket.name) == ({"clips": shots[:1]}, "clips")
    with pytest.raises(ShotfindError, match="has been deleted"):
        reel.add(shots[0])
    with pytest.raises(ShotfindError, match="only basket"):
        baskets.delete(library.basket)
    baskets.restore("trailer")
    assert contents(library) == {"clips": shots[:1], "trailer": [shots[1], shots[3]]}
    baskets.restore("trailer")
    assert list(reel) == shots[1:]


@pytest.mark.parametrize("name", ["", "  ", "CLIPS", "x" * 61, "a\x1b[2J", "\udcff"])
def test_a_name_that_is_taken_or_unprintable_is_refused(library, name):
    with pytest.raises(ShotfindError, match=r"cannot name|already"):
        library.baskets.create(name)


def test_a_library_that_does_not_exist_is_not_made_for_a_basket(tmp_path):
    with pytest.raises(ShotfindError, match="index some videos"):
        Library(tmp_path / "none").baskets.create("reel")
    assert not (tmp_path / "none").exists()


def test_filling_keeps_trims_and_is_all_or_nothing(library, films):
    basket, hits = library.basket, library.search("", 3)
    assert basket.extend(hits).added == 3
    basket.edit(next(iter(basket)), end=2, note="keep")
    before = list(basket)
    assert not basket.extend(hits)
    with pytest.raises(ShotfindError, match="not in the library"):
        basket.extend([Clip(films / "space.mp4", 7, 8, 7), Clip(films / "other.mp4", 0, 1, 0)])
    assert list(basket) == before
    assert before[0].clip == Clip(hits[0].video, 0, 2, hits[0].time, "keep")


def test_many_clips_are_trimmed_all_or_none(library, shots):
    basket = library.basket
    basket.extend(shots)
    with pytest.raises(ShotfindError, match="a mark cannot"):
        basket.trim([(shots[0], 1, None), (shots[1], None, 2)])
    assert list(basket) == shots
    change = basket.trim([(shots[0], 1, None), (shots[1], None, 5)])
    assert list(basket) == [replace(shots[0], start=1), replace(shots[1], end=5), *shots[2:]]
    change.undo()
    assert list(basket) == shots


def test_an_unmarked_clip_comes_back_in_its_place_from_any_frame_of_its_shot(library, shots):
    basket = library.basket
    basket.extend(shots)
    basket.edit(shots[1], 3.5, 4.5, "the cup")
    before = list(basket)
    basket.remove(shots[1])
    Library(library.folder).basket.extend([Mark(shots[1].video, 5, 3, 6)], as_removed=True)
    assert list(basket) == before


def test_a_long_clip_comes_back_only_with_the_hit_that_took_it_out(library, shots):
    basket, long = library.basket, Mark(shots[0].video, 7, 0.5, 8, "all of it")
    basket.add(long)
    basket.remove(long, by={long: shots[1]})
    basket.extend(shots[:2], as_removed=True)
    assert list(basket) == [long, shots[0]]


def test_splitting_moving_and_sorting(library, shots):
    def spans():
        return [(mark.video.stem, mark.start, mark.end) for mark in basket]

    basket = library.basket
    basket.extend([shots[2], shots[1], shots[0]])
    basket.split(shots[1], 3.5)
    basket.split(shots[2], 2)
    assert spans() == [("space", 0, 2), ("space", 2, 3), ("home", 3, 3.5), ("home", 3.5, 6), ("home", 0, 3)]
    basket.move(shots[2], 2)
    basket.move(shots[0], 0)
    assert spans() == [("home", 0, 3), ("space", 2, 3), ("home", 3, 3.5), ("space", 0, 2), ("home", 3.5, 6)]
    basket.sort()
    assert spans() == sorted(spans())
    with pytest.raises(ShotfindError, match="not inside"):
        basket.split(shots[0], 3)


ACTIONS = {
    "add": lambda basket, other, mark, n: basket.add(Mark(mark.video, n, n, n + 1)),
    "remove": lambda basket, other, mark, n: basket.remove(mark),
    "trim": lambda basket, other, mark, n: basket.edit(mark, end=mark.end + n, note=str(n)),
    "split": lambda basket, other, mark, n: basket.split(mark, (mark.start + mark.end) / 2),
    "move": lambda basket, other, mark, n: basket.move(mark, n),
    "send": lambda basket, other, mark, n: basket.move_to(other, mark),
    "sort": lambda basket, other, mark, n: basket.sort(),
    "clear": lambda basket, other, mark, n: basket.clear(),
}


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(st.sampled_from(list(ACTIONS)), st.integers(0, 9), st.integers(0, 5)), min_size=4, max_size=8)
)
def test_any_changes_are_undone_and_redone_exactly(library, shots, steps):
    basket = library.basket
    other = library.baskets["other"] if "other" in library.baskets else library.baskets.create("other")
    basket.extend(shots[::-1])
    states, changes = [contents(library)], []
    for action, index, number in steps:
        if marks := list(basket):
            changes.append(ACTIONS[action](basket, other, marks[index % len(marks)], number))
            states.append(contents(library))
    undone = []
    for change, state in zip(changes[::-1], states[-2::-1], strict=True):
        undone.append(change.undo())
        assert contents(library) == state
    for change, state in zip(undone[::-1], states[1:], strict=True):
        change.undo()
        assert contents(library) == state


def test_undoing_leaves_what_another_program_has_done_since(library, shots):
    mine, theirs = library.basket, Library(library.folder).basket
    mine.extend(shots[:3])
    change = mine.edit(shots[0], end=2) + mine.edit(shots[1], end=5) + mine.move(shots[2], 0)
    theirs.edit(shots[0], note="theirs")
    theirs.edit(shots[1], end=4.5)
    theirs.add(shots[3])
    change.undo()
    assert [(mark.end, mark.note) for mark in mine] == [(3, "theirs"), (4.5, ""), (3, ""), (6, "")]


def test_undoing_an_addition_spares_a_clip_that_another_program_has_worked_on(library, shots):
    change, theirs = library.basket.extend(shots[:3]), Library(library.folder).basket
    theirs.edit(shots[0], note="theirs")
    theirs.edit(shots[1], end=4.5)
    change.undo()
    assert [(mark.end, mark.note) for mark in theirs] == [(3, "theirs"), (4.5, "")]


def test_a_clip_that_is_gone_is_not_mistaken_for_another_at_its_frame(library, shots):
    basket = library.basket
    basket.extend([shots[0], replace(shots[0], end=2)])
    first, second = basket
    basket.remove(second)
    assert not basket.remove(second)
    with pytest.raises(ShotfindError, match="taken out"):
        basket.edit(second, end=1)
    assert list(basket) == [first]


def test_programs_that_change_one_basket_at_once_lose_nothing(library, films):
    def work(offset):
        basket = Library(library.folder).basket
        for number in range(8):
            basket.add(mark := Mark(films / "home.mp4", number + offset, 0, 1))
            basket.move(mark, 0)
            basket.edit(mark, note=str(mark.time))

    with ThreadPoolExecutor() as threads:
        list(threads.map(work, [0, 0.25, 0.5]))
    assert len(list(library.basket)) == len({mark.note for mark in library.basket} - {""}) == 24


def test_every_basket_follows_its_files_and_removed_clips_hold_no_old_video(archive):
    library, home, space = archive.library, archive.videos / "home.mp4", archive.videos / "space.mp4"
    reel = library.baskets.create("reel")
    reel.extend([Mark(home, 4, 3.5, 5, "cup"), Mark(home, 1, 0, 2, "cat"), gone := Mark(space, 1, 0, 3)])
    reel.remove(gone, Mark(home, 1, 0, 2))
    slideshow(home, ["chelsea", "coffee"])
    slideshow(space, ["moon"])
    library.index()
    moved = shutil.move(home, archive.videos / "moved.mp4")
    library.index()
    reel.restore()
    assert list(reel) == [Mark(moved, 4, 3.5, 5, "cup"), Mark(moved, 1, 0, 2, "cat")]
    assert library.summary().key_frames == library._view().snapshot.rows
