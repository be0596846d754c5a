import errno
import io
import math
import os
import pickle
import socket
import subprocess
import sys

import pytest

from shotfind.engine.errors import GpuCannotDecode, UnreadableVideo
from shotfind.engine.media.sound import speech_between
from shotfind.engine.media.video import container
from shotfind.engine.media.video.container import open_video
from shotfind.engine.media.video.decoder import Decoder
from shotfind.engine.media.video.key_frames import KeyFrames
from shotfind.engine.media.video.probe import probe
from shotfind.engine.media.video.sampling import Sampling
from tests.counters import counter, every_second, key_frames, timeline
from tests.sounds import beeps, with_sound

PLAYLISTS = {
    "concat": "ffconcat version 1.0\nfile {}\n",
    "hls": "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXT-X-MEDIA-SEQUENCE:0\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n",
    "dash": '<MPD profiles="urn:mpeg:dash:profile:isoff-live:2011"><BaseURL>{}</BaseURL></MPD>',
}


@pytest.mark.parametrize(
    "name", ["-i.mp4", "concat:a|b.mp4", "10:30.mp4", "100%d.jpg", "\x1b[2J[b].mp4", os.fsdecode(b"caf\xe9.mp4")]
)
def test_a_name_is_only_a_name(tmp_path, monkeypatch, name):
    counter(tmp_path / "film.mp4", 30).rename(tmp_path / name)
    monkeypatch.chdir(tmp_path)
    assert timeline(key_frames(name)) == every_second(2)


def test_tags_need_not_be_utf8(tmp_path):
    film = counter(tmp_path / "a.mp4", 5, prepare=lambda stream: stream.container.metadata.update(title="cafX"))
    film.write_bytes(film.read_bytes().replace(b"cafX", b"caf\xe9"))
    with open_video(film) as opened:
        assert opened.metadata["title"].startswith("caf")


@pytest.mark.parametrize("kind", PLAYLISTS)
@pytest.mark.parametrize("name", ["list.avi", "list.m3u8"])
def test_a_playlist_opens_no_other_file(tmp_path, monkeypatch, kind, name):
    counter(tmp_path / "other.ts", 25)
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_text(PLAYLISTS[kind].format("other.ts"))
    with pytest.raises(UnreadableVideo, match="a playlist"):
        probe(tmp_path / name)


@pytest.mark.parametrize("kind", PLAYLISTS)
def test_a_playlist_opens_no_connection(tmp_path, kind):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        (tmp_path / "list.m3u8").write_text(PLAYLISTS[kind].format(url))
        with pytest.raises(UnreadableVideo, match="a playlist"):
            probe(tmp_path / "list.m3u8")
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_named_pipe_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "pipe.mp4")
    with pytest.raises(UnreadableVideo, match="not a regular file"):
        probe(tmp_path / "pipe.mp4")


def test_a_missing_file_is_unreadable(tmp_path):
    with pytest.raises(UnreadableVideo, match="No such file"):
        probe(tmp_path / "gone.mp4")


@pytest.mark.parametrize("encoding", [{}, {"codec": "prores", "pix_fmt": "yuv422p10le"}], ids=["no such GPU", "ProRes"])
def test_a_gpus_thread_never_decodes_on_the_cpu(tmp_path, encoding):
    footage = probe(counter(tmp_path / "a.mov", 5, **encoding))
    with pytest.raises(GpuCannotDecode):
        next(iter(KeyFrames(footage, Sampling(), gpu=99)))


@pytest.mark.parametrize("name", ["bad frames.mp4", "cut short.mkv"])
def test_a_gpu_leaves_it_to_the_cpu_to_judge_damage(tmp_path, name):
    data = (film := counter(tmp_path / name, 100)).read_bytes()
    half = len(data) // 2
    film.write_bytes(data[:half] + (bytes(300) + data[half + 300 :] if film.suffix == ".mp4" else b""))
    with open_video(film) as opened:
        decoder = Decoder(opened, probe(film))
        decoder._on_gpu = True  # the CPU's codec stands in for the GPU's
        with pytest.raises(GpuCannotDecode, match=r"damaged frames|cut short"):
            list(decoder.frames(near=0))


@pytest.mark.parametrize(
    "reading", [key_frames, lambda path: speech_between(path, 0, math.inf)], ids=["pictures", "sound"]
)
@pytest.mark.parametrize("code", [errno.EIO, errno.ESTALE])
@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_one_failed_read_is_the_disks_fault_wherever_it_comes(tmp_path, monkeypatch, name, code, reading):
    film = with_sound(counter(tmp_path / "mute.mp4", 50), tmp_path / name, {0: beeps(2, at=[1])})
    reads, failing = 0, None

    class Disk(io.FileIO):
        def read(self, size):
            nonlocal reads
            reads += 1
            if reads == failing:
                raise OSError(code, os.strerror(code))
            return super().read(size)

    monkeypatch.setattr(container, "FileIO", Disk)
    monkeypatch.setattr(container, "READ_BYTES", 4096)
    reading(film)
    for failing in {1, reads // 2, reads - 1}:  # noqa: B007
        reads = 0
        with pytest.raises(UnreadableVideo, match=os.strerror(code)) as caught:
            reading(film)
        assert caught.value.__cause__.errno == code


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.flv"])
def test_a_file_that_is_cut_in_its_header_is_not_the_disks_fault(tmp_path, name):
    film = counter(tmp_path / name, 5)
    film.write_bytes(film.read_bytes()[:60])
    with pytest.raises(UnreadableVideo) as caught:
        probe(film)
    assert caught.value.__cause__ is None


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_a_lack_of_memory_is_not_damage(tmp_path):
    footage = probe(counter(tmp_path / "large.mp4", 2, size=(4096, 4096), options={"preset": "ultrafast"}))
    program = """
import pickle, psutil, resource, sys
kind, *arguments = pickle.load(sys.stdin.buffer)
sampled = kind(*arguments)
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 15_000_000, -1))
try:
    print(len(list(sampled)), sampled.damage)
except MemoryError as error:
    print(error)
"""
    sampled = pickle.dumps((KeyFrames, footage, Sampling()))
    run = subprocess.run([sys.executable, "-c", program], input=sampled, capture_output=True)
    assert run.stdout.startswith(b"too little memory")
