"""Getting clips out of the library, in each of the formats. Each imports what it needs only when it is used."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from shotfind.engine.errors import ShotfindError
from shotfind.engine.export.clip import MAX_SECONDS, Clip
from shotfind.engine.export.destination import check_writable, choose_paths, default_folder, name_for, plain_name
from shotfind.engine.export.lists.writing import as_csv, as_json
from shotfind.engine.media.video.footage import Footage
from shotfind.engine.paths import absolute
from shotfind.engine.whole_file import remove_abandoned_drafts, whole_file

if TYPE_CHECKING:
    from shotfind.engine.export.videos.stream_copy import Copy

ExportFormat = Literal["clips", "copy", "joined", "stills", "sheet", "csv", "json", "mpv", "otio", "fcp-xml", "cmx3600"]
VIDEO_ENDINGS = (".mp4", ".mov", ".mkv")
# Files in a folder get the first. An ending alone means the first format that has it.
EXPORT_ENDINGS: dict[ExportFormat, tuple[str, ...]] = {
    "joined": VIDEO_ENDINGS,
    "clips": VIDEO_ENDINGS,
    "copy": (*VIDEO_ENDINGS, ".ts", ".avi", ".wmv"),
    "stills": (".png",),
    "sheet": (".html", ".htm"),
    "csv": (".csv",),
    "json": (".json",),
    "mpv": (".edl",),
    "otio": (".otio",),
    "fcp-xml": (".xml",),
    "cmx3600": (".edl",),
}


def export_clips(
    clips: Iterable[Clip],
    format: ExportFormat = "clips",
    destination: Path | str | None = None,
    overwrite: bool = False,
    on_progress: Callable[[float], None] | None = None,
    *,
    name: str = "",
    handles: float = 0.0,
    on_remark: Callable[[str], None] | None = None,
) -> list[Path]:
    """Write the clips to a folder, or to a file with one of the format's endings, and return what was written.

    `on_progress` hears the fraction that is done, and may raise to cancel.
    Files and timelines take `name`, such as a basket's. `handles` are seconds to add at both ends of each clip.
    `on_remark` hears where the files differ from what was asked for, such as where a copy really starts.
    """
    if format not in EXPORT_ENDINGS:
        raise ShotfindError(f"there is no format {format!r}: use {', '.join(EXPORT_ENDINGS)}")
    if not 0 <= handles < MAX_SECONDS:
        raise ShotfindError(f"handles cannot be {handles:g} s long: give seconds from 0 up")
    chosen = [replace(clip, video=absolute(clip.video)) for clip in clips]
    if not chosen:
        raise ShotfindError("there is nothing to export: mark some hits first")
    chosen = [clip.still() for clip in chosen] if format == "stills" else chosen
    export = _Export(chosen, format, name, handles, on_remark or (lambda _: None))
    try:
        return export.run(destination, overwrite, on_progress or (lambda _: None))
    except OSError as error:
        target = destination or default_folder()
        raise ShotfindError(f"cannot write to {target} ({error.strerror}): choose another folder") from error


class _File(NamedTuple):
    stem: str
    ending: str
    clips: list[Clip]
    copy: Copy | None = None


@dataclass(frozen=True)
class _Export:
    clips: list[Clip]
    format: ExportFormat
    name: str
    handles: float
    remark: Callable[[str], None]

    def run(self, to: Path | str | None, overwrite: bool, report: Callable[[float], None]) -> list[Path]:
        files = self._files(report)
        paths = choose_paths([(file.stem, file.ending) for file in files], EXPORT_ENDINGS[self.format], to, overwrite)
        check_writable(paths, {clip.video for clip in self.clips}, overwrite)
        writers = [self._writer(file, path) for file, path in zip(files, paths, strict=True)]
        paths[0].parent.mkdir(parents=True, exist_ok=True)
        remove_abandoned_drafts(paths[0].parent)
        for number, (path, write) in enumerate(zip(paths, writers, strict=True)):
            with whole_file(path) as draft:
                for fraction in write(draft):
                    report((number + fraction) / len(paths))
                check_writable([path], set(), overwrite)  # it may have appeared meanwhile
            report((number + 1) / len(paths))
        return paths

    @cached_property
    def _footage(self) -> dict[Path, Footage]:
        """Lists, the sheet and the playlist do without, so that their videos may be offline."""
        from shotfind.engine.export.sources import sources

        return sources(self.clips)

    def _files(self, report: Callable[[float], None]) -> list[_File]:
        """Hits that would make the same file make it once. With a name, each place in the order has its own."""
        clips, stem, ending = self.clips, plain_name(self.name), EXPORT_ENDINGS[self.format][0]
        if self.handles and self.format not in ("stills", "sheet"):
            from shotfind.engine.export.sources import with_handles

            clips = [with_handles(self._footage[clip.video], clip, self.handles) for clip in clips]
        if self.format not in ("clips", "copy", "stills"):
            return [_File(stem or ("joined" if self.format == "joined" else "clips"), ending, clips)]
        files: dict[tuple[str, Path, tuple[float, ...]], _File] = {}
        copies = self._copies(clips, report) if self.format == "copy" else {}
        for number, clip in enumerate(clips, 1):
            times = (clip.time,) if self.format == "stills" else (clip.start, clip.end)
            if copy := copies.get(clip):
                ending, times = copy.ending, (copy.start, copy.end)
            prefix = f"{stem}_{number:0{max(len(str(len(clips))), 2)}}_" if stem else ""
            file = _File(prefix + name_for(clip.video, *times), ending, [clip], copy)
            files.setdefault((prefix, clip.video, times), file)
        return list(files.values())

    def _copies(self, clips: list[Clip], report: Callable[[float], None]) -> dict[Clip, Copy]:
        from shotfind.engine.export.sources import by_video
        from shotfind.engine.export.videos.stream_copy import copies

        planned = {}
        for video, own in by_video(clips).items():
            for copy in copies(self._footage[video], own):
                report(0)  # may cancel
                planned[copy.clip] = copy
        return planned

    def _writer(self, file: _File, path: Path) -> Callable[[Path], Iterable[float]]:
        """Refuses what cannot be exported, or gives a function that writes a draft and tells how far it has come."""
        clips = file.clips
        if self.format == "sheet":
            from shotfind.engine.export.lists.sheet import write_sheet

            return partial(write_sheet, clips, self.name, self.remark)
        if file.copy:
            from shotfind.engine.export.videos.stream_copy import check_tracks, write_copy

            check_tracks(file.copy, path.suffix.lower())
            return partial(write_copy, file.copy, path, self.remark)
        if self.format in ("clips", "joined", "stills"):
            from shotfind.engine.export.videos.movie import still, write_movie

            pieces = [(self._footage[clip.video], clip) for clip in clips]
            if self.format == "stills":
                return lambda draft: _save(still(*pieces[0]), draft)
            return partial(write_movie, pieces, path.suffix.lower())
        return partial(_save, self._list(clips))

    def _list(self, clips: list[Clip]) -> bytes:
        match self.format:
            case "mpv":
                from shotfind.engine.export.timelines.playlist import as_mpv_playlist

                return as_mpv_playlist(clips)
            case "otio":
                from shotfind.engine.export.timelines.timeline import as_otio

                return as_otio(clips, self._footage, self.name)
            case "fcp-xml":
                from shotfind.engine.export.timelines.fcp_xml import as_fcp_xml

                return as_fcp_xml(clips, self._footage, self.name)
            case "cmx3600":
                from shotfind.engine.export.timelines.cmx3600 import as_cmx3600

                return as_cmx3600(clips, self._footage, self.name)
        return as_csv(clips) if self.format == "csv" else as_json(clips)


def _save(data: bytes, path: Path) -> Iterable[float]:
    path.write_bytes(data)
    return ()
