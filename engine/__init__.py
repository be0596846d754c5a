"""The public Python API. Start with `Library`; docs/python.md has examples."""

from shotfind.engine import no_telemetry  # noqa: F401
from shotfind.engine.archive.listing import Listing, Poster, Subject
from shotfind.engine.archive.posters import ORDERS, Order
from shotfind.engine.benchmark.results import Benchmark, Check, Timing
from shotfind.engine.benchmark.run import run_benchmark
from shotfind.engine.descriptors.signature import Region
from shotfind.engine.descriptors.signature_parameters import SignatureParameters
from shotfind.engine.duplicates.results import Duplicate, DuplicateKind, DuplicateResults
from shotfind.engine.errors import ShotfindError
from shotfind.engine.export.clip import Clip
from shotfind.engine.export.formats import EXPORT_ENDINGS, ExportFormat, export_clips
from shotfind.engine.export.lists.reading import read_clips
from shotfind.engine.export.scp import fetch_command
from shotfind.engine.export.transcript import TranscriptFormat, format_transcript, subtitle_track, with_words
from shotfind.engine.indexing.options import Backlog, Extra, IndexOptions, IndexReport, Progress
from shotfind.engine.indexing.runs.record import IndexingStopped, IndexRun
from shotfind.engine.indexing.runs.runs import Runs
from shotfind.engine.indexing.runs.status import Status
from shotfind.engine.library import Library, Summary
from shotfind.engine.line import Kind, Line, Source
from shotfind.engine.marks.basket import Basket
from shotfind.engine.marks.baskets import Baskets
from shotfind.engine.marks.mark import Mark
from shotfind.engine.marks.marks import Marks
from shotfind.engine.marks.store import Change
from shotfind.engine.media.pictures.commons import WebPicture, search_commons, web_picture
from shotfind.engine.media.video.footage import FRAME_TOLERANCE, StreamFormat
from shotfind.engine.models.devices import describe_machine, lower_priority
from shotfind.engine.models.model import MODELS
from shotfind.engine.models.whisper import SPEECH_MODELS
from shotfind.engine.paths import absolute, resolve
from shotfind.engine.search.answers import Answer
from shotfind.engine.search.query.query import (
    MAX_CENTROIDS,
    MAX_EDGE_POINTS,
    MAX_IMPORTANCE,
    MAX_STEPS,
    MAX_TEXT_LENGTH,
    MAX_THINGS,
    MODALITY_NAMES,
    Centroid,
    Color,
    ColorModel,
    Detail,
    Edge,
    Filters,
    Frame,
    Importance,
    Modality,
    Point,
    Query,
    Step,
    Thing,
)
from shotfind.engine.search.query.query_file import is_url, read_queries, read_query, write_query
from shotfind.engine.search.query.wording import read_names, read_wording
from shotfind.engine.search.rankers.example import example_picture
from shotfind.engine.search.results import Hit, Meaning, Results
from shotfind.engine.similar.feedback import WeightFeedback
from shotfind.engine.similar.options import DESCRIPTORS, Algorithm, Mode, Semantic, SimilarOptions, Weights
from shotfind.engine.similar.results import Match, Pair, SimilarResults
from shotfind.engine.store.files import Failure, VideoFile
from shotfind.engine.store.results import AnalysisStatus
from shotfind.engine.video import Facts, IndexedVideo, Pixels
from shotfind.engine.zones import Box, part_of

__all__ = [
    "DESCRIPTORS",
    "EXPORT_ENDINGS",
    "FRAME_TOLERANCE",
    "MAX_CENTROIDS",
    "MAX_EDGE_POINTS",
    "MAX_IMPORTANCE",
    "MAX_STEPS",
    "MAX_TEXT_LENGTH",
    "MAX_THINGS",
    "MODALITY_NAMES",
    "MODELS",
    "ORDERS",
    "SPEECH_MODELS",
    "Algorithm",
    "AnalysisStatus",
    "Answer",
    "Backlog",
    "Basket",
    "Baskets",
    "Benchmark",
    "Box",
    "Centroid",
    "Change",
    "Check",
    "Clip",
    "Color",
    "ColorModel",
    "Detail",
    "Duplicate",
    "DuplicateKind",
    "DuplicateResults",
    "Edge",
    "ExportFormat",
    "Extra",
    "Facts",
    "Failure",
    "Filters",
    "Frame",
    "Hit",
    "Importance",
    "IndexOptions",
    "IndexReport",
    "IndexRun",
    "IndexedVideo",
    "IndexingStopped",
    "Kind",
    "Library",
    "Line",
    "Listing",
    "Mark",
    "Marks",
    "Match",
    "Meaning",
    "Modality",
    "Mode",
    "Order",
    "Pair",
    "Pixels",
    "Point",
    "Poster",
    "Progress",
    "Query",
    "Region",
    "Results",
    "Runs",
    "Semantic",
    "ShotfindError",
    "SignatureParameters",
    "SimilarOptions",
    "SimilarResults",
    "Source",
    "Status",
    "Step",
    "StreamFormat",
    "Subject",
    "Summary",
    "Thing",
    "Timing",
    "TranscriptFormat",
    "VideoFile",
    "WebPicture",
    "WeightFeedback",
    "Weights",
    "absolute",
    "describe_machine",
    "example_picture",
    "export_clips",
    "fetch_command",
    "format_transcript",
    "is_url",
    "lower_priority",
    "part_of",
    "read_clips",
    "read_names",
    "read_queries",
    "read_query",
    "read_wording",
    "resolve",
    "run_benchmark",
    "search_commons",
    "subtitle_track",
    "web_picture",
    "with_words",
    "write_query",
]
