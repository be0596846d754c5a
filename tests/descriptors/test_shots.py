import av
import cv2
import numpy as np
import pytest
from av.video.reformatter import VideoReformatter
from PIL import Image, ImageDraw, ImageFont

from shotfind.engine.descriptors.shots.frames import Frames
from shotfind.engine.descriptors.shots.transitions import CONTEXT, Transition, transitions
from shotfind.engine.descriptors.shots.typical_frame import typical_frame
from shotfind.engine.media.pictures.framing import Crop
from shotfind.engine.media.video.small_picture import small_picture
from tests.edits import BLACK, NAMES, WHITE, WIDTH, dissolve, iris, join, shot, view, wipe
from tests.films import photo, write_film


def small(pictures):
    scaler = VideoReformatter()
    return np.stack([small_picture(av.VideoFrame.from_ndarray(p), Crop(), scaler) for p in pictures])


@pytest.fixture
def detect(tmp_path):
    """The transitions of some pictures once they are compressed and decoded."""

    def run(pictures, rate=25, **encoding):
        path = write_film(tmp_path / "film.mp4", pictures, rate, options={"crf": "27", "threads": "1"}, **encoding)
        with av.open(path) as container:
            frames = [(f.time, small_picture(f, Crop(), VideoReformatter())) for f in container.decode(video=0)]
        return transitions(*map(np.array, zip(*frames, strict=True)))

    return run


def cuts(*starts):
    return [Transition(start - 1, start, "cut") for start in starts]


def about(before, after, kind, within=1):
    return Transition(pytest.approx(before, abs=within), pytest.approx(after, abs=within), kind)


@pytest.mark.parametrize("rate", [3, 25, 120])
def test_cuts_are_exact_at_any_frame_rate(detect, rate):
    film = [picture for name in NAMES[:3] for picture in shot(name, 30, speed=12 / rate)]
    assert detect(film, rate) == cuts(30, 60)


@pytest.mark.parametrize("speed", [0, 4])
def test_shots_of_six_frames_survive_even_when_one_comes_back(detect, speed):
    film = [picture for name in [*NAMES, NAMES[-2]] for picture in shot(name, 6, speed)]
    assert detect(film) == cuts(6, 12, 18, 24, 30, 36)


def test_a_slide_show_of_one_frame_a_photo_is_cut_at_every_frame(detect):
    assert detect([view(name, 0) for name in NAMES], 1) == cuts(1, 2, 3, 4, 5)


@pytest.mark.parametrize("repeats", [2, 6])
def test_repeated_frames_are_no_cuts(detect, repeats):
    film = shot("astronaut", 12, 9) + shot("coffee", 12, 9)
    assert detect([picture for picture in film for _ in range(repeats)]) == cuts(12 * repeats)


def test_uneven_times_change_nothing(detect):
    film = join(shot("astronaut", 50), shot("coffee", 50), 14) + shot("chelsea", 20)
    times = np.cumsum(np.random.default_rng(0).integers(1, 5, len(film))) / 60
    assert detect(film, 60, times=times) == [about(35, 50, "dissolve"), *cuts(86)]


