"""The library, indexing and the query, each in a few words."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from shotfind.engine import (
    MAX_IMPORTANCE,
    MODALITY_NAMES,
    Backlog,
    Detail,
    Extra,
    Filters,
    Frame,
    Listing,
    Poster,
    Progress,
    Query,
    Results,
    Subject,
    Summary,
    read_names,
)
from shotfind.tui.keymap import Keymap
from shotfind.tui.printable import clock, counted, percent_done, printable, roughly
from shotfind.tui.state.browsing import FinishedSearch
from shotfind.tui.state.indexer import Indexer
from shotfind.tui.state.practice import Practice
from shotfind.tui.state.query.draft import Draft, without
from shotfind.tui.state.query.view import Kind
from shotfind.tui.state.search import Search
from shotfind.tui.state.words.extras import Extras
from shotfind.tui.state.words.offers import MOST_COUNTED, Counts

_STAGES = {
    "scan": "looking for videos",
    "download": "downloading the model",
    "waiting": "waiting for another indexer",
    "decode": "reading videos",
    "model": "embedding shots",
    "refine": "refining",
    "speech": "transcribing",
    "screen": "reading text",
}
_VIEWS: dict[Kind, str] = {"videos": "videos", "subjects": "subjects", "shots": "all shots"}
_DONE: dict[Extra, str] = {"speech": "transcribed", "screen_text": "read for text on screen"}


def library_size(summary: Summary | None) -> str:
    return f"{counted(summary.videos, 'video')} · {roughly(summary.seconds)}" if summary and summary.videos else ""


def indexing(indexer: Indexer) -> str:
    """The share is the stage's, and the time the whole run's. The narrowest status has 32 cells."""
    if not indexer.running:
        return indexer.trouble and f"indexing: {indexer.trouble}"
    if (progress := indexer.progress) is None:
        return "starting to index"
    if progress.stage in ("scan", "download", "waiting"):
        return progress.message or _STAGES[progress.stage]
    left = "" if (seconds := indexer.seconds_left) is None else f"{roughly(seconds)} left"
    if progress.upgrading:
        return f"upgrade: {left}, searchable" if left else "upgrading, searchable meanwhile"
    stage = _STAGES.get(progress.stage, "indexing")
    if progress.stage_fraction is not None:
        stage += f" {percent_done(progress.stage_fraction)}"
    elif progress.message:
        return progress.message
    return f"{stage}, {left}" if left else stage


def countdown(practice: Practice) -> str:
    if practice.task is None:
        return ""
    wrong = f" · {practice.task.submissions} wrong" if practice.task.submissions else ""
    return f"practice {clock(round(practice.seconds_left))} left{wrong}"


def sketch_title(draft: Draft) -> str:
    least, most = draft.query.within
    later = f", {least:g}–{most:g} s later" if draft.step_index else ""
    return f"Step {draft.step_index + 1}{later}" if len(draft.query.steps) > 1 else "Sketch"


def warnings(search: FinishedSearch | None) -> str:
    results = search.results if search else Results()
    notes = [note.partition("; `")[0] for note in results.notes]  # what follows is a command, for which there is a key
    return " · ".join(["even the best hit is a weak match"] * (results.weak and bool(results)) + notes)


def why_no_hits_yet(progress: Progress | None) -> str:
    if progress and progress.stage == "download":
        return "Getting the model ready.\n\nHits appear here once it is at work."
    if progress and progress.stage in ("model", "refine"):
        return "Indexing.\n\nHits appear here as the model sees the shots."
    return "Indexing.\n\nHits appear here as the videos are read."


def why_no_hits(summary: Summary, filters: Filters, keymap: Keymap) -> str:
    if not summary.videos:
        how = f"Press {keymap.first('browse')} to add a folder,\nor start with one: shotfind ~/Videos"
        return f"There are no videos in this library yet.\n\n{how}"
    if active_filters(filters):
        return f"No hits.\n\nFilters are on: {keymap.first('filters')} in the results lists them."
    return "No hits."


def offers(counts: Counts) -> dict[str, str]:
    """By the id of the key that takes them up."""

    def number(count: int) -> str:
        return f"{MOST_COUNTED - 1}+" if count >= MOST_COUNTED else str(count)

    words = [
        f"{number(count)} {where}" for count, where in ((counts.said, "said"), (counts.written, "on screen")) if count
    ]
    names = f"{number(counts.names)} name{'s' * (counts.names > 1)}" if counts.names else ""
    return {id: text for id, text in (("as_words", ", ".join(words)), ("as_names", names)) if text}


def view_title(search: FinishedSearch | None) -> str:
    if search is None or search.request.view is None or not search.results:
        return ""
    if search.request.view.kind == "subjects":
        return _trail(search.request.view.subject)
    if isinstance(search.results, Listing):
        if read_names(search.query.text).wanted:
            return "Videos with that name"
        is_name_to_come = search.query.text and not any(read_names(search.query.text))
        return "Type a part of a name" if is_name_to_come else f"Videos by {search.request.view.order}"
    return "" if search.results.ranked else "Shots"


def _trail(subject: Subject | None) -> str:
    return f"{_trail(subject.within)} › {subject.name}" if subject else "Subjects"


def ways_on(search: Search, pane: str) -> dict[str, str]:
    """From a view of the archive, by the id of the key that leads there."""
    draft, view = search.draft, search.draft.request.view
    opens = {"open": "open"} if pane == "results" and isinstance(search.browsing.entry, Subject) else {}
    if draft.opened_from:
        return opens | {"go_back": "back"}
    if view is None or draft.query != Query(filters=draft.query.filters) or not search.browsing.hits:
        return {}
    ways = {"as_names": "find a name", "next_view_anywhere": _VIEWS[view.next_kind]}
    if pane == "results" and isinstance(search.browsing.entry, Poster):
        return {"next_order": f"by {view.next_order}"} | ways
    return opens | ways


def lacking(extras: Extras) -> str:
    """What a search for words cannot have found."""
    nouns = [{"speech": "speech", "screen_text": "screen text"}[extra] for extra in extras.waiting]
    return f"index {' and '.join(nouns)}" if nouns else ""


def extras_advice(extras: Extras, keys: str) -> str:
    """What is still to be read for words, and how to start what is not under way."""
    lines = [
        f"{counted(left.videos, 'video')} not yet {_DONE[extra]}:\n"
        + (f"about {roughly(left.seconds_needed)}." if extra in extras.waiting else "hits appear here as that is done.")
        for extra, left in extras.backlogs.items()
        if left.videos
    ]
    return "\n\n".join(lines + [f"To start, press {keys}."] * bool(extras.waiting))


def extra_outcome(extra: Extra, left: Backlog) -> str:
    return (
        f"{counted(left.videos, 'video')} could not be {_DONE[extra]}."
        if left.videos
        else f"The videos have been {_DONE[extra]}."
    )


def why_no_lines(indexer: Indexer, keymap: Keymap) -> str:
    key = keymap.first("transcript_index_words")
    what_next = (
        "Any that are found appear here." if indexer.running else f"{key} transcribes speech or reads the screen."
    )
    return f"The library has no words for this video.\n\n{what_next}"


def importance_dots(value: int) -> str:
    return "●" * value + "○" * (MAX_IMPORTANCE - value)


def moment(frame: Frame) -> str:
    return f"{printable(frame.video.name)} {clock(frame.time)}"


def example(image: Frame | Path | str) -> str:
    if isinstance(image, Detail):
        return f"a part of {moment(image)}"
    return moment(image) if isinstance(image, Frame) else printable(Path(image).name)


def active_filters(filters: Filters) -> list[tuple[str, dict[str, object]]]:
    """Each filter in words, with the change that removes it."""
    lists: dict[str, Callable[[Any], str]] = {
        "inside": lambda path: f"only {printable(Path(path).name or path)}",
        "excluded_videos": lambda video: f"not {printable(video.name)}",
        "excluded_scenes": lambda frame: f"not like {moment(frame)}",
    }
    dates = {"recorded_from": "from", "recorded_until": "until"}
    named: list[tuple[str, dict[str, object]]] = [
        (in_words(one), {field: without(getattr(filters, field), one)})
        for field, in_words in lists.items()
        for one in getattr(filters, field)
    ]
    return named + [
        (f"{word} {day}", {field: None}) for field, word in dates.items() if (day := getattr(filters, field))
    ]


def unseen_parts(draft: Draft) -> list[str]:
    """All that shapes the results and shows neither in the text box nor on the canvas."""
    query, step = draft.query, draft.step
    parts = ["showing what the filters hide"] if query.filters.inverted else []
    if step.image:
        parts.append(f"like {example(step.image)}")
    if step.said:
        parts.append(f"said “{printable(step.said)}”")
    if step.written:
        parts.append(f"on screen “{printable(step.written)}”")
    judged = (("▲", "closer", step.closer), ("▼", "further", step.further))
    parts += [f"{badge} {len(frames)} {word}" for badge, word, frames in judged if frames]
    filters = query.filters
    if len(filters.inside) > 2:
        parts.append(f"only {len(filters.inside):,} places")
        filters = replace(filters, inside=())
    parts += [name for name, _ in active_filters(filters)]
    switches = (("labels", query.labels), ("novice", draft.novice))
    parts += [name for name, on in switches if on]
    if query.color_model != "likelihood":
        parts.append(f"colour model {query.color_model}")
    weights = {MODALITY_NAMES[name]: getattr(draft.searched.importance, name) for name in draft.modalities}
    if len(weights) > 1 or 0 in weights.values():
        parts.append("  ".join(f"{name} {importance_dots(value)}" for name, value in weights.items()))
    return parts
