"""Changes to a library's recipe. Marks, transcripts and offline videos all stay."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

import numpy as np

from shotfind.engine.descriptors.signature_parameters import SignatureParameters
from shotfind.engine.indexing.chunks import CHUNK_ROWS
from shotfind.engine.indexing.embed import unembedded
from shotfind.engine.indexing.recipe import Recipe
from shotfind.engine.store.writer import Writer

_ROWS_AT_ONCE = 4096


def start_over(writer: Writer, old: Recipe, new: Recipe) -> None:
    """Make every video due for decoding. Each keeps its old rows until its new ones begin."""
    writer.catalogue.change("UPDATE videos SET decoded = 0, spans_done = 0")
    writer.catalogue.change("UPDATE files SET failure = NULL")
    if new.model != old.model and writer.columns:
        _drop_embeddings(writer, new)


def retune(writer: Writer, parameters: SignatureParameters) -> None:
    """Extract every signature again, from the thumbnails (thesis §5.1.1, "Fine-tuning")."""
    from shotfind.engine.descriptors import signature, thumbnail

    for first in range(0, writer.length(), _ROWS_AT_ONCE):
        thumbnails = writer.thumbnails(first, min(_ROWS_AT_ONCE, writer.length() - first))
        signatures = np.stack([signature.describe(thumbnail.decode(data), parameters) for data in thumbnails])
        if first == 0:
            writer.renew("signature", signatures)
        writer.append({"signature": signatures})
    recipe = replace(Recipe.from_json(writer.catalogue.setting("recipe", {})), signature=parameters)
    writer.catalogue.set("recipe", recipe.to_json())


def _drop_embeddings(writer: Writer, recipe: Recipe) -> None:
    """Queue all rows for the new model. Videos that cannot be decoded now are embedded from thumbnails."""
    for name, like in unembedded(recipe.model, 0).items():
        writer.renew(name, like)
    for first in range(0, writer.length(), _ROWS_AT_ONCE):
        writer.append(unembedded(recipe.model, min(_ROWS_AT_ONCE, writer.length() - first)))
    entries, own = [], writer.columns["own_embedding"].map()
    for video_id, first_row, rows in writer.catalogue.query("SELECT id, first_row, key_frames FROM videos"):
        # An entry must begin with a key-frame that has an embedding of its own.
        firsts = np.flatnonzero(own[first_row : first_row + rows]).tolist()
        bounds = pairwise([*firsts[::CHUNK_ROWS], rows])
        entries += [(video_id, a, b - a, int(own[first_row + a : first_row + b].sum())) for a, b in bounds]
    writer.catalogue.change("DELETE FROM spool")
    writer.catalogue.change_many("INSERT INTO spool VALUES (?, ?, ?, ?, NULL)", entries)
