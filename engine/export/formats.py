"""Getting clips out of the library, in each of the formats."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Literal

from shotfind.engine.errors import ShotfindError
from shotfind.engine.export import lists
from shotfind.engine.export.clip import Clip
from shotfind.engine.export.destination import check_writable, choose_paths, default_folder, name_for, plain_name
from shotfind.engine.paths import absolute
from shotfind.engine.whole_file import whole_file

ExportFormat = Literal["clips", "joined", "stills", "csv", "json", "mpv", "otio"]
EXPORT_SUFFIXES: dict[ExportFormat, str] = {
    "clips": ".mp4",
    "joined": ".mp4",
    "stills": ".png",
    "csv": ".csv",
    "json": ".json",
    "mpv": ".edl",
    "otio": ".otio",
}
PLAIN_LISTS = {"csv": lists.as_csv, "json": lists.as_json}


def export_clips(
    clips: Iterable[Clip],
    format: ExportFormat = "clips",
    destination: Path | str | None = None,
    overwrite: bool = False,
    on_progress: Callable[[float], None] | None = None,
    *,
    name: str = "",
) -> list[Path]:
    """Write the clips to a folder, or to a file with the format's suffix, and return what was written.

    `on_progress` hears the fraction that is done, and may raise to cancel.
    Files and timelines take `name`, such as a basket's.
    """
    if format not in EXPORT_SUFFIXES:
        raise ShotfindError(f"there is no format {format!r}: use {', '.join(EXPORT_SUFFIXES)}")
    chosen = [replace(clip, video=absolute(clip.video)) for clip in clips]
    if not chosen:
        raise ShotfindError("there is nothing to export: mark some hits first")
    chosen = [clip.still() for clip in chosen] if format == "stills" else chosen
    try:
        return _export(chosen, format, destination, overwrite, on_progress or (lambda _: None), name)
    except OSError as error:
        target = destination or default_folder()
        raise ShotfindError(f"cannot write to {target} ({error.strerror}): choose another folder") from error


def _export(
    clips: list[Clip],
    format: ExportFormat,
    to: Path | str | None,
    overwrite: bool,
    report: Callable[[float], None],
    name: str,
) -> list[Path]:
    files = _files(clips, format, plain_name(name))
    paths = choose_paths([name for name, _ in files], EXPORT_SUFFIXES[format], to, overwrite)
    check_writable(paths, {clip.video for clip in clips}, overwrite)
    write = _writer(clips, format, name)
    for number, (path, (_, contents)) in enumerate(zip(paths, files, strict=True)):
        path.parent.mkdir(parents=True, exist_ok=True)
        with whole_file(path) as draft:
            for fraction in write(contents, draft):
                report((number + fraction) / len(paths))
            check_writable([path], set(), overwrite)  # it may have appeared meanwhile
        report((number + 1) / len(paths))
    return paths


def _files(clips: list[Clip], format: ExportFormat, stem: str) -> list[tuple[str, list[Clip]]]:
    """Each file's name and clips. Hits that would make the same file make it once."""
    if format not in ("clips", "stills"):
        return [(stem or ("joined" if format == "joined" else "clips"), clips)]
    files: dict[tuple[Path, tuple[float, ...]], tuple[str, list[Clip]]] = {}
    digits = max(len(str(len(clips))), 2)
    for number, clip in enumerate(clips, 1):
        times = (clip.start, clip.end) if format == "clips" else (clip.time,)
        prefix = f"{stem}_{number:0{digits}}_" if stem else ""
        files.setdefault((clip.video, times), (prefix + name_for(clip.video, *times), [clip]))
    return list(files.values())


def _writer(clips: list[Clip], format: ExportFormat, name: str) -> Callable[[list[Clip], Path], Iterable[float]]:
    """A function that writes one file, telling how far it has come. Plain lists need no video at hand."""
    if format in PLAIN_LISTS:
        return lambda contents, path: _save(PLAIN_LISTS[format](contents), path)
    if format == "mpv":
        from shotfind.engine.export.playlist import as_mpv_playlist

        return lambda contents, path: _save(as_mpv_playlist(contents), path)

    from shotfind.engine.export.movie import still, write_movie
    from shotfind.engine.export.sources import sources

    footage = sources(clips)
    if format == "otio":
        from shotfind.engine.export.timeline import as_otio

        return lambda contents, path: _save(as_otio(contents, footage, name), path)
    if format == "stills":
        return lambda contents, path: _save(still(footage[contents[0].video], contents[0]), path)
    return lambda contents, path: write_movie([(footage[c.video], c) for c in contents], path)


def _save(data: bytes, path: Path) -> Iterable[float]:
    path.write_bytes(data)
    return ()
