import av
import pytest

from shotfind.engine.media.video.key_frames import KeyFrames
from shotfind.engine.media.video.playback import frames
from shotfind.engine.media.video.probe import probe
from shotfind.engine.media.video.sampling import Sampling
from tests.counters import counter, every_second, key_frames, number_in, timeline
from tests.films import add_silence

MPEG_CLOCK_PERIOD = 2**33 / 90_000


def from_time(path, start, count=100, **encoding):
    return counter(path, count, times=[start + n / 25 for n in range(count)], **encoding)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts", "a.flv"])
def test_time_begins_where_the_file_does(tmp_path, name):
    film = from_time(tmp_path / name, 1000)
    assert timeline(key_frames(film)) == every_second(4)
    assert probe(film).duration == pytest.approx(4, abs=0.1)


@pytest.mark.parametrize("name", ["a.mov", "a.mkv"])
def test_pictures_that_begin_after_the_sound_keep_their_delay(tmp_path, name):
    film = from_time(tmp_path / name, 2, 50, prepare=lambda stream: add_silence(stream.container, 4))
    assert timeline(key_frames(film)) == [(2, 0), (3, 25)]


def test_an_edit_list_hides_what_was_trimmed(tmp_path):
    film = from_time(tmp_path / "a.mp4", -1.2)
    assert timeline(key_frames(film)) == [(0, 30), (1, 55), (2, 80)]
    assert timeline(key_frames(film, codec_key_frames=True))[-1] == (1.6, 70)


def test_the_mpeg_clock_may_wrap_around(tmp_path):
    film = from_time(tmp_path / "a.ts", round(MPEG_CLOCK_PERIOD) - 2)
    assert timeline(key_frames(film)) == every_second(4)
    assert timeline(KeyFrames(probe(film), Sampling(), start=3)) == [(3, 75)]


@pytest.mark.parametrize("second_start", [10, 1, 5000])
def test_joined_recordings_run_on_when_the_clock_jumps(tmp_path, second_start):
    first, second = from_time(tmp_path / "a.ts", 10), from_time(tmp_path / "b.ts", second_start, first=100)
    first.write_bytes(first.read_bytes() + second.read_bytes())
    footage = probe(first)
    assert not footage.seekable
    assert timeline(key_frames(first)) == every_second(8)
    assert number_in(next(frames(footage, 6))[1]) == 150


@pytest.mark.parametrize("jump", [-9, 0, 45])
def test_a_jump_that_is_small_for_its_recording_is_found_too(tmp_path, jump):
    first, second = (
        counter(tmp_path / f"{start}.ts", count, rate=1, size=(32, 16), times=range(start, start + count))
        for start, count in ((10, 330), (340 + jump, 310))
    )
    first.write_bytes(first.read_bytes() + second.read_bytes())
    assert probe(first).seekable == (jump == 0)


def test_a_recording_with_no_duration_is_read_to_its_end(tmp_path):
    film = counter(tmp_path / "a.webm", 3, times=[0, 1, 3], codec="libvpx", container_options={"live": "1"})
    assert probe(film).duration is None
    assert timeline(key_frames(film)) == [(0, 0), (1, 1), (2, 1), (3, 2)]


def test_an_absurd_timestamp_does_not_make_years_of_video(tmp_path):
    times = [n / 25 + (10**8 if n >= 50 else 0) for n in range(100)]
    assert timeline(key_frames(counter(tmp_path / "a.mkv", 100, times=times, options={"bf": "0"}))) == every_second(4)


def test_an_absurd_timestamp_among_b_frames_costs_only_a_few_frames(tmp_path):
    times = [n / 25 + (10**6 if n >= 51 else 0) for n in range(100)]
    film = counter(tmp_path / "a.mp4", 100, times=times, container_options={"video_track_timescale": "25"})
    numbers = [number for _, number in timeline(key_frames(film))]
    assert numbers == pytest.approx([0, 25, 50, 75], abs=3)


def test_a_stream_too_short_to_state_its_start_begins_at_zero(tmp_path):
    assert timeline(key_frames(from_time(tmp_path / "a.ts", 1.4, count=1))) == [(0, 0)]


def test_an_empty_packet_repeats_the_picture(tmp_path):
    source = counter(tmp_path / "a.mkv", 3, rate=1, times=[0, 2, 3], codec="mjpeg", pix_fmt="yuvj420p")
    with av.open(source) as film, av.open(tmp_path / "a.nut", "w") as copy:
        stream = copy.add_stream_from_template(film.streams.video[0])
        packets = [packet for packet in film.demux() if packet.size]
        empty = av.Packet(b"")
        empty.pts, empty.dts, empty.time_base = 1000, 1000, packets[0].time_base
        for packet in [packets[0], empty, *packets[1:]]:
            packet.stream = stream
            copy.mux(packet)
    read = KeyFrames(probe(tmp_path / "a.nut"), Sampling())
    assert (timeline(read), read.damage) == ([(0, 0), (1, 0), (2, 1), (3, 2)], None)
