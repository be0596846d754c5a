from dataclasses import astuple, replace
from fractions import Fraction

import av
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shotfind.engine.errors import ShotfindError
from shotfind.engine.line import Line
from shotfind.engine.media.subtitles import MAX_BYTES, embedded_lines, sidecar_lines
from tests.films import photo, slideshow, write_film

LINES = [
    Line(1.0, 2.5, "Où est le café, s'il vous plaît ?", "sidecar"),
    Line(3.0, 4.0, "Tom & Jerry, déjà là", "sidecar"),
]
SRT = """1
00:00:01,000 --> 00:00:02,500
{\\an8}<i>Où est le café,</i>
<font color="red">s'il vous plaît ?</font>

2
00:00:03,000 --> 00:00:04,000
Tom & Jerry, déjà là
"""
VTT = """WEBVTT

opening
00:01.000 --> 00:02.500 align:start
<v Anne>Où<00:00:01.200><c> est</c><00:00:01.400><c> le café,</c>
s'il vous plaît&nbsp;?

NOTE nobody says this

closing
00:03.000 --> 00:04.000
Tom &amp; Jerry, déjà là
"""
ASS = """[Script Info]
ScriptType: v4.00+

[V4+ Styles]

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Dialogue: 0,0:00:03.00,0:00:04.00,Default,,0,0,0,,Tom & Jerry,\\hdéjà là
Dialogue: 1,0:00:03.00,0:00:04.00,Default,,0,0,0,,{\\blur2}Tom & Jerry, déjà là
Dialogue: 0,0:00:01.00,0:00:02.50,Default,Anne,0,0,0,,{\\i1}Où est le café,\\Ns'il vous plaît ?
Comment: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,nobody says this
Dialogue: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,{\\p1}m 0 0 l 100 0 100 100{\\p0}
"""


def saved(folder, text, encoding="utf-8", newline="\n"):
    (folder / "film.srt").write_text(text, encoding, newline=newline)
    return folder / "film.srt"


@pytest.mark.parametrize("text", [SRT, VTT, ASS], ids=["srt", "vtt", "ass"])
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")]
)
def test_every_format_gives_the_plain_lines_whatever_its_name(tmp_path, text, encoding, newline):
    assert [replace(line, word_times=()) for line in sidecar_lines(saved(tmp_path, text, encoding, newline))] == LINES


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", "Schöne Grüße aus München. Wir müssen über die Straße, das wäre schön."),
        ("utf-8", "Ça a été déjà très éprouvé. Où ? Là, à côté."),
        ("utf-8", "Zażółć gęślą jaźń. Łódź"),
        ("cp1257", "Močiutė iškepė skanų obuolių pyragą. Vaikai žaidžia kieme po dideliu ąžuolu."),
        ("cp1250", "Dzień dobry, czy mógłbyś powiedzieć, gdzie jest najbliższa księgarnia? Dziękuję ślicznie."),
        ("cp1254", "Günaydın, bugün hava çok güzel. Çocuklar dışarıda oynuyor, değil mi? Teşekkürler."),
        ("cp1253", "Καλημέρα, το τρένο για την Αθήνα φεύγει σήμερα στις επτά το πρωί."),
        ("cp1251", "Доброе утро! Поезд в Москву отправляется сегодня в семь часов."),
        ("shift_jis", "おはようございます。東京行きの電車は七時に出発します。"),
    ],
)
def test_other_alphabets_and_encodings_are_read(tmp_path, encoding, words):
    text = "".join(f"{n}\n00:00:0{n},000 --> 00:00:0{n},500\n{words}\n\n" for n in range(1, 6))
    assert sidecar_lines(saved(tmp_path, text, encoding))[0] == Line(1, 1.5, words, "sidecar")


def test_an_empty_file_has_no_lines_and_bad_ones_name_their_fault(tmp_path):
    assert sidecar_lines(saved(tmp_path, "")) == []
    with pytest.raises(ShotfindError, match="no readable subtitles"):
        sidecar_lines(saved(tmp_path, "<html>Not found</html>"))
    with pytest.raises(ShotfindError, match="the limit is 16 MB"):
        sidecar_lines(saved(tmp_path, " " * (MAX_BYTES + 1)))
    with pytest.raises(ShotfindError, match="No such file"):
        sidecar_lines(tmp_path / "gone.srt")


