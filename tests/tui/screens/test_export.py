import json

from shotfind.engine import Mark
from tests.tui.driving import using


async def test_the_basket_goes_out_under_its_name_and_the_next_run_has_the_same_folder_and_format(
    library, films, tmp_path
):
    library.baskets.switch(library.baskets.create("Reel 2")).add(Mark(films / "home.mp4", 4, 3, 5, "the cup"))
    async with using(library, size=(80, 24)) as user:
        await user.press("enter", "e", "pagedown", "enter")
        await user.type(str(tmp_path / "v1.2a"), "enter", "k", "l", "k", "enter")
        await user.wait_for(lambda: "Wrote 1 file" in user.text)
    async with using(library, size=(80, 24)) as user:
        await user.press("enter", "e", "enter")
        await user.wait_for(lambda: "Wrote 1 file" in user.text)
    rows = [json.loads((tmp_path / "v1.2a" / name).read_text())[0] for name in ("Reel_2.json", "Reel_2_2.json")]
    assert [(row["start"], row["end"], row["note"]) for row in rows] == [(2.5, 5.5, "the cup"), (3, 5, "the cup")]
