"""A worker process: `python -m shotfind.engine.indexing.worker DESCRIPTOR...`, a thread for each socket."""

from __future__ import annotations

import os
import sys
import threading
from multiprocessing.connection import Connection

from shotfind.engine.indexing.lane import Lane, current_lane
from shotfind.engine.models.devices import lower_priority


def _serve(connection: Connection) -> None:
    try:
        while True:
            task, gpu = connection.recv()
            current_lane.set(Lane(gpu, lambda seconds: connection.send(("beat", seconds))))
            try:
                outcome = "result", task()
            except Exception as error:
                outcome = "error", error
            connection.send(outcome)
    finally:
        os._exit(1)


if __name__ == "__main__":
    lower_priority()
    for descriptor in sys.argv[1:]:
        threading.Thread(target=_serve, args=(Connection(int(descriptor)),), daemon=True).start()
    os.read(0, 1)  # returns when the indexer has gone, however it died
    os._exit(0)
