"""How a library's rows are made. One recipe holds for all of them, so that they can be compared."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from shotfind.engine.descriptors.signature_parameters import SignatureParameters
from shotfind.engine.errors import ShotfindError
from shotfind.engine.indexing.options import IndexOptions
from shotfind.engine.media.video.sampling import Sampling
from shotfind.engine.models.networks import NETWORKS, Network, network_named


@dataclass(frozen=True)
class Recipe:
    network: Network = NETWORKS["siglip2"]
    sampling: Sampling = field(default_factory=Sampling)
    signature: SignatureParameters = field(default_factory=SignatureParameters)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Recipe:
        if not stored:
            return cls()
        network = network_named(stored["model"], stored["revision"])
        return cls(network, Sampling(**stored["sampling"]), SignatureParameters(**stored["signature"]))

    def to_json(self) -> dict[str, Any]:
        return {
            "model": self.network.name,
            "revision": self.network.revision,
            "sampling": asdict(self.sampling),
            "signature": asdict(self.signature),
        }

    def asked_for(self, options: IndexOptions) -> Recipe:
        """This recipe, with what the options change."""
        network, sampling = self.network, self.sampling
        if options.model not in (None, network.name):
            network = network_named(options.model or "")
        if options.segmentation:
            codec = options.segmentation == "codec"
            if codec != sampling.codec_key_frames:  # motion needs the frames that `codec` exists to skip
                sampling = replace(sampling, codec_key_frames=codec, motion=not codec)
        if options.interval is not None:
            sampling = replace(sampling, interval=options.interval)
        if options.motion is not None:
            sampling = replace(sampling, motion=options.motion)
        return replace(self, network=network, sampling=sampling)

    def refuse_change_to(self, other: Recipe) -> None:
        if other != self:
            raise ShotfindError(
                f"the library was made with {self}, not {other}: add --rebuild to change it, or use another --library"
            )

    def __str__(self) -> str:
        frames = "codec key-frames at least" if self.sampling.codec_key_frames else "key-frames"
        motion = "" if self.sampling.motion else ", no motion"
        return f"{self.network.name} ({frames} {self.sampling.interval:g} s apart{motion})"
