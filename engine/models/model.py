"""The models that a library can be built on. All that is particular to one stands in its entry of `MODELS`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import platformdirs

from shotfind.engine.errors import ShotfindError
from shotfind.engine.models import hub
from shotfind.engine.models.child_process import call_in_child
from shotfind.engine.whole_file import remove_drafts, whole_file

DATA = Path(__file__).parent / "data"
_GRAPH_VERSION = 4  # raise it when the exported graphs change


@dataclass(frozen=True)
class TextInput:
    """How a model reads text, and what the cosine of a text and a picture means."""

    tokenizer: str  # a SentencePiece file in the model's repository
    tokens: int  # in training, text was padded to this length
    scale: float  # nats for each unit of cosine, as the model learnt it
    weak: float  # a best hit below this cosine is a weak match
    typical_hubness: float  # of ordinary footage: see `analyses/embeddings.py`


@dataclass(frozen=True, kw_only=True)
class Model:
    name: str
    repo: str  # on Hugging Face
    loader: Literal["siglip", "resnet"]  # see `towers.image_tower`
    picture_side: int  # pixels
    width: int  # of an embedding
    text: TextInput | None = None  # without it, text is matched with ImageNet labels
    int8: bool = False  # on a CPU, its transformer layers multiply in 8 bits
    merges: tuple[int, ...] = ()  # the tokens that each layer merges away, in a CPU's quick look: `token_merging.py`
    cut_distance: float  # cosine distance between key-frames that is a new scene by itself
    alike: float  # cosine from which two pictures look like one scene
    weak_example: float  # a best hit below this cosine with the example is a weak match
    example_scale: float = 40.0  # nats for each unit of cosine with an example
    core_seconds: float  # roughly, for one picture; the first guess at the time left
    revision: str | None = None  # None until a library has fixed it

    @property
    def files(self) -> list[str]:
        return ["model.safetensors", *([self.text.tokenizer] if self.text else [])]

    @property
    def label_vectors(self) -> Path:
        """For a model that reads text: its vectors for the ImageNet classes, from scripts/text_vectors.py."""
        return DATA / f"{self.name}_labels.npy"

    def weights(self, on_download: hub.OnDownload | None = None) -> Path:
        return hub.fetch(self.repo, self.files, on_download, self.revision)

    def pinned(self, on_download: hub.OnDownload | None = None) -> Model:
        """This model at one revision, which is downloaded if none has been chosen yet."""
        return self if self.revision else replace(self, revision=self.weights(on_download).name)

    @property
    def graph_folder(self) -> Path:
        return platformdirs.user_cache_path("shotfind") / f"{self.name}-{self.revision}-v{_GRAPH_VERSION}"

    def image_graph(self, quick: bool) -> str:
        return "merging.onnx" if quick and self.merges else "image.onnx"

    def graphs(self, on_download: hub.OnDownload | None = None) -> Path:
        """The folder of its ONNX graphs. On first use a child process exports them, with torch."""
        folder = self.pinned(on_download).graph_folder
        if not folder.is_dir():
            call_in_child("shotfind.engine.models.graphs:export", self, self.weights(on_download), folder)
        return folder


@contextmanager
def blamed_on(folder: Path) -> Iterator[None]:
    """The runtimes raise many unrelated types for a damaged file."""
    try:
        yield
    except (OSError, ShotfindError):
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise ShotfindError(f"cannot load the model ({cause}): delete {folder}, and it will be made again") from error


def convert_once(weights: Path, folder: Path, fill: Callable[[Path], None]) -> None:
    """Make `folder` from a model's weights, whole or not at all, unless another process has done so."""
    from filelock import FileLock

    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name("export.lock")):
        if not folder.is_dir():
            remove_drafts(folder.parent)
            with whole_file(folder) as draft, blamed_on(weights.parents[1]):
                fill(draft)


DEFAULT_MODEL = Model(
    name="siglip2",
    repo="google/siglip2-base-patch16-224",
    loader="siglip",
    picture_side=224,
    width=768,
    text=TextInput("tokenizer.model", tokens=64, scale=112.0, weak=0.095, typical_hubness=0.09),
    int8=True,
    merges=(0, 0, 0, 8, 16, 20, 24, 24, 20, 16, 8, 0),
    cut_distance=0.2,
    alike=0.85,
    weak_example=0.75,
    core_seconds=0.25,
)
MODELS = {
    model.name: model
    for model in (
        DEFAULT_MODEL,
        replace(
            DEFAULT_MODEL,
            name="siglip2-large",
            repo="google/siglip2-large-patch16-256",
            picture_side=256,
            width=1024,
            text=TextInput("tokenizer.model", tokens=64, scale=108.0, weak=0.095, typical_hubness=0.09),
            int8=False,  # it would keep a cosine of only 0.96
            merges=(),
            core_seconds=2.0,
        ),
        Model(
            name="resnet50",
            repo="timm/resnet50.a1_in1k",
            loader="resnet",
            picture_side=224,
            width=2048,
            cut_distance=0.45,
            alike=0.7,
            weak_example=0.6,
            core_seconds=0.1,
        ),
        Model(
            name="resnet18",
            repo="timm/resnet18.a1_in1k",
            loader="resnet",
            picture_side=224,
            width=512,
            cut_distance=0.35,
            alike=0.75,
            weak_example=0.65,
            core_seconds=0.05,
        ),
    )
}


def model_named(name: str, revision: str | None = None) -> Model:
    if name not in MODELS:
        raise ShotfindError(f"there is no model {name!r}: choose from {', '.join(MODELS)}")
    return replace(MODELS[name], revision=revision)
