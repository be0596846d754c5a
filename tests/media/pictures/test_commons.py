import contextlib
import io
import json
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
from PIL import Image

from shotfind.engine.errors import ShotfindError
from shotfind.engine.media.pictures.commons import WebPicture, download, search_commons, web_picture
from tests.films import photo


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self)
        with contextlib.suppress(ConnectionError):
            for piece in self.server.answers.get(urlsplit(self.path).path, answer(status=404)):
                self.wfile.write(piece)


def answer(body=b"", status=200, **headers):
    lines = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items())
    return [f"HTTP/1.0 {status} \r\n{lines}\r\n".encode(), body]


@pytest.fixture(autouse=True)
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answers, server.requests, server.url = {}, [], f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("SHOTFIND_COMMONS_URL", f"{server.url}/api")
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setattr("shotfind.engine.media.pictures.commons._not_before", {})
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_a_search_lists_pictures_in_rank_order_and_says_who_asks(server, monkeypatch):
    monkeypatch.setenv("SHOTFIND_CONTACT", "the night desk")
    pages = {
        "7": {"index": 2, "title": "File:B.jpg", "imageinfo": [{"thumburl": f"{server.url}/b"}]},
        "8": {"index": 3, "title": "File:Gone.jpg"},
        "9": {"index": 1, "title": "File:Ä.jpg", "imageinfo": [{"thumburl": f"{server.url}/a"}]},
    }
    server.answers["/api"] = answer(json.dumps({"query": {"pages": pages}}).encode())
    found = search_commons("café & cats")
    assert found == [WebPicture("Ä.jpg", f"{server.url}/a"), WebPicture("B.jpg", f"{server.url}/b")]
    [request] = server.requests
    assert parse_qs(urlsplit(request.path).query)["gsrsearch"] == ["filetype:bitmap café & cats"]
    assert request.headers["User-Agent"].startswith("shotfind/0.")
    assert request.headers["User-Agent"].endswith(" (the night desk)")


def test_a_search_without_hits_is_empty(server):
    server.answers["/other"] = answer(b'{"batchcomplete": ""}')
    assert search_commons("nothing", api=f"{server.url}/other") == []


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (answer(b"<html>Please sign in</html>"), "no search results"),
        (answer(b'{"error": {"info": "Too busy"}}'), "refused the search: 'Too busy'"),
        (answer(status=429), "429: too many requests"),
        (answer(status=404), "404: there is nothing there"),
        (answer(b"{", Content_Length=100), "cut short"),
        (answer(status=302, Location="/api"), "redirects over 5 times"),
    ],
)
def test_a_failed_search_names_the_cause(server, reply, message):
    server.answers["/api"] = reply
    with pytest.raises(ShotfindError, match=message):
        search_commons("cat")


def test_a_picture_is_fetched_through_a_redirect_from_an_address_as_typed(server):
    Image.fromarray(photo("coffee")).save(png := io.BytesIO(), "png")
    server.answers["/caf%C3%A9%201.png"] = answer(status=301, Location="/real")
    server.answers["/real"] = answer(png.getvalue(), Content_Length=png.tell())
    assert np.array_equal(web_picture(f"{server.url}/café 1.png"), photo("coffee"))


def test_only_http_is_fetched_even_after_a_redirect(server, tmp_path):
    (tmp_path / "note").write_text("private")
    for url in ((tmp_path / "note").as_uri(), server.url.replace("http", "ftp")):
        server.answers["/away"] = answer(status=302, Location=url)
        for start in (url, f"{server.url}/away"):
            with pytest.raises(ShotfindError, match="only http and https"):
                download(start)


@pytest.mark.parametrize("reply", [answer(Content_Length=1001), answer(bytes(1001))])
def test_size_is_capped_whether_or_not_it_is_declared(server, reply):
    server.answers = {"/big": reply, "/fits": answer(bytes(1000), Content_Length=1000)}
    assert download(f"{server.url}/fits", max_bytes=1000) == bytes(1000)
    with pytest.raises(ShotfindError, match="smaller picture"):
        download(f"{server.url}/big", max_bytes=1000)


@pytest.mark.parametrize("opening", [b"HTTP/1.0 200 \r\nSlow: ", b"HTTP/1.0 200 \r\n\r\n"])
def test_total_time_is_capped_when_bytes_trickle_in(server, opening):
    over = threading.Event()

    def trickle():
        yield opening
        while not over.wait(0.02):
            yield b"x"

    server.answers["/slow"] = trickle()
    with pytest.raises(ShotfindError, match=r"took over 0\.2 s"):
        download(f"{server.url}/slow", max_seconds=0.2)
    over.set()


def test_being_offline_is_said_plainly():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(ShotfindError, match="are you offline"):
            download(f"http://127.0.0.1:{deaf.getsockname()[1]}/")


def test_no_more_than_two_downloads_run_at_once(server):
    running, counts = [], []

    class Slow:
        def __iter__(self):
            running.append(None)
            counts.append(len(running))
            time.sleep(0.1)
            running.pop()
            yield from answer(b"done")

    server.answers["/slow"] = Slow()
    with ThreadPoolExecutor(6) as threads:
        assert list(threads.map(download, [f"{server.url}/slow"] * 6)) == [b"done"] * 6
    assert max(counts) == 2


def test_a_short_pause_is_waited_out(server):
    times = []

    class BusyAtFirst:
        def __iter__(self):
            times.append(time.monotonic())
            yield from answer(b"done") if times[1:] else answer(status=429, Retry_After=1)

    server.answers["/busy"] = BusyAtFirst()
    assert download(f"{server.url}/busy") == b"done"
    assert times[1] - times[0] >= 1


@pytest.mark.parametrize("as_date", [False, True])
def test_during_a_long_pause_nothing_more_is_asked_of_the_host(server, as_date):
    server.answers["/busy"] = answer(status=503, Retry_After=formatdate(time.time() + 305) if as_date else 305)
    for path in ("busy", "other"):
        with pytest.raises(ShotfindError, match=r"try again in 30\d s"):
            download(f"{server.url}/{path}")
    assert len(server.requests) == 1
