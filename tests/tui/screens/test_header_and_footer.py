from threading import Event

from shotfind.engine import Library
from shotfind.tui.widgets.seek_bar import Pointers
from tests.tui.driving import using


async def click_on(user, text):
    y, line = next((y, line) for y, line in enumerate(user.text.splitlines()) if text in line)
    widget, region = user.app.get_widget_at(line.index(text), y)
    await user.click(widget, (line.index(text) - region.x, y - region.y))


async def test_keys_in_the_header_the_footer_and_the_sketchs_title_can_be_clicked(library):
    async with using(library, size=(80, 24)) as user:
        await click_on(user, "^g videos")
        assert "Videos by folder" in user.text
        await click_on(user, "tab sketch")
        await click_on(user, "write a word")
        assert user.main.canvas.sketch.writing


async def test_a_slow_search_says_so_even_on_a_crowded_line(library, monkeypatch):
    may_end, search = Event(), Library.search
    async with using(library, size=(80, 24)) as user:
        await user.press("enter", "space", "m", "c", "l", "f", "X", "x")
        assert user.text.splitlines()[1].rstrip().endswith("● 1 clip")
        monkeypatch.setattr(Library, "search", lambda *given, **more: may_end.wait(60) and search(*given, **more))
        user.send("/", "a")
        await user.wait_for(lambda: "searching…" in user.text)
        may_end.set()
        await user.wait_for(lambda: "searching…" not in user.text)


async def test_the_pointers_at_many_hits_are_few_bytes(library):
    async with using(library) as user:
        bar = user.main.surroundings.seek_bar
        bar.show(user.search.hit.video, Pointers(0, [tenth / 10 for tenth in range(3, 90, 3)]))
        assert bar.lines[-1].text.count("▴") > 20
        assert len(bar.lines[-1].render(user.app.console).encode()) < 300