@given(st.text(st.sampled_from("ab <>/&#;{}\\N\n\t\x1b\x9b"), max_size=30))
def test_lines_are_single_lines_without_control_codes(tmp_path_factory, noise):
    lines = sidecar_lines(saved(tmp_path_factory.getbasetemp(), SRT + noise, "utf-8-sig"))
    assert lines[0] == LINES[0]
    assert all(line.text.isprintable() for line in lines)


def test_a_terminals_colour_codes_leave_nothing_behind(tmp_path):
    assert sidecar_lines(saved(tmp_path, SRT.replace("Tom", "\x1b[1;32mTom\x1b[0m"))) == LINES


def with_subtitles(folder, name, add_packets, first_timestamp=0):
    times = [first_timestamp + n / 10 for n in range(40)]
    film = write_film(folder / "plain.mp4", [photo("brick", (32, 32))] * 40, times=times)
    with av.open(film) as source, av.open(folder / name, "w") as output:
        video = output.add_stream_from_template(source.streams.video[0])
        packets = add_packets(output)
        for packet in source.demux():
            packet.stream = video
            packets += [packet] * bool(packet.size)
        output.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return folder / name


@pytest.mark.parametrize("text", [SRT, VTT, ASS], ids=["srt", "vtt", "ass"])
def test_matroska_streams_are_read_on_a_players_clock(tmp_path, text):
    with av.open(saved(tmp_path, text)) as subtitles:

        def copy(output):
            stream = output.add_stream_from_template(subtitles.streams[0])
            packets = [packet for packet in subtitles.demux() if packet.size]
            for packet in packets:
                packet.stream = stream
            return packets

        film = with_subtitles(tmp_path, "film.mkv", copy, first_timestamp=0.5)
    assert embedded_lines(film) == [Line(one.start - 0.5, one.end - 0.5, one.text, "embedded") for one in LINES]


def test_mp4_text_is_read(tmp_path):
    def mov_text(output):
        stream, packets = output.add_mux_stream("mov_text"), []
        for start, end, text, *_ in map(astuple, LINES):
            packets.append(packet := av.Packet(len(text.encode()).to_bytes(2) + text.encode()))
            packet.stream, packet.time_base = stream, Fraction(1, 10)
            packet.pts, packet.dts, packet.duration = (
                int(start * 10),
                int(start * 10),
                int((end - start) * 10),
            )
        return packets

    assert embedded_lines(with_subtitles(tmp_path, "film.mp4", mov_text)) == [
        replace(line, source="embedded") for line in LINES
    ]


def test_a_film_without_subtitles_has_no_lines(tmp_path):
    assert embedded_lines(slideshow(tmp_path / "film.mp4", ["brick"], 1)) == []


def cues(*timed):
    return "".join(f"00:00:{start:06.3f} --> 00:00:{end:06.3f}\n{text}\n\n" for start, end, text in timed)


def test_scrolling_captions_give_each_line_once_with_its_word_times(tmp_path):
    text = "WEBVTT\nKind: captions\n\n" + cues(
        (0, 2, " \ngood<00:00:00.500><c> morning</c>"),
        (2, 2.01, "good morning\n "),
        (2.01, 4, "good morning\nthe<00:00:02.400><c> walrus</c><00:03.100><c> swims</c>"),
        (4, 4.01, "the walrus swims\n "),
        (4.01, 6, "the walrus swims\nwell"),
    )
    assert sidecar_lines(saved(tmp_path, text)) == [
        Line(0, 2.01, "good morning", "sidecar", ((5, 0.5),)),
        Line(2.01, 4.01, "the walrus swims", "sidecar", ((4, 2.4), (11, 3.1))),
        Line(4.01, 6, "well", "sidecar"),
    ]


def test_captions_that_grow_word_by_word_are_one_line(tmp_path):
    text = cues((0, 1, "the"), (1, 2, "the walrus"), (2, 3, "the walrus swims"), (3, 4, "the walrus swims\nwell"))
    lines = sidecar_lines(saved(tmp_path, "WEBVTT\n\n" + text))
    assert [(line.text, line.word_times) for line in lines] == [("the walrus swims", ((4, 1), (11, 2))), ("well", ())]


def test_a_line_that_is_said_twice_in_plain_subtitles_stays_twice(tmp_path):
    said = ["Stop", "Stop", "Stop it now", "Why?", "Because.", "I see.", "Good.", "Go on."]
    text = "WEBVTT\n\n" + cues(*((at, at + 1, line) for at, line in enumerate(said)))
    assert [line.text for line in sidecar_lines(saved(tmp_path, text))] == said
