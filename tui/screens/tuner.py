"""Tunes how colour signatures are extracted, with the result in view (thesis §5.1.1, fig. 5.5)."""

from dataclasses import fields, replace
from functools import partial
from random import Random

import numpy as np

from shotfind.engine import Color, IndexedVideo, Pixels, Region, SignatureParameters
from shotfind.tui.printable import clock, counted
from shotfind.tui.screens.menu import Row
from shotfind.tui.screens.page import ListPage
from shotfind.tui.state.archive import Archive
from shotfind.tui.state.layout import picture_width
from shotfind.tui.state.practice import random_videos
from shotfind.tui.widgets.drawing.thumbnails import identity
from shotfind.tui.widgets.lines import Ui
from shotfind.tui.widgets.picture_grid import Card

SETTINGS = fields(SignatureParameters)
_NEIGHBOURS = (-1, 0, 1)  # a good signature changes little from one key-frame to the next
_MOST_SAMPLES = 4


def stepped(parameters: SignatureParameters, index: int, direction: int) -> SignatureParameters:
    name, limits = SETTINGS[index].name, SETTINGS[index].metadata
    value = round(getattr(parameters, name) + direction * limits["step"], 6)
    return replace(parameters, **{name: min(max(value, limits["min"]), limits["max"])})


def circles(regions: list[Region], height: int, width: int, paper: Color) -> Pixels:
    """Each has its region's share of the picture's area. The largest come first, so they lie lowest."""
    picture = np.full((height, width, 3), paper, np.uint8)
    y, x = np.ogrid[:height, :width]
    for region in regions:
        distance = (x - region.x * width) ** 2 + (y - region.y * height) ** 2
        picture[distance <= region.radius**2 * width * height] = region.color
    return picture


class Tuner(ListPage[SignatureParameters]):
    """Its answer is the parameters to save."""

    keyset = "tuner"

    def __init__(self, ui: Ui, archive: Archive, parameters: SignatureParameters) -> None:
        super().__init__(ui)
        self._archive = archive
        self.parameters = self._saved = parameters
        self._samples: list[tuple[IndexedVideo, int]] = []

    def on_mount(self) -> None:
        self.pictures.explain("Extracting…")
        self.action_sample()

    def on_unmount(self) -> None:
        self._archive.quick_jobs.cancel(self)
        self._archive.quick_jobs.cancel("samples")
        self._samples = []  # they hold library files open

    def action_sample(self) -> None:
        def take(videos: list[IndexedVideo]) -> None:
            self._samples = [(video, random.randrange(len(video))) for video in videos]
            self.present()

        random = Random()
        draw = partial(random_videos, self._archive.library, self._archive.limits, random, _MOST_SAMPLES)
        self._archive.quick_jobs.submit("samples", draw, take, self.pictures.explain)

    def present(self) -> None:
        setting = SETTINGS[self.list.cursor].metadata
        about = f"{setting['symbol']}: {setting['description']}"
        self.banner.show("Signatures", about, "" if self.parameters == self._saved else "not saved")
        self.list.show([self._row(index) for index in range(len(SETTINGS))])
        width, height = self.pictures.size
        if samples := self._samples[: 1 + width // (2 * picture_width(height // len(_NEIGHBOURS)))]:
            extract = partial(self._cards, samples, self.parameters)
            self._archive.quick_jobs.submit(self, extract, lambda rows: self.pictures.show(rows, 2 * len(samples)))

    def _row(self, index: int) -> Row:
        name, about = SETTINGS[index].name, SETTINGS[index].metadata
        label = f"{about['symbol']:2} {name.replace('_', ' ').replace('color', 'colour')}"
        note = f"{about['min']:g} to {about['max']:g}; default {SETTINGS[index].default:g}"
        return Row(label, f"{getattr(self.parameters, name):g}", adjust=self.move_sideways, note=note)

    def _cards(self, samples: list[tuple[IndexedVideo, int]], parameters: SignatureParameters) -> list[list[Card]]:
        def pair(video: IndexedVideo, index: int) -> tuple[Card, Card]:
            index = min(max(index, 0), len(video) - 1)
            key, picture = identity(video, index), self.ui.renderer.thumbnails.picture(video, index)
            regions = video.regions(index, parameters)
            signature = partial(circles, regions, picture.shape[0], picture.shape[1], self.ui.theme.paper)
            return (
                Card(key, lambda: picture, [(video.path.stem, clock(video.times[index]))]),
                Card((key, parameters), signature, [(counted(len(regions), "region"), "")]),
            )

        return [[card for video, index in samples for card in pair(video, index + away)] for away in _NEIGHBOURS]

    def move_sideways(self, direction: int) -> None:
        self.parameters = stepped(self.parameters, self.list.cursor, direction)

    def action_point(self, row: int, column: int) -> None:
        self.action_sample()

    def action_defaults(self) -> None:
        self.parameters = SignatureParameters()
        self.present()

    def action_save(self) -> None:
        self.finish(None if self.parameters == self._saved else self.parameters)
