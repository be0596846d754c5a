"""The device and the jobs that were last chosen for a library on this machine. The app's runs take them too."""

from __future__ import annotations

import socket
from dataclasses import replace

from shotfind.engine.indexing.options import IndexOptions
from shotfind.engine.store.catalogue import Catalogue


def remember(catalogue: Catalogue, options: IndexOptions) -> None:
    if not options.scheduler:  # then they are about other machines
        catalogue.set(_setting(), {"device": options.device, "jobs": options.jobs})


def applied_to(options: IndexOptions, catalogue: Catalogue) -> IndexOptions:
    """They stay as they are if nothing has been chosen here."""
    return replace(options, **catalogue.setting(_setting(), {}))


def _setting() -> str:
    return f"workers on {socket.gethostname()}"
