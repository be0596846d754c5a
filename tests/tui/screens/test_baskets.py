"""Ordering, trimming and managing baskets. test_basket.py has playing and exporting."""

import av
import numpy as np
import pytest

from shotfind.engine import Library, Mark
from tests.films import photo
from tests.tui.driving import using


def spans(basket):
    return [(round(mark.start, 3), round(mark.end, 3)) for mark in basket]


@pytest.fixture
def three(library, films):
    """The shots of home.mp4, which has ten frames a second."""
    library.basket.extend(Mark(films / "home.mp4", start + 1, start, start + 3) for start in (0, 3, 6))
    return library.basket


async def test_a_reel_is_cut_to_its_length_in_the_chosen_order_with_the_manuals_keys(library, exports):
    async with using(library, size=(80, 24)) as user:
        await user.press("enter")  # the shots: three of home.mp4, three of space.mp4, four of garden.mp4
        await user.type(" ll l l ll l boG1G3D12", "enter", "e", "j", "enter")
        await user.wait_for(lambda: "Wrote 1 file" in user.text)
    with av.open(exports / "clips.mp4") as container:
        frames = [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]
    order = ["rocket", "chelsea", "grass", "brick", "astronaut", "rocket"]
    photos = {name: photo(name)[::8, ::8].astype(float) for name in order}
    shown = [min(photos, key=lambda name: np.abs(photos[name] - frame[::8, ::8]).mean()) for frame in frames]
    assert shown == [name for name in order for _ in range(20)]


async def test_points_go_to_cuts_typed_times_and_lengths_and_all_is_undone(library, three):
    steps = [
        ("j[", (0, 6)),
        ("]", (3, 6)),
        ("l]", (3, 9)),
        ("t7.52\r", (3, 7.5)),
        ("[", (3, 6)),
        ("ht+1\r", (4, 6)),
        ("d8s\r", (1, 9)),
        ("d-6.5\r", (1, 2.5)),
    ]
    async with using(library, size=(80, 24)) as user:
        await user.press("enter", "b")
        for keys, span in steps:
            await user.type(keys.removesuffix("\r"), *["enter"] * keys.endswith("\r"))
            assert spans(three)[1] == span, keys
        await user.type("]t8", "enter")
        await user.type("D99", "enter")
        assert [message[:22] for message in user.messages] == [
            "there is no cut inside",
            "00:08.000 is not befor",
            "the basket is only 7.5",
        ]
        await user.type("D5.5", "enter")
        assert spans(three) == [(0, 2), (1, 2.5), (6, 8)]  # around the frames at 1 s and 7 s
        await user.type("u" * (len(steps) + 1))
        assert spans(three) == [(0, 3), (3, 6), (6, 9)]
        await user.type("UUU")
        assert spans(three)[1] == (3, 9)


async def test_clips_are_split_dragged_sorted_noted_and_played_in_a_row(library, three):
    async with using(library, size=(80, 24)) as user:
        await user.press("enter", "b", "s")
        await user.type("GS+1", "enter")
        assert spans(three) == [(0, 1.5), (1.5, 3), (3, 6), (6, 7), (7, 9)]
        await user.type("n[b]ricks", "enter")
        await user.pilot.mouse_down("ClipList", (30, 8))
        await user.pilot.mouse_up("ClipList", (30, 0))
        await user.settle()
        assert (spans(three)[0], "[b]ricks" in user.text) == ((7, 9), True)
        await user.type("d.2", "enter")
        await user.press("a")
        await user.wait_for(lambda: "clip 2 of 5" in user.text)
        await user.press("q", "n", "backspace", "enter", "space", "pagedown", "j", "enter")  # the menu's sort
        assert [(mark.start, mark.note) for mark in three] == [(start, "") for start in (0, 1.5, 3, 6, 7)]


async def test_unmarking_by_accident_loses_no_trim_note_or_place_even_after_a_restart(library, three):
    three.edit(next(iter(three)), 2.2, 2.8, "the cat")
    before = list(three)
    for expected in (before[1:], before):
        async with using(library) as user:
            await user.press("enter", "space")
        assert list(three) == expected


async def test_a_range_that_is_unmarked_and_marked_again_brings_back_the_clips_that_it_took(library, films):
    library.basket.add(long := Mark(films / "home.mp4", 2.5, 0.5, 5.5, "two\nshots"))
    async with using(library) as user:
        await user.press("enter", "l", ":")
        assert list(library.basket) == []
        await user.press(":", "b", "n", "enter")  # a note that is only looked at stays as it is
    assert list(library.basket) == [long]


async def test_baskets_are_made_filled_from_each_other_deleted_and_brought_back(library, three):
    def contents():
        return {basket.name: spans(basket) for basket in library.baskets}

    async with using(library, size=(80, 24)) as user:
        assert "● 3 clips · 9 s" in user.text
        await user.press("enter", "b", "m", "enter")
        await user.type("reel", "enter", "b", "j", "enter")
        assert (library.basket.name, contents()) == ("reel", {"clips": [(3, 6), (6, 9)], "reel": [(0, 3)]})
        await user.press("b", "pagedown", "enter")
        assert (list(contents()), "Basket  clips" in user.text) == (["clips"], True)
        await user.press("u", "q")
        assert "● reel: 1 clip · 3 s" in user.text
        await user.press("B", "j", "enter")
        await user.type("other", "enter", "b", "u", "u")
        assert contents() == {"clips": [(0, 3), (3, 6), (6, 9)]}
        await user.press("U")
        assert contents() == {"clips": [(3, 6), (6, 9)], "reel": [(0, 3)]}


async def test_the_app_sees_a_scripts_changes_and_stays_with_its_own_basket(library, three, films):
    async with using(library) as user:
        await user.press("enter", "b", "x")
        script = Library(library.folder)
        script.basket.add(Mark(films / "space.mp4", 1, 0, 2))
        script.baskets.switch(script.baskets.create("other"))
        user.session.archive.check()
        await user.wait_for(lambda: "space.mp4" in user.text)
        await user.press("u")
    assert spans(three) == [(0, 3), (3, 6), (6, 9), (0, 2)]
