"""What is said: subtitle files beside the videos, and speech. Embedded subtitles come with the survey."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from shotfind.engine.errors import ShotfindError
from shotfind.engine.indexing.meter import Meter
from shotfind.engine.indexing.tally import Tally
from shotfind.engine.media.discovery import FoundFile
from shotfind.engine.media.sidecars import sidecars
from shotfind.engine.store.lines import replace_lines
from shotfind.engine.store.writer import Writer


def read_sidecars(writer: Writer, files: Sequence[FoundFile], tally: Tally) -> None:
    """Read the subtitle files that are new or changed, and forget the lines of those that have gone."""
    beside = sidecars(file.path for file in files)
    scanned = {os.fsencode(file.path): file.path for file in files}
    for key, video_id, read in writer.catalogue.query("SELECT path, video, sidecars FROM files WHERE video NOT NULL"):
        if (path := scanned.get(key)) is None:
            continue
        names = beside.get(path, [])
        stamps = json.dumps([_stamp(name) for name in names]) if names else "[]"
        if stamps != read and os.path.exists(path):
            replace_lines(writer.catalogue, video_id, "sidecar", [_track(name, tally) for name in names], path)
            writer.catalogue.change("UPDATE files SET sidecars = ? WHERE path = ?", stamps, key)
    writer.commit()


def transcribe(writer: Writer, files: Sequence[FoundFile], device: str, meter: Meter, tally: Tally) -> None:
    from shotfind.engine.media.sound import speech_chunks
    from shotfind.engine.models.whisper import Transcriber

    scanned = {os.fsencode(file.path) for file in files}
    rows = writer.catalogue.query(
        "SELECT id, path, duration FROM files JOIN videos ON id = video WHERE decoded AND NOT transcribed"
    )
    due = {video_id: (Path(os.fsdecode(path)), seconds) for video_id, path, seconds in rows if path in scanned}
    if not due:
        return
    transcriber = Transcriber(device, meter.downloading)
    meter.files_done, meter.files_total = 0, len(due)
    meter.enter("speech")
    for video_id, (path, seconds) in due.items():
        try:
            lines = list(transcriber.lines(speech_chunks(path)))
        except ShotfindError as error:
            tally.notes.append(f"{path} was not transcribed: {error}")
        else:
            replace_lines(writer.catalogue, video_id, "speech", [lines])
            writer.catalogue.change("UPDATE videos SET transcribed = 1 WHERE id = ?", video_id)
            writer.commit()
        meter.files_done += 1
        meter.advance("speech", seconds, path.name)


def _stamp(path: str) -> tuple[str, int, int] | None:
    with suppress(OSError):
        status = os.stat(path)
        return os.path.basename(path), status.st_size, status.st_ctime_ns
    return None


def _track(path: str, tally: Tally) -> Sequence[tuple[float, float, str]]:
    from shotfind.engine.media.subtitles import sidecar_lines

    try:
        return sidecar_lines(path)
    except ShotfindError as error:
        tally.notes.append(str(error))
        return []
