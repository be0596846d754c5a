"""How a library's rows are made. One recipe holds for all of them, so that they can be compared."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from shotfind.engine.descriptors.signature_parameters import SignatureParameters
from shotfind.engine.errors import ShotfindError
from shotfind.engine.indexing.options import IndexOptions
from shotfind.engine.media.video.sampling import Sampling
from shotfind.engine.models.model import DEFAULT_MODEL, Model, model_named
from shotfind.engine.store.catalogue import Catalogue


@dataclass(frozen=True)
class Recipe:
    model: Model = DEFAULT_MODEL
    sampling: Sampling = field(default_factory=Sampling)
    signature: SignatureParameters = field(default_factory=SignatureParameters)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Recipe:
        if not stored:
            return cls()
        model = model_named(stored["model"], stored["revision"])
        return cls(model, Sampling(**stored["sampling"]), SignatureParameters(**stored["signature"]))

    @classmethod
    def of(cls, catalogue: Catalogue) -> Recipe:
        return cls.from_json(catalogue.setting("recipe", {}))

    def to_json(self) -> dict[str, Any]:
        return {
            "model": self.model.name,
            "revision": self.model.revision,
            "sampling": asdict(self.sampling),
            "signature": asdict(self.signature),
        }

    def asked_for(self, options: IndexOptions) -> Recipe:
        """This recipe, with what the options change."""
        model, sampling = self.model, self.sampling
        if options.model not in (None, model.name):
            model = model_named(options.model or "")
        if options.segmentation:
            codec = options.segmentation == "codec"
            if codec != sampling.codec_key_frames:  # motion needs the frames that `codec` exists to skip
                sampling = replace(sampling, codec_key_frames=codec, motion=not codec)
        if options.interval is not None:
            sampling = replace(sampling, interval=options.interval)
        if options.motion is not None:
            sampling = replace(sampling, motion=options.motion)
        return replace(self, model=model, sampling=sampling)

    def refuse_change_to(self, other: Recipe) -> None:
        if other != self:
            raise ShotfindError(
                f"the library was made with {self}, not {other}: add --rebuild to change it, or use another --library"
            )

    def __str__(self) -> str:
        frames = "codec key-frames at least" if self.sampling.codec_key_frames else "key-frames"
        motion = "" if self.sampling.motion else ", no motion"
        return f"{self.model.name} ({frames} {self.sampling.interval:g} s apart{motion})"
