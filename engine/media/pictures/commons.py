"""Pictures from the web as examples (thesis §6.3.1), found on Wikimedia Commons."""

from __future__ import annotations

import json
import os
import string
import time
from queue import Empty, SimpleQueue
from threading import BoundedSemaphore, Thread
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote, urlencode, urljoin, urlsplit

from shotfind.engine.errors import ShotfindError

if TYPE_CHECKING:
    from http.client import HTTPResponse
    from urllib.request import OpenerDirector

    import numpy as np
    from numpy.typing import NDArray

COMMONS_URL = "https://commons.wikimedia.org/w/api.php"
SEARCH = {
    "action": "query",
    "format": "json",
    "generator": "search",
    "gsrnamespace": 6,  # files
    "gsrlimit": 20,
    "prop": "imageinfo",
    "iiprop": "url|size|mime",
    "iiurlwidth": 330,  # one of the few widths that Commons serves
}
MAX_BYTES = 20_000_000
MAX_SECONDS = 20.0
MAX_REDIRECTS = 5
REDIRECTS = (301, 302, 303, 307, 308)
ADVICE = {404: "there is nothing there, so check the address", 429: "too many requests, so wait a minute"}
BUSY = (429, 503)
MAX_TRIES = 3

_downloads = BoundedSemaphore(2)  # as many at once as Wikimedia allows
_not_before: dict[str, float] = {}  # by host, the monotonic time that its latest Retry-After names


class WebPicture(NamedTuple):
    title: str
    url: str


def search_commons(words: str, api: str | None = None) -> list[WebPicture]:
    """The pictures that best match the words, best first."""
    if not words.strip():
        raise ShotfindError("type some words to look for on Wikimedia Commons")
    api = api or os.environ.get("SHOTFIND_COMMONS_URL") or COMMONS_URL
    query = urlencode(SEARCH | {"gsrsearch": f"filetype:bitmap {words}"}, errors="replace")
    body = download(f"{api}?{query}")
    try:
        answer = json.loads(body)
        if "error" in answer:
            raise ShotfindError(f"Wikimedia Commons refused the search: {answer['error']['info']!r}")
        pages = answer.get("query", {}).get("pages", {}).values()
        return [
            WebPicture(page["title"].removeprefix("File:"), info["thumburl"])
            for page in sorted(pages, key=lambda page: page["index"])
            for info in page.get("imageinfo", [])[:1]
            if "thumburl" in info
        ]
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise ShotfindError(f"{api} gave no search results: does the network need a sign-in?") from error


def web_picture(url: str) -> NDArray[np.uint8]:
    """The picture at an address, cleaned like a key-frame."""
    from shotfind.engine.media.pictures.files import read_picture

    return read_picture(download(url))


def download(url: str, max_bytes: int = MAX_BYTES, max_seconds: float = MAX_SECONDS) -> bytes:
    """What is at an http or https address."""
    from http.client import HTTPException

    outcome: SimpleQueue[bytes | Exception] = SimpleQueue()
    if not _downloads.acquire(timeout=max_seconds):
        raise ShotfindError(f"earlier downloads took over {max_seconds:g} s: check the network")
    deadline = time.monotonic() + max_seconds

    def work() -> None:
        try:
            with _follow(url, deadline) as response:
                outcome.put(_read(response, max_bytes, deadline))
        except Exception as error:
            outcome.put(error)
        finally:
            _downloads.release()

    # A socket's timeout bounds neither the name lookup nor a server that answers a byte at a time.
    Thread(target=work, daemon=True).start()
    try:
        result = outcome.get(timeout=max_seconds)
        if isinstance(result, Exception):
            raise result
    except (Empty, TimeoutError) as error:
        raise ShotfindError(f"the download took over {max_seconds:g} s: check the network") from error
    except ValueError as error:
        raise ShotfindError(f"{url!r} is no web address: check how it is written") from error
    except (OSError, HTTPException) as error:
        cause = " ".join(str(getattr(error, "reason", error)).split())
        raise ShotfindError(f"cannot reach {urlsplit(url).hostname} ({cause}): are you offline?") from error
    return result


def _follow(url: str, deadline: float) -> HTTPResponse:
    """Redirects are followed here, so that every address on the way is checked."""
    from urllib import request

    opener = request.OpenerDirector()
    for handler in (request.ProxyHandler(), request.HTTPHandler(), request.HTTPSHandler()):
        opener.add_handler(handler)
    opener.addheaders = [("User-Agent", _user_agent())]
    for _ in range(MAX_REDIRECTS + 1):
        url = quote(url.strip(), safe=string.punctuation)
        if urlsplit(url).scheme not in ("http", "https") or not urlsplit(url).hostname:
            raise ShotfindError(f"cannot fetch {url}: only http and https addresses are allowed")
        response = _request(opener, url, deadline)
        if response.status == 200:
            return response
        response.close()
        if response.status not in REDIRECTS or "Location" not in response.headers:
            advice = ADVICE.get(response.status, "try again later, or use another picture")
            raise ShotfindError(f"{urlsplit(url).hostname} answered {response.status}: {advice}")
        url = urljoin(url, response.headers["Location"])
    raise ShotfindError(f"{urlsplit(url).hostname} redirects over {MAX_REDIRECTS} times: use another address")


def _request(opener: OpenerDirector, url: str, deadline: float) -> HTTPResponse:
    """A host that has asked for a pause gets no request, from any thread, until it is over."""
    host = urlsplit(url).netloc
    for _ in range(MAX_TRIES):
        while (pause := _not_before.get(host, 0) - time.monotonic()) > 0:
            if _not_before[host] >= deadline:
                raise ShotfindError(f"{urlsplit(url).hostname} has too many requests: try again in {pause:.0f} s")
            time.sleep(pause)
        response: HTTPResponse = opener.open(url, timeout=max(deadline - time.monotonic(), 0.01))
        seconds = _retry_after(response) if response.status in BUSY else None
        if seconds is None:
            break
        response.close()
        _not_before[host] = max(_not_before.get(host, 0), time.monotonic() + seconds)
    return response


def _retry_after(response: HTTPResponse) -> float | None:
    """The header holds seconds or a date."""
    from email.utils import mktime_tz, parsedate_tz

    value = response.headers.get("Retry-After", "").strip()
    if value.isdecimal():
        return float(value)
    moment = parsedate_tz(value)
    return mktime_tz(moment) - time.time() if moment else None


def _read(response: HTTPResponse, max_bytes: int, deadline: float) -> bytes:
    body = bytearray()
    while len(body) + (response.length or 0) <= max_bytes:  # `length` is what is promised and yet to come
        if time.monotonic() > deadline:
            raise TimeoutError
        if piece := response.read1(1 << 16):
            body += piece
        elif response.length:
            raise ShotfindError("the download was cut short: try again")
        else:
            return bytes(body)
    raise ShotfindError(f"the download is over {max_bytes / 1e6:g} MB: use a smaller picture")


def _user_agent() -> str:
    """Wikimedia asks each client for its name and a way to reach whoever runs it."""
    from importlib.metadata import version

    contact = quote(os.environ.get("SHOTFIND_CONTACT", "").strip(), safe=string.punctuation + " ")
    return f"shotfind/{version('shotfind')}" + (f" ({contact})" if contact else "")
