from dataclasses import astuple

import pytest

from shotfind.engine import Region, SignatureParameters
from shotfind.tui.screens.tuner import SETTINGS, circles, stepped
from tests.tui.driving import using


@pytest.mark.parametrize(("direction", "limit"), [(-1, "min"), (1, "max")])
def test_every_value_can_be_stepped_to_its_limits(direction, limit):
    parameters = SignatureParameters()
    for place in list(range(len(SETTINGS))) * 70:
        parameters = stepped(parameters, place, direction)
    assert astuple(parameters) == tuple(setting.metadata[limit] for setting in SETTINGS)


def test_a_circle_has_its_regions_place_and_area():
    picture = circles([Region(0.25, 0.5, (255, 0, 0), 0.1)], 180, 320, (0, 0, 0))
    assert picture[90, 80].tolist() == [255, 0, 0]
    assert (picture[..., 0] > 0).mean() == pytest.approx(0.0314, rel=0.03)


async def test_changes_show_at_once_and_reach_the_library_only_when_saved(library, films):
    async with using(library, size=(80, 24)) as user:
        await user.press("enter", "G", "l", "q")
        assert library.signature_parameters == SignatureParameters()
        await user.press("G")
        await user.type("jjjjj" + "l" * 50 + "j" + "l" * 60)
        tuned = user.app.screen.parameters
        assert (tuned.merge_distance, tuned.merge_color_distance) == (100, 60)
        video, index = user.app.screen._samples[0]
        preview = video.regions(index, tuned)
        assert len(preview) < len(video.regions(index))
        assert f"{len(preview)} region" in user.text
        await user.press("s")
        await user.wait_for(lambda: "The library has its new signatures." in user.messages)
    assert library.signature_parameters == tuned
    assert library.video(video.path).regions(index) == preview
