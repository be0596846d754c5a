from datetime import date, datetime

import pytest

from shotfind.engine.media.dates import date_in_name

NOON = int(datetime(2019, 7, 14, 12).timestamp())


@pytest.mark.parametrize(
    "name",
    [
        "VID-20190714-WA0003.mp4",
        "WhatsApp Video 2019-07-14 at 10.11.12.mp4",
        "signal-2019-07-14-101112.mp4",
        "video_2019-07-14_10-11-12.mp4",
        "video_12@14-07-2019_10-11-12.mp4",
        "PXL_20190714_101112345.TS.mp4",
        "20190714_101112.mp4",
        "VID20190714101112.mp4",
        "DJI_20190714101112_0001_D.MP4",
        "2019_0714_101112_001F.MOV",
        "GMT20190714-101112_Recording_1920x1080.mp4",
        "Screen Recording 2019-07-14 at 10.11.12.mov",
        "Game 2019.07.14 - 10.11.12.02.DVR.mp4",
        "Screencast from 07-14-2019 10:11:12 AM.webm",
        "Video Jul 14, 2019.mov",
        "Picnic 14 July 2019.mkv",
        f"RPReplay_Final{NOON}.MP4",
        f"mmexport{NOON}123.mp4",
    ],
)
def test_the_day_is_read_from_the_names_that_apps_and_cameras_give(name):
    assert date_in_name(f"/backup 2021-01-01/{name}") == date(2019, 7, 14)


@pytest.mark.parametrize(
    "name",
    [
        "Screencast from 07-06-2019.webm",
        "2019-07-14 to 2019-07-21.mp4",
        "190714_001.mp4",
        "IMG_2019.MOV",
        "Film (2019) 1080p.mkv",
        "VID-20190231-WA0003.mp4",
        "VID_19700101_000012.mp4",
        "2099-07-14.mp4",
        "c3a20190714f9e.mp4",
        "received_2019071499887766.mp4",
        f"{NOON}.mp4",
    ],
)
def test_a_name_that_could_mean_another_day_or_none_gives_none(name):
    assert date_in_name(name) is None
