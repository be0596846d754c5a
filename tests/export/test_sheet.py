import base64
import io
from html.parser import HTMLParser

import numpy as np
from PIL import Image

from shotfind.engine import Clip, Line, export_clips, with_words
from tests.counters import counter, number_in

MARKUP = '</p><script>alert("&amp;")</script>\n<img src=x>'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.texts.append(text)


def test_a_sheet_stands_alone_and_keeps_users_text_as_text(tmp_path):
    video, remarks = counter(tmp_path / "<i>é.mp4", 50), []
    clips = [Clip(video, 1, 2, 1.2, MARKUP, "<b>said"), Clip(tmp_path / "gone.mp4", 0, 1, 0), Clip(video, 0, 0.4, 1)]
    page = Page(*export_clips(clips, "sheet", tmp_path, name=f"Reel {MARKUP}", on_remark=remarks.append))

    links = [value for _, attributes in page.tags for name, value in attributes.items() if name in ("src", "href")]
    pictures = [Image.open(io.BytesIO(base64.b64decode(one.removeprefix("data:image/jpeg;base64,")))) for one in links]
    assert [number_in(np.array(picture)) for picture in pictures] == [30, 9]
    assert not {"script", "i", "b"} & {tag for tag, _ in page.tags}
    assert {MARKUP, f"Reel {MARKUP}", "<b>said", "1. <i>é.mp4", "2. gone.mp4"} <= set(page.texts)
    assert "0:00:01.000 – 0:00:02.000 · 1.0 s" in page.texts
    assert ["gone.mp4" in remark for remark in remarks] == [True]


def test_a_clip_without_words_gets_those_said_during_it(tmp_path):
    lines = [Line(n, n + 1, text, "sidecar") for n, text in enumerate(["One.", "Two.", "Three.", "Four."])]
    assert with_words(Clip(tmp_path, 1, 2.5, 1), lines).words == "Two. Three."
    assert with_words(Clip(tmp_path, 1, 2.5, 1, words="Found"), lines).words == "Found"
