import os
import shutil
from datetime import date

import numpy as np
import pytest
from PIL import Image, ImageDraw

from shotfind.engine import Filters, Frame, Query, ShotfindError
from tests.films import photo, slideshow, write_film


def names(posters):
    return [poster.video.stem for poster in posters]


def test_each_video_has_one_poster_and_an_empty_search_still_lists_scenes(library):
    posters = library.posters()
    assert [(one.video.stem, one.start, round(one.end), one.state) for one in posters] == [
        ("home", 0, 9, "ready"),
        ("space", 0, 9, "ready"),
        ("garden", 0, 12, "ready"),
    ]
    assert (len(library.posters(top=1)), library.posters(top=1).total) == (1, 3)
    assert names(library.posters(top=1, reaching=posters[1].video)) == ["home", "space"]
    assert len(library.search("")) == 10
    with pytest.raises(ShotfindError, match="there is no order 'size'"):
        library.posters(order="size")


def test_a_poster_is_no_black_frame_title_card_or_fade(archive):
    card = Image.new("RGB", (320, 180), "navy")
    ImageDraw.Draw(card).multiline_text((20, 10), "A film by somebody or other\n" * 6, font_size=20)
    black, coffee = np.zeros((180, 320, 3), np.uint8), photo("coffee")
    fade = [(coffee * level).astype(np.uint8) for level in np.linspace(0, 0.5, 12)]
    pictures = [*[black] * 8, *[np.array(card)] * 24, *fade, *[coffee] * 8, *[black] * 8]
    write_film(archive.videos / "feature.mp4", pictures, rate=4)
    archive.library.index()
    [poster] = archive.library.posters("in:feature")
    assert 11 <= poster.time < 13


def test_orders_states_and_copies(archive):
    videos, library = archive.videos, archive.library
    slideshow(videos / "Take 10.mp4", ["coffee"], seconds=1)
    slideshow(videos / "trips" / "take 9 2019-07-14.mp4", ["rocket"], seconds=1)
    (videos / "broken.mp4").write_text("no video")
    os.utime(videos / "broken.mp4", (1e9, 1e9))
    shutil.copy(videos / "home.mp4", videos / "trips" / "same.mp4")
    library.index()
    nine = "take 9 2019-07-14"
    assert names(library.posters()) == ["broken", "home", "space", "Take 10", "garden", nine]
    assert names(library.posters(order="name")) == ["broken", "garden", "home", "space", nine, "Take 10"]
    *_, old, oldest = library.posters(order="date")
    assert (old.recorded, oldest.recorded.year) == (date(2019, 7, 14), 2001)

    (videos / "home.mp4").unlink()
    (videos / "space.mp4").unlink()
    slideshow(videos / "Take 10.mp4", ["grass"], seconds=2)
    listed = [(one.video.stem, one.state, one.key_frames > 0) for one in library.posters(top=4)]
    assert listed == [
        ("broken", "failed", False),
        ("same", "ready", True),
        ("space", "offline", True),
        ("Take 10", "pending", False),
    ]
    assert names(library.posters("in:brkn")) == ["broken"]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("in:", ["home", "space", "garden"]),
        ("in:g", ["garden"]),
        ("in:p", ["home", "space", "garden"]),
        ("in:s", ["space", "home", "garden"]),  # the start of a word comes first
        ("in:ARD", ["garden"]),
        ("in:grdn", ["garden"]),
        ('in:"gar trips', ["garden"]),
        ("in:ndrg", []),
        ("-in:trips", ["home", "space"]),
    ],
)
def test_a_name_narrows_the_list(library, text, found):
    assert names(library.posters(text)) == found


def test_filters_choose_the_videos_and_their_frames(library, films):
    def listed(**filters):
        return library.posters(Query(filters=Filters(**filters)))

    assert names(listed(inside=[films / "trips"])) == ["garden"]
    assert names(listed(inside=[films / "trips"], inverted=True)) == ["home", "space"]
    assert names(listed(recorded_until=date(1999, 1, 1))) == []
    poster = listed()[0]
    assert listed(excluded_scenes=[Frame(poster.video, poster.time)])[0].time // 3 != poster.time // 3


def test_a_phone_video_has_the_size_that_it_is_shown_at(archive):
    upright = slideshow(archive.videos / "home.mp4", ["moon"], 1, prepare=lambda one: one.set_display_rotation(90))
    archive.library.index()
    stream = archive.library.video(upright).facts().stream
    assert (stream.width, stream.height) == (180, 320)


def test_facts_come_from_the_header_and_do_without_the_file(archive):
    video = archive.library.video(archive.videos / "home.mp4")
    facts, size = video.facts(), video.path.stat().st_size
    assert tuple(vars(facts.stream).values()) == (320, 180, 10, "h264", None)
    video.path.unlink()
    assert tuple(vars(video.facts()).values()) == (size, 3, frozenset(), None)
