"""Pictures from files and the web, as vectors to search with."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path

from shotfind.engine.descriptors import embedding
from shotfind.engine.errors import ShotfindError
from shotfind.engine.models.image_encoder import image_encoder, squash
from shotfind.engine.models.model import Model
from shotfind.engine.search.query_file import is_url
from shotfind.engine.search.semantic import Vector
from shotfind.engine.video import Pixels


def example_picture(source: Path | str) -> Pixels:
    """The picture in a file or at an http(s) URL, upright and without black bars."""
    from shotfind.engine.media.pictures.commons import web_picture
    from shotfind.engine.media.pictures.files import read_picture

    return web_picture(source) if isinstance(source, str) and is_url(source) else read_picture(Path(source))


def embed_picture(model: Model, source: Path | str) -> Vector:
    if isinstance(source, str) and is_url(source):
        return _vector(model, source, 0)
    try:
        return _vector(model, Path(source).absolute(), Path(source).stat().st_ctime_ns)
    except OSError as error:
        raise ShotfindError(f"cannot read the picture {source}: {error.strerror}") from error


@lru_cache(64)
def _vector(model: Model, source: Path | str, changed: int) -> Vector:
    """`changed` only keys the cache."""
    picture = squash(example_picture(source), model.picture_side)
    embeddings, _ = image_encoder(model)(picture[None])
    return embedding.rotate(embeddings[0])