@pytest.mark.parametrize("frames", [1, 4, 25, 75])
def test_a_dissolve_is_found_to_its_ends(detect, frames):
    film = join(shot("astronaut", 30 + frames, 0.3), shot("coffee", 30 + frames, 0.3), frames)
    assert detect(film) == [about(29, 30 + frames, "dissolve", within=1 + frames // 50)]


@pytest.mark.parametrize(("rate", "frames", "repeats"), [(5, 5, 1), (120, 100, 1), (24, 12, 2)])
def test_a_dissolve_is_found_at_any_frame_rate_and_on_twos(detect, rate, frames, repeats):
    film = join(shot("astronaut", 2 * frames, 8 / rate), shot("coffee", 2 * frames, 8 / rate), frames)
    found = detect([picture for picture in film for _ in range(repeats)], rate)
    assert found == [about(frames * repeats - 1, 2 * frames * repeats, "dissolve", within=1 + frames // 50)]


def test_a_dissolve_that_adds_light_is_found(detect):
    def optical(old, new, share):
        return (((1 - share) * old**2.2 + share * new**2.2) ** (1 / 2.2)).round().astype(np.uint8)

    film = join(shot("rocket", 54, 0.1), shot("ihc", 54, 0.1), 24, optical)
    assert detect(film) == [about(29, 54, "dissolve")]


def test_a_ticker_and_bars_hide_no_transition(detect):
    film = join(shot("astronaut", 50), shot("coffee", 50), 20) + shot("chelsea", 20)
    for picture in film:
        picture[:8], picture[-20:] = 0, photo("text", (WIDTH, 20))
    assert detect(film) == [about(29, 50, "dissolve"), *cuts(80)]


@pytest.mark.parametrize("mix", [wipe, iris])
def test_a_wipe_is_found_to_its_ends(detect, mix):
    assert detect(join(shot("astronaut", 45, 0.2), shot("coffee", 45, 0.2), 15, mix)) == [about(29, 45, "wipe")]


@pytest.mark.parametrize("blank", [BLACK, WHITE], ids=["black", "white"])
def test_a_fade_with_a_short_hold_is_one_transition(detect, blank):
    film = join(join(shot("astronaut", 42), [blank] * 32, 12), shot("coffee", 42), 12)
    assert detect(film) == [about(29, 62, "fade")]


def test_a_long_blank_is_a_shot(detect):
    film = join(join(shot("astronaut", 42), [BLACK] * 64, 12), shot("coffee", 42), 12)
    assert detect(film) == [about(29, 42, "fade"), about(81, 94, "fade")]


def test_fades_at_the_start_and_the_end_leave_no_blank_shot(detect):
    first, last = detect(join(join([BLACK] * 15, shot("coffee", 70), 12), [BLACK] * 15, 12))
    assert (first, last) == (about(-1, 15, "fade"), about(60, 76, "fade"))
    assert (first.before, last.after) == (-1, 76)


@pytest.mark.parametrize("glare", [[150], [150, 150], [255, 255, 255], [200, 140, 90, 60, 40, 25, 15, 8]])
def test_a_flash_is_no_cut(detect, glare):
    film = shot("coffee", 60)
    for frame, level in enumerate(glare, 25):
        film[frame] = cv2.convertScaleAbs(film[frame], beta=level)
    assert detect(film) == []


def test_a_lamp_that_stays_on_is_no_cut(detect):
    assert detect([picture // (2 if frame < 30 else 1) for frame, picture in enumerate(shot("coffee", 60))]) == []


def test_a_fast_pan_is_no_cut(detect):
    speeds = np.r_[np.zeros(20), 40 * np.hanning(15), np.zeros(20)]
    blurs = [(1 + int(speed / 2), 1) for speed in speeds]
    assert detect([cv2.blur(view("astronaut", x), blur) for x, blur in zip(speeds.cumsum(), blurs, strict=True)]) == []


def test_a_passer_by_who_fills_the_picture_is_no_cut(detect):
    film = shot("coffee", 70, 0)
    for frame, picture in enumerate(film):
        left = 20 * (frame - 35)
        picture[:, max(left, 0) : max(left + WIDTH, 0)] = 30, 30, 60
    assert detect(film) == []


def slide(*lines, pointer=None):
    picture = Image.new("RGB", (1280, 720), "white")
    draw = ImageDraw.Draw(picture)
    draw.rectangle((0, 0, 1280, 60), "#1f3f7f")
    for row, line in enumerate(lines):
        draw.text((90, 130 + 60 * row), line, "black", ImageFont.load_default(30))
    if pointer:
        draw.regular_polygon((*pointer, 14), 3, fill="black")
    return np.array(picture)


def test_slides_that_differ_only_in_words_are_shots(detect):
    texts = [
        ("Tides", "The moon pulls the sea"),
        ("Glaciers", "Old snow packs into ice"),
        ("Deltas", "Rivers drop mud"),
    ]
    assert detect([picture for text in texts for picture in [slide(*text)] * 8], 5) == cuts(8, 16)


def test_a_pointer_or_a_further_line_makes_no_new_slide(detect):
    stages = [slide("Tides", pointer=(600, 300)), slide("Tides", pointer=(900, 400)), slide("Tides", "Twice a day")]
    assert detect([picture for stage in stages for picture in [stage] * 8], 5) == []


def test_a_caption_is_no_cut(detect):
    film = shot("coffee", 60, 0)
    for picture in film[30:]:
        picture[-30:-8, 10:-40] = photo("text", (WIDTH - 50, 22))
    assert detect(film) == []


@pytest.mark.parametrize("count", range(4))
def test_the_shortest_videos_have_no_transitions(count):
    assert transitions(np.arange(count) / 25, small(shot("coffee", 3))[:count]) == []


@pytest.mark.parametrize("seed", range(4))
def test_spans_with_context_say_what_the_whole_says(seed):
    random = np.random.default_rng(seed)
    film = shot("coffee", 80)
    for name in [*random.permutation(NAMES), *random.permutation(NAMES)]:
        frames = random.choice([0, 0, 3, 12, 30, 60])
        if random.random() < 0.3:
            film = join(film, [BLACK] * random.integers(12, 50), 10)
        following = shot(name, frames + random.integers(6, 70), random.uniform(0, 2))
        film = join(film, following, frames, random.choice([dissolve, dissolve, wipe]))
    times, pictures = np.cumsum(random.choice([0.02, 0.04, 0.04, 0.08], len(film))), small(film)

    def broken_steps(first, end):
        """The frames that do not carry on a shot from the frame before."""
        found = transitions(times[first:end], pictures[first:end])
        return {first + frame for each in found for frame in range(each.before + 1, each.after + 1)}

    whole = broken_steps(0, len(film))
    assert whole
    for span in np.array_split(np.arange(len(film)), 25):
        part = broken_steps(*times.searchsorted([times[span[0]] - CONTEXT, times[span[-1]] + CONTEXT]))
        assert part & set(span) == whole & set(span)


def test_mismatch_is_each_block_s_best_match_over_the_detail():
    frames = Frames(np.arange(2.0), small([view("astronaut", 0), view("astronaut", 30)]))
    fixed, moving = (frames.detail(frame).astype(int) - 128 for frame in (0, 1))
    shifts = np.lib.stride_tricks.sliding_window_view(np.pad(moving, [(4, 4), (7, 7)], "edge"), fixed.shape)
    least = np.abs(shifts - fixed).reshape(-1, 3, 9, 8, 8).sum(axis=(2, 4)).min(axis=0)
    assert frames.mismatch(0, 1) == pytest.approx(least.sum() / (np.abs(fixed) + np.abs(moving) + 4).sum())


@pytest.mark.parametrize(
    "spoil",
    [lambda p: p // 20, lambda p: cv2.convertScaleAbs(p, beta=120), lambda p: cv2.blur(p, (9, 9)), np.flipud],
    ids=["black", "flash", "blurred", "untypical"],
)
def test_the_typical_frame_is_neither_spoilt_nor_at_an_edge(spoil):
    film = shot("coffee", 61, 0.2)
    film[20:36] = [np.ascontiguousarray(spoil(picture)) for picture in film[20:36]]
    assert typical_frame(np.arange(61) / 25, small(film), range(0, 61, 5)) in (15, 40, 45)


def test_a_shot_of_one_frame_has_a_typical_frame():
    assert typical_frame(np.zeros(1), small([BLACK]), [0]) == 0


@pytest.mark.parametrize(
    "pixel_format", ["yuv420p", "yuvj420p", "yuv411p", "nv12", "yuv422p10le", "p010le", "yuyv422", "rgb24", "gbrp"]
)
def test_a_small_picture_is_the_same_in_any_pixel_format(pixel_format):
    picture = cv2.blur(photo("coffee", (648, 364)), (15, 15))
    expected = cv2.cvtColor(cv2.resize(picture[91:], (64, 36), interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2YCrCb)
    color_range = "JPEG" if pixel_format in ("yuvj420p", "rgb24", "gbrp") else "MPEG"
    frame = av.VideoFrame.from_ndarray(picture).reformat(format=pixel_format, dst_color_range=color_range)
    got = small_picture(frame, Crop(top=0.25), VideoReformatter())
    assert np.abs(got - expected.transpose(2, 0, 1)[[0, 2, 1]].astype(int)).mean(axis=(1, 2)).max() < 2


@pytest.mark.parametrize("pixel_format", ["yuv422p", "yuyv422", "rgb24"])
def test_a_small_picture_holds_one_field(pixel_format):
    woven = np.zeros((480, 720, 3), np.uint8)
    woven[1::2] = 255
    frame = av.VideoFrame.from_ndarray(woven).reformat(format=pixel_format)
    assert np.ptp(small_picture(frame, Crop(), VideoReformatter())[0]) < 3
