"""How often a simulated sketch finds its video, under the likelihood model and under the thesis's.

    python benchmarks/sketches.py LIBRARY SKETCHER [--captions CSV]

SKETCHER is a Python file with `colour_patches` and `long_lines`, which draw a picture as if from memory.
It draws frames that lie halfway between two key-frames. A rank is counted in three ways:

    video   the place of the target's video among the videos, each at its best hit
    hit     the place of the first hit from that video, in the list of scenes that the app shows
    scene   the place of the first hit whose scene holds one of the two key-frames

The models were tuned with other seeds on every second video; the rest are reported as held out.
"""

import argparse
import csv
import runpy
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from shotfind.engine import Centroid, Color, ColorModel, Library, Pixels, Query, Step
from shotfind.engine.descriptors import lab
from shotfind.tui.state.query.palette import PALETTE, PICKER

MODELS: tuple[ColorModel, ...] = ("likelihood", "thesis-b")
SLOPPINESS = (0.5, 1.0, 1.5)
SWATCHES = [swatch.color for swatch in PALETTE]
FINE_COLORS = [color for row in PICKER for color in row]


@dataclass(frozen=True)
class Target:
    video: Path
    between: tuple[float, float]  # the key-frames on either side
    held_out: bool
    caption: str
    sketches: dict[float, Step]  # by sloppiness

    def colors(self, sloppiness: float = 1.0, count: int | None = None) -> Step:
        return Step(centroids=self.sketches[sloppiness].centroids[:count])

    def snapped(self, palette: list[Color]) -> Step:
        def nearest(color: Color) -> Color:
            return palette[np.linalg.norm(lab.from_rgb(palette) - lab.from_rgb(color), axis=1).argmin()]

        return Step(centroids=tuple(replace(one, color=nearest(one.color)) for one in self.colors().centroids))


Ask = Callable[[Target], Step]
COLOR_CASES: dict[str, Ask] = {
    "colour": Target.colors,
    "colour, sloppiness 0.5": lambda target: target.colors(0.5),
    "colour, sloppiness 1.5": lambda target: target.colors(1.5),
    "colour, 2 centroids": lambda target: target.colors(count=2),
    "colour, snapped to the palette": lambda target: target.snapped(SWATCHES),
    "colour, snapped to the picker": lambda target: target.snapped(FINE_COLORS),
}
EDGE_CASES: dict[str, Ask] = {
    "edges": lambda target: Step(edges=target.sketches[1.0].edges),
    "colour": Target.colors,
    "colour + edges": lambda target: target.sketches[1.0],
}
TEXT_CASES: dict[str, Ask] = {
    "text": lambda target: Step(text=target.caption),
    "colour": Target.colors,
    "colour + text": lambda target: replace(target.colors(), text=target.caption),
    "colour + edges": lambda target: target.sketches[1.0],
    "colour + edges + text": lambda target: replace(target.sketches[1.0], text=target.caption),
}


def draw(sketcher: dict, picture: Pixels, random: np.random.Generator, sloppiness: float) -> Step:
    patches = sketcher["colour_patches"](picture, random, sloppiness=sloppiness)
    lines = sketcher["long_lines"](picture, random, sloppiness=sloppiness)
    return Step(
        centroids=tuple(Centroid(p["x"], p["y"], tuple(bytes.fromhex(p["color"][1:]))) for p in patches),
        edges=tuple(tuple(map(tuple, line)) for line in lines),
    )


def targets(library: Library, sketcher: dict, captions: dict[str, str], each: int) -> Iterator[Target]:
    random = np.random.default_rng(0)
    for number, file in enumerate(file for file in library.files() if file.key_frames > 1):
        video = library.video(file.video)
        for index in random.integers(len(video) - 1, size=each):
            before, after = video.times[index : index + 2].tolist()
            picture = video.picture((before + after) / 2, 640)
            sketches = {sloppiness: draw(sketcher, picture, random, sloppiness) for sloppiness in SLOPPINESS}
            caption = captions.get(file.video.name, "")
            yield Target(file.video, (before, after), number % 2 == 1, caption, sketches)


def ranks(library: Library, query: Query, target: Target) -> tuple[int, int, int]:
    """By video, by hit and by scene. The last only tells the top ten from the rest."""
    top = 10
    while target.video not in (videos := [hit.video for hit in library.search(query, top)]):
        if len(videos) < top:
            raise SystemExit(f"no search finds {target.video}: index the library to the end")
        top *= 4
    place = videos.index(target.video)
    in_scene = [
        hit.video == target.video and any(hit.start <= time < hit.end for time in target.between)
        for hit in library.search(query, top)
    ]
    return len(set(videos[:place])) + 1, place + 1, [*in_scene, True].index(True) + 1


def report(
    library: Library, title: str, chosen: list[Target], cases: dict[str, Ask], models: tuple[ColorModel, ...]
) -> None:
    print(f"\n{title}: {len(chosen)} simulated sketches. Cells hold R@1 and the share outside the top ten.\n")
    print("| Query | Model | Video | Video, held out | Hit | Scene | Mean rank of the video |")
    print("| --- " * 7 + "|")
    held_out = [target.held_out for target in chosen]
    for name, ask in cases.items():
        for model in models:
            found = [ranks(library, Query((ask(target),), color_model=model), target) for target in chosen]
            video, hit, scene = np.transpose(found)
            cells = [f"{np.mean(r == 1):.3f}, {np.mean(r > 10):.1%}" for r in (video, video[held_out], hit, scene)]
            print(f"| {name} | {model} | {' | '.join(cells)} | {video.mean():.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("library", type=Path)
    parser.add_argument("sketcher")
    parser.add_argument("--captions", type=Path, help="a CSV file with the columns `file` and `caption`")
    parser.add_argument("--each", type=int, default=5, help="sketches of each video")
    arguments = parser.parse_args()

    rows = csv.DictReader(arguments.captions.read_text().splitlines()) if arguments.captions else []
    captions = {row["file"]: row["caption"] for row in rows}
    library = Library(arguments.library)
    drawn = list(targets(library, runpy.run_path(arguments.sketcher), captions, arguments.each))
    report(library, "All frames", drawn, COLOR_CASES, MODELS)
    report(library, "Frames with long lines", [t for t in drawn if t.sketches[1.0].edges], EDGE_CASES, MODELS)
    if captions:
        report(library, "Captioned videos", [t for t in drawn if t.caption], TEXT_CASES, MODELS[:1])


if __name__ == "__main__":
    main()
