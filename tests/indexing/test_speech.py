import json

import numpy as np
import pytest

from shotfind.engine import IndexOptions, Library, ShotfindError
from shotfind.engine.indexing.analyses.speech import Speech
from shotfind.engine.media.sound import sound
from shotfind.tui.cli import run
from tests.films import photo, write_film
from tests.models.test_transcriber import SPOKEN
from tests.sounds import RATE, with_sound


@pytest.fixture
def talk(tmp_path):
    """Spoken at 1 s and at 28.5 s."""
    speech = np.concatenate([chunk.samples[0] for chunk in sound(SPOKEN, RATE, "mono")])
    mute = write_film(tmp_path / "mute.mp4", [photo("moon", (64, 48))] * 6, 1, times=range(0, 60, 10))
    return with_sound(mute, tmp_path / "talk.mkv", {1: speech, 28.5: speech}, "flac")


def test_speech_is_remembered_goes_on_after_a_stop_and_can_be_turned_off(talk, tmp_path, pool, monkeypatch, capsys):
    def shotfind(*arguments):
        return run([*map(str, arguments), "--library", str(library.folder)]), *capsys.readouterr()

    library, spans, read = Library(tmp_path / "library"), [], Speech.read
    library.index(talk, IndexOptions(model="resnet18", segmentation="codec"))
    backlog = library.backlogs()["speech"]
    assert (backlog.is_on, backlog.videos, backlog.seconds) == (False, 1, library.summary().seconds)

    def read_or_stop(self, file, start, end, model):
        spans.append(start)
        if spans == [0, 30]:
            raise ShotfindError("stopped")
        return read(self, file, start, end, model)

    monkeypatch.setattr(Speech, "span_seconds", 30)  # the seam would fall inside a sentence
    monkeypatch.setattr(Speech, "read", read_or_stop)
    with pytest.raises(ShotfindError, match="stopped"):
        library.index(options=IndexOptions(speech=True))
    assert library.backlogs()["speech"].is_on
    assert library.backlogs()["speech"].seconds == backlog.seconds - 30

    assert shotfind("index", "--no-speech")[2].startswith("Indexed 0 videos")
    assert (len(library.search('"london"')), library.backlogs()["speech"].is_on) == (1, False)
    assert shotfind("index", "--speech")[2].splitlines()[-1].startswith("Transcribed 1 video")
    assert (spans, library.backlogs()["speech"].videos) == ([0, 30, 30], 0)

    hits = [json.loads(line) for line in shotfind("search", "--said", "train to london", "--json")[1].splitlines()]
    assert [hit["time"] for hit in hits] == pytest.approx([2.35, 29.85], abs=0.3)
    assert all("train to London" in hit["words"] and hit["kind"] == "said" for hit in hits)
    assert "said: " + hits[0]["words"] in shotfind("search", '"london"')[1]
    assert shotfind("transcript", talk, "--format", "srt")[1].count("London") == 2
    assert shotfind("transcript", talk, "--source", "written")[:2] == (1, "")


def test_an_unknown_size_is_refused():
    with pytest.raises(ShotfindError, match="choose from base, tiny"):
        IndexOptions(speech_model="huge")
