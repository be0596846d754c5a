import av
import pytest

from shotfind.engine.errors import ShotfindError
from shotfind.engine.export.clip import Clip
from shotfind.engine.export.formats import export_clips
from shotfind.engine.media.video.key_frames import KeyFrames
from shotfind.engine.media.video.probe import probe
from shotfind.engine.media.video.sampling import Sampling
from tests.counters import counter, number_in


def film(path):
    """Twelve seconds, and the byte at which each second begins."""
    options = {"container_options": {"movflags": "+faststart"}} if path.suffix == ".mp4" else {}
    with av.open(counter(path, 300, **options)) as container:
        return path.read_bytes(), [packet.pos for packet in container.demux() if packet.size][::25]


@pytest.fixture(scope="module", params=["cut.mp4", "cut.mkv", "cut.ts", "cut.avi", "reserved.mp4"])
def four_seconds_of_twelve(request, tmp_path_factory):
    data, seconds = film(path := tmp_path_factory.mktemp("damaged") / request.param)
    kept = data[: seconds[4] + 7]
    path.write_bytes(kept.ljust(len(data), b"\0") if path.stem == "reserved" else kept)
    return path


@pytest.mark.parametrize(
    ("format", "start"), [("clips", 8), ("stills", 8), ("clips", 3), ("joined", 3), ("otio", 3)], ids=str
)
def test_what_a_damaged_file_no_longer_holds_is_refused(four_seconds_of_twelve, tmp_path, format, start):
    with pytest.raises(ShotfindError, match=r"no pictures after|ends at"):
        export_clips([Clip(four_seconds_of_twelve, start, 10, start)], format, tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_all_that_was_indexed_of_a_damaged_file_can_be_exported(four_seconds_of_twelve, tmp_path):
    indexed = KeyFrames(probe(four_seconds_of_twelve), Sampling())
    last = list(indexed)[-1].time
    clip = Clip(four_seconds_of_twelve, 3, indexed.decoded_until, last)
    with av.open(export_clips([clip], "clips", tmp_path)[0]) as container:
        numbers = [number_in(frame.to_ndarray(format="rgb24")) for frame in container.decode(video=0)]
    assert numbers[:20] == list(range(75, 95))
    assert export_clips([clip], "stills", tmp_path)[0].exists()


def test_a_hole_in_the_middle_is_refused_and_what_follows_it_is_not(tmp_path):
    data, seconds = film(path := tmp_path / "hole.mp4")
    path.write_bytes(data[: seconds[4]].ljust(seconds[8], b"\0") + data[seconds[8] :])
    for format, start in [("clips", 3), ("clips", 6), ("stills", 6)]:
        with pytest.raises(ShotfindError, match=r"hole\.mp4: it is damaged from"):
            export_clips([Clip(path, start, 7, start)], format, tmp_path)
    assert export_clips([Clip(path, 10, 11, 10)], "clips", tmp_path)[0].exists()


def test_a_time_past_the_end_of_a_video_that_states_no_duration_is_refused(tmp_path):
    with pytest.raises(ShotfindError, match="ends at 2 s"):
        export_clips([Clip(counter(tmp_path / "raw.h264", 50), 5, 6, 5)], "stills", tmp_path)
