import io
import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import pytest
from PIL import Image

from tests.films import photo
from tests.tui.driving import using

PHOTOS = ["brick", "coffee", "missing", "rocket", "grass"]


class Commons(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(name := self.path[1:])
        body = io.BytesIO()
        if name.startswith("api"):
            pages = {
                index: {"index": index, "title": f"File:[b]{one}", "imageinfo": [{"thumburl": self.server.url + one}]}
                for index, one in enumerate(PHOTOS)
            }
            body.write(json.dumps({"query": {"pages": pages}}).encode())
        elif self.server.open.wait(60) and name != "missing":
            Image.fromarray(photo(name, (320, 180))).save(body, "JPEG")
        self.send_response(200 if body.tell() else 404)
        self.end_headers()
        self.wfile.write(body.getvalue())


@pytest.fixture
def server(offline, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Commons) as server:
        server.asked, server.open, server.url = [], Event(), f"http://127.0.0.1:{server.server_port}/"
        monkeypatch.setenv("SHOTFIND_COMMONS_URL", f"{server.url}api")
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.open.set()
        server.shutdown()


async def test_the_names_that_limit_a_search_are_not_sent(library, server):
    server.open.set()
    async with using(library) as user:
        await user.type("in:garden cat", "enter", "w")
        await user.wait_for(lambda: user.app.screen.pictures)
        assert user.app.screen._words == "cat"


async def test_pictures_come_two_at_a_time_on_request_and_one_becomes_the_example(library, server):
    async with using(library, size=(80, 24)) as user:
        await user.press("enter", "w", "/")
        await user.type("something", "enter")
        assert server.asked == []
        await user.press("w")
        await user.wait_for(lambda: len(server.asked) >= 3)
        await user.settle()
        assert sorted(server.asked[1:]) == PHOTOS[:2]
        server.open.set()
        await user.wait_for(lambda: len(user.app.screen.pictures) == 4 and "failed" in user.text)
        assert "[b]brick" in user.text
        await user.press("l", "l", "enter")
        assert "answered 404" in user.messages[-1]
        await user.press("h", "enter")
        assert user.query.steps[0].image == f"{server.url}coffee"
        assert user.hits[0] == ("home", 3)


async def test_other_searches_are_answered_while_an_example_downloads(library, server):
    async with using(library) as user:
        await user.press("enter", "i")
        await user.type(f"{server.url}coffee")
        user.send("enter")
        await user.wait_for(lambda: server.asked and user.app.screen is user.main)
        user.send("ctrl+n", *"espresso")
        await user.wait_for(lambda: user.hits[:1] == [("home", 3)])
        assert not server.open.is_set()


async def test_being_offline_is_said_plainly(library):
    async with using(library) as user:
        await user.type("a cat", "enter", "w")
        await user.wait_for(lambda: "are you offline?" in user.text)
        await user.press("l", "enter", "q")
        assert user.query.steps[0].image is None
