from tests.tui.driving import using


def marked(library):
    return [(mark.video.stem, round(mark.start)) for mark in library.basket]


async def test_a_range_goes_into_the_basket_in_the_order_of_the_screen_and_comes_out_again(library):
    async with using(library, size=(80, 24)) as user:
        await user.type("", "enter", "j", ";", "h", "h")
        assert "3 in the range" in user.text
        user.search.run("follow")  # as when an indexer commits
        await user.press("space")
        assert marked(library) == user.hits[1:4]
        assert "in the range" not in user.text
        await user.press("shift+right", "space")
        assert marked(library) == user.hits[3:4]
        await user.press(";", "l", "escape", "h", "space")
        assert marked(library) == user.hits[2:4]


async def test_a_range_of_grouped_hits_runs_along_the_rows(library):
    async with using(library) as user:
        await user.type("animal", "enter", "g", "j", ":")
        first_video = [hit for hit in user.hits if hit[0] == user.hits[0][0]]
        assert marked(library) == [*first_video, (user.at[0], round(user.search.hit.start))]


async def test_the_good_hits_are_counted_and_marked_with_two_keys(library):
    async with using(library) as user:
        await user.type("animal", "enter", "end", ":")
        good = sum(not hit.weak for hit in user.search.browsing.hits)
        assert 1 < good < len(user.hits)
        assert marked(library) == user.hits[:good]
        assert f"{good} good · hit {good} of" in user.text
        assert user.main.view.tiles[good].lines[-1].text.startswith("weak →")
