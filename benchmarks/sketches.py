"""How often a simulated sketch finds its video, under the likelihood model and under the thesis's.

    python benchmarks/sketches.py LIBRARY [--captions CSV] [--sketcher FILE]

`from_memory.py` draws frames that lie halfway between two key-frames. A rank is counted in three ways:

    video   the place of the target's video among the videos, each at its best hit
    hit     the place of the first hit from that video, in the list of scenes that the app shows
    scene   the place of the first hit whose scene holds one of the two key-frames

The palette and the models were tuned with other seeds on the first, third, fifth... video of each folder.
Only the others are sketched, and they are sought among all.
"""

import argparse
import csv
import runpy
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

import from_memory
import numpy as np

from shotfind.engine import Centroid, Color, ColorModel, Library, Pixels, Query, Step
from shotfind.tui.state.query.palette import PICKER

MODELS: tuple[ColorModel, ...] = ("likelihood", "thesis-b")
SLOPPINESS = (0.5, 1.0, 1.5)
SMALL_LETTERS = from_memory.SWATCHES[:16]
FINE_COLORS = [color for row in PICKER for color in row]

Paint = Callable[[Centroid], Centroid]
Sketcher = Callable[[Pixels, np.random.Generator, float], Step]  # the number is the sloppiness


@dataclass(frozen=True)
class Target:
    video: Path
    between: tuple[float, float]  # the key-frames on either side
    caption: str
    remembered: dict[float, Step]  # by sloppiness

    @property
    def edges(self) -> Step:
        return Step(edges=self.remembered[1.0].edges)

    def colors(self, paint: Paint = from_memory.by_keyboard, sloppiness: float = 1.0, count: int | None = None) -> Step:
        return Step(centroids=tuple(map(paint, self.remembered[sloppiness].centroids[:count])))

    def colors_from(self, choices: list[Color]) -> Step:
        return self.colors(lambda centroid: from_memory.by_keyboard(centroid, choices))

    def sketch(self) -> Step:
        return replace(self.colors(), edges=self.edges.edges)


Ask = Callable[[Target], Step]
COLOR_CASES: dict[str, Ask] = {
    "palette and shades": Target.colors,
    "the nearest swatch, then a shade": lambda target: target.colors(from_memory.without_foresight),
    "no shades": lambda target: target.colors_from(from_memory.SWATCHES),
    "only the small letters": lambda target: target.colors_from(SMALL_LETTERS),
    "picker": lambda target: target.colors_from(FINE_COLORS),
    "any colour and position": lambda target: target.colors(lambda centroid: centroid),
    "sloppiness 0.5": lambda target: target.colors(sloppiness=0.5),
    "sloppiness 1.5": lambda target: target.colors(sloppiness=1.5),
    "2 colours": lambda target: target.colors(count=2),
}
EDGE_CASES: dict[str, Ask] = {"edges": lambda target: target.edges, "colours + edges": Target.sketch}
TEXT_CASES: dict[str, Ask] = {
    "text": lambda target: Step(text=target.caption),
    "colours": Target.colors,
    "colours + edges": Target.sketch,
    "colours + text": lambda target: replace(target.colors(), text=target.caption),
    "colours + edges + text": lambda target: replace(target.sketch(), text=target.caption),
}


def own_sketcher(picture: Pixels, random: np.random.Generator, sloppiness: float) -> Step:
    centroids = from_memory.colors(picture, random, sloppiness=sloppiness)
    return Step(centroids=centroids, edges=from_memory.lines(picture, random, sloppiness=sloppiness))


def sketcher_in(file: str) -> Sketcher:
    """Its `colour_patches` and `long_lines` give centroids and edges as a query file has them."""
    functions = runpy.run_path(file)

    def sketch(picture: Pixels, random: np.random.Generator, sloppiness: float) -> Step:
        patches = functions["colour_patches"](picture, random, sloppiness=sloppiness)
        centroids = tuple(Centroid(p["x"], p["y"], tuple(bytes.fromhex(p["color"][1:]))) for p in patches)
        return Step(centroids=centroids, edges=functions["long_lines"](picture, random, sloppiness=sloppiness))

    return sketch


def held_out(library: Library) -> Iterator[Path]:
    videos = (file.video for file in library.files() if file.key_frames > 1)
    for _, in_folder in groupby(videos, key=lambda video: video.parent):
        yield from list(in_folder)[1::2]


def targets(library: Library, sketcher: Sketcher, captions: dict[str, str], each: int) -> Iterator[Target]:
    random = np.random.default_rng(0)
    for video in map(library.video, held_out(library)):
        for index in random.integers(len(video) - 1, size=each):
            before, after = video.times[index : index + 2].tolist()
            picture = video.picture((before + after) / 2, 640)
            remembered = {sloppiness: sketcher(picture, random, sloppiness) for sloppiness in SLOPPINESS}
            yield Target(video.path, (before, after), captions.get(video.path.name, ""), remembered)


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
    print("| Query | Model | Video | Hit | Scene | Mean rank of the video |")
    print("| --- " * 6 + "|")
    for name, ask in cases.items():
        steps = [(ask(target), target) for target in chosen]
        for model in models:
            found = np.transpose([ranks(library, Query((step,), color_model=model), target) for step, target in steps])
            cells = [f"{np.mean(rank == 1):.3f}, {np.mean(rank > 10):.1%}" for rank in found]
            print(f"| {name} | {model} | {' | '.join(cells)} | {found[0].mean():.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("library", type=Path)
    parser.add_argument("--sketcher", type=sketcher_in, default=own_sketcher, help="another simulator's Python file")
    parser.add_argument("--captions", type=Path, help="a CSV file with the columns `file` and `caption`")
    parser.add_argument("--each", type=int, default=5, help="sketches of each video")
    arguments = parser.parse_args()

    rows = csv.DictReader(arguments.captions.read_text().splitlines()) if arguments.captions else []
    captions = {row["file"]: row["caption"] for row in rows}
    library = Library(arguments.library)
    drawn = list(targets(library, arguments.sketcher, captions, arguments.each))
    report(library, "All frames", drawn, COLOR_CASES, MODELS)
    report(library, "Frames with long lines", [target for target in drawn if target.edges.edges], EDGE_CASES, MODELS)
    if captions:
        report(library, "Captioned videos", [target for target in drawn if target.caption], TEXT_CASES, MODELS[:1])


if __name__ == "__main__":
    main()
