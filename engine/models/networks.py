"""The networks that a library can be built on."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import platformdirs

from shotfind.engine.errors import ShotfindError
from shotfind.engine.models import hub

ModelName = Literal["siglip2", "resnet50", "resnet18"]
PICTURE_SIDE = 224
TOKENS = 64  # SigLIP 2 was trained on text padded to this length
_GRAPH_VERSION = 1  # raise it when the exported graphs change


@dataclass(frozen=True)
class Network:
    name: ModelName
    repo: str
    width: int  # of an embedding
    reads_text: bool
    cut_distance: float  # cosine distance between key-frames that is a new scene by itself
    alike: float  # cosine from which two pictures look like one scene
    core_seconds: float  # roughly, for one picture; the first guess at the time left
    revision: str | None = None  # None until a library has fixed it

    @property
    def files(self) -> list[str]:
        return ["model.safetensors", *(["tokenizer.model"] if self.reads_text else [])]

    def weights(self, on_download: hub.OnDownload | None = None) -> Path:
        return hub.fetch(self.repo, self.files, on_download, self.revision)

    def pinned(self, on_download: hub.OnDownload | None = None) -> Network:
        """This network at one revision, which is downloaded if none has been chosen yet."""
        return self if self.revision else replace(self, revision=self.weights(on_download).name)

    def graphs(self, on_download: hub.OnDownload | None = None) -> Path:
        """The folder of its ONNX graphs. They are exported on first use; after that, torch is not needed."""
        name = f"{self.name}-{self.pinned(on_download).revision}-v{_GRAPH_VERSION}"
        folder = platformdirs.user_cache_path("shotfind") / name
        if not folder.is_dir():
            weights = self.weights(on_download)
            from shotfind.engine.models.graphs import export

            with blamed_on(weights.parents[1]):
                export(self, weights, folder)
        return folder


@contextmanager
def blamed_on(folder: Path) -> Iterator[None]:
    """The runtimes raise many unrelated types for a damaged file."""
    try:
        yield
    except OSError:
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise ShotfindError(f"cannot load the model ({cause}): delete {folder}, and it will be made again") from error


NETWORKS = {
    network.name: network
    for network in (
        Network("siglip2", "google/siglip2-base-patch16-224", 768, True, 0.2, 0.85, 0.25),
        Network("resnet50", "timm/resnet50.a1_in1k", 2048, False, 0.45, 0.7, 0.1),
        Network("resnet18", "timm/resnet18.a1_in1k", 512, False, 0.35, 0.75, 0.05),
    )
}


def network_named(name: str, revision: str | None = None) -> Network:
    for network in NETWORKS.values():
        if network.name == name:
            return replace(network, revision=revision)
    raise ShotfindError(f"there is no model {name!r}: choose from {', '.join(NETWORKS)}")
