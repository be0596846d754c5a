import os
import socket

import pytest

from shotfind.engine.errors import UnreadableVideo
from shotfind.engine.media.video.container import open_video
from shotfind.engine.media.video.probe import probe
from tests.counters import counter, every_second, key_frames, timeline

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
    with open_video(film) as container:
        assert container.metadata["title"].startswith("caf")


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


def test_a_gpu_that_cannot_be_opened_leaves_decoding_to_the_cpu(tmp_path):
    with open_video(counter(tmp_path / "a.mp4", 5), gpu=99) as container:
        assert len(list(container.decode(video=0))) == 5
