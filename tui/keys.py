"""Every key, in one table. Help, the footer, the command palette and remapping all come from it."""

from collections.abc import Iterable
from typing import NamedTuple

from shotfind.tui.state.query.palette import PALETTE


class Key(NamedTuple):
    id: str  # its name in the settings file
    keys: str  # Textual's names, joined by commas
    tooltip: str
    hint: str = ""  # the word in the footer; without one, the key is only in help
    action: str = ""  # the id, unless given
    family: str = ""  # in help, the keys of a family share one row with this text


class Scope(NamedTuple):
    title: str
    target: str  # who runs its actions: "app.", "screen.", a name in MainScreen.actions, or "" for the widget
    keys: tuple[Key, ...]


_DIRECTIONS = {"left": ("h", -1, 0), "down": ("j", 0, 1), "up": ("k", 0, -1), "right": ("l", 1, 0)}
_DIGITS = range(1, 10)


def _scope(title: str, target: str, *keys: Key) -> Scope:
    return Scope(title, target, keys)


def _family(text: str, keys: Iterable[Key]) -> list[Key]:
    return [key._replace(family=text) for key in keys]


def _arrows(prefix: str, thing: str) -> list[Key]:
    return _family(
        f"Move {thing}",
        (
            Key(f"{prefix}{way}", f"{way},{letter}", f"Move {thing} {way}", action=f"move({x}, {y})")
            for way, (letter, x, y) in _DIRECTIONS.items()
        ),
    )


def _zones(prefix: str, verb: str) -> list[Key]:
    return _family(
        f"{verb} to one of nine places, from the top left to the bottom right",
        (Key(f"{prefix}{n}", str(n), f"{verb} to the {zone}", action=f"jump({n})") for n, zone in enumerate(ZONES, 1)),
    )


ZONES = [f"{y} {x}" for y in ("top", "middle", "bottom") for x in ("left", "centre", "right")]
RESEARCH = "Research tools from the papers"  # the title of the scopes that come last in help and among the commands
_PAINT_KEYS = "qwertyasdfgzxcvbWERYADGZVB"  # the left hand paints while the right one moves

SCOPES = {
    "text": _scope(
        "Text box",
        "screen.",
        Key("browse", "enter,down,escape", "Go to the results", "results", "leave_text"),
        Key("text_to_sketch", "tab", "Go to the sketch", "sketch", "go('sketch')"),
    ),
    "results": _scope(
        "Results",
        "",
        *_arrows("", "the cursor"),
        Key("next_page", "pagedown,J", "Show the next page", action="page(1)"),
        Key("previous_page", "pageup,K", "Show the previous page", action="page(-1)"),
        Key("best_hit", "home", "Go to the best hit"),
        Key("last_good_hit", "end", "Go to the last hit that is no weak match"),
        Key("select_range", ";", "Start a range of hits to mark here, or drop it"),
        *_family(
            "Extend the range",
            (
                Key(f"extend_{way}", f"shift+{way}", f"Extend the range {way}", action=f"extend({x}, {y})")
                for way, (_, x, y) in _DIRECTIONS.items()
            ),
        ),
        Key("later_frame", "full_stop", "Step one key-frame on in this video", action="step_frames(1)"),
        Key("earlier_frame", "comma", "Step one key-frame back in this video", action="step_frames(-1)"),
        Key("later_scene", "]", "Step to the next shot in this video", action="step_scenes(1)"),
        Key("earlier_scene", "[", "Step to the previous shot in this video", action="step_scenes(-1)"),
        Key("seek_on", "}", "Skip a twentieth of this video on", action="skip(0.05)"),
        Key("seek_back", "{", "Skip a twentieth of this video back", action="skip(-0.05)"),
        *_family(
            "Go 10% to 90% into this video",
            (Key(f"seek_{n}0", str(n), f"Go {n}0% into this video", action=f"seek_share({n / 10})") for n in _DIGITS),
        ),
        Key("seek_start", "0", "Go to the start of this video", action="seek_share(0)"),
        Key("more_context", "d", "Show more of the shots around each hit", action="context(1)"),
        Key("less_context", "D", "Show fewer of the shots around each hit", action="context(-1)"),
        Key("larger_tiles", "+,=", "Make the tiles larger", action="tile_size(1)"),
        Key("smaller_tiles", "-", "Make the tiles smaller", action="tile_size(-1)"),
        Key("group", "g", "Give each video one row, or go back to the ranking"),
        Key("go_back", "escape,backspace", "Drop the range, or go back out of a video or a subject"),
        Key("next_order", "R", "List the videos by folder, date or name", action="archive.next_order"),
        Key("next_view", "C", "Go to the next of videos, subjects and shots", action="archive.next_view"),
    ),
    "hit": _scope(
        "The hit under the cursor",
        "hit.",
        Key("sketch", "s", "Sketch colours, words and edges", "sketch", "screen.go('sketch')"),
        Key("more_like_this", "m", "Search for more like this frame", "more like this"),
        Key("draw_box", "Z", "Draw a box on it, to search for that part of the frame", action="query.draw_box"),
        Key("mark", "space", "Put it in the basket, or take it out; with a range, all in that", "mark"),
        Key("mark_to_here", ":", "Put all hits down to this one in the basket, or take them out"),
        Key("play", "p", "Play it in the terminal", "play"),
        Key("mpv", "P", "Open it in mpv, at its time"),
        Key("copy", "y", "Copy its path and time", "copy"),
        Key("zoom", "z", "Enlarge the preview, or shrink it again", "zoom", "screen.zoom"),
        Key("open", "enter", "Open a video or a subject; on other hits, zoom", action="screen.open"),
        Key("closer", "c", "Say that it is closer to what you want", "closer", "judge(True)"),
        Key("further", "f", "Say that it is further from what you want", "further", "judge(False)"),
        Key("take_color", "t", "Take one of its colours into the sketch"),
        Key("take_signature", "T", "Take all its colours into the sketch"),
        Key("seen", "r", "Mark its shot as seen, in grey, or as unseen"),
        Key("exclude_scene", "x", "Hide its shot and all that look like it", action="filters.exclude_scene"),
        Key("exclude_video", "X", "Hide its video", action="filters.exclude_video"),
        Key("focus_video", "O", "Search only its video", action="filters.focus_video"),
        Key("add_folder", "a", "Add a folder or a video to the library", action="files.add_folder"),
        Key("files", "A", "List all files and their states", action="files.list"),
    ),
    "tools": _scope(
        "More screens, from the results",
        "tools.",
        Key("basket", "b", "Open the basket, to trim, order and play its clips", "basket"),
        Key("baskets", "B", "Switch to another basket, or make a new one"),
        Key("export", "e", "Export the basket, or this hit if the basket is empty", "export"),
        Key("transcript", "W", "Read all that is said and written in its video, and cut clips from it", "transcript"),
        Key("similar", "v", "Find videos like this hit's, or its footage elsewhere", "similar videos"),
        Key("similar_to_file", "V", "Find videos like a file, or trace it to its source"),
        Key("duplicates", "Y", "List identical files, re-encoded copies and reused footage"),
        Key("web_pictures", "w", "Send the text to Wikimedia Commons, and search by one of its pictures"),
        Key("index_words", "I", "Transcribe speech or read text on screen, or stop"),
    ),
    "sketch": _scope(
        "Sketch",
        "",
        *_arrows("pen_", "the pen"),
        Key("pen_far_left", "H,shift+left", "Move the pen to the left side", action="move(-99, 0)"),
        Key("pen_bottom", "J,shift+down", "Move the pen to the bottom", action="move(0, 99)"),
        Key("pen_top", "K,shift+up", "Move the pen to the top", action="move(0, -99)"),
        Key("pen_far_right", "L,shift+right", "Move the pen to the right side", action="move(99, 0)"),
        *_zones("zone_", "Jump"),
        *_family(
            f"Paint {', '.join(swatch.name for swatch in PALETTE)}",
            (
                Key(f"paint_{swatch.name}", key, f"Paint {swatch.name}", action=f"paint({index})")
                for index, (key, swatch) in enumerate(zip(_PAINT_KEYS, PALETTE, strict=True))
            ),
        ),
        Key("lighter", "full_stop", "Make the colour under the pen lighter", action="shade('lighter')"),
        Key("darker", "comma", "Make the colour under the pen darker", action="shade('darker')"),
        Key("duller", "m", "Make the colour under the pen duller", action="shade('duller')"),
        Key("finish", "enter,escape", "Finish the line or the move, or else go to the results", "done"),
        Key("write", "T", "Write what is seen at the pen, or edit the words there", "word"),
        Key("line", "-", "Start or end a straight edge", "line", "stroke('straight')"),
        Key("take", "space", "Pick up or put down a word, a colour or an edge, or place the last colour", "move"),
        Key("erase", "backspace,delete", "Delete the word, the colour or the edge under the pen", "delete"),
        Key("pick_color", "p", "Choose from more colours", "more colours", "screen.pick_color"),
        Key("freehand", "~", "Start or end a freehand edge", "freehand", "stroke('freehand')"),
        Key("take_copy", "+,=", "Pick up a copy of the word, the colour or the edge under the pen", "copy"),
        Key("clear_sketch", "X", "Clear this sketch"),
    ),
    "word": _scope("Writing on the sketch", "", Key("word_done", "enter,escape,tab", "Finish the words", "done")),
    "box": _scope(
        "The box on the preview",
        "screen.",
        Key("box_search", "enter,space", "Search for what is in the box", "search", "choose"),
        Key("box_cancel", "escape,q", "Drop the box", "cancel", "close"),
        *_arrows("box_", "the box"),
        *_zones("box_", "Move it"),
        Key("box_larger", "+,=", "Make it larger", "larger", "grow(1, 1)"),
        Key("box_smaller", "-", "Make it smaller", "smaller", "grow(-1, -1)"),
        Key("box_wider", "L,shift+right", "Make it wider", "wider", "grow(1, 0)"),
        Key("box_taller", "K,shift+up", "Make it taller", "taller", "grow(0, 1)"),
        Key("box_narrower", "H,shift+left", "Make it narrower", "narrower", "grow(-1, 0)"),
        Key("box_shorter", "J,shift+down", "Make it shorter", "shorter", "grow(0, -1)"),
    ),
    "query": _scope(
        "The query, from the results or the sketch",
        "query.",
        Key("text", "/", "Type what you are looking for", "text", "screen.go('text')"),
        Key("next_pane", "tab", "Go to the next of text, sketch and results", action="screen.cycle(1)"),
        Key("undo", "u", "Undo the last change to the query", "undo"),
        Key("redo", "U", "Redo it"),
        Key("add_step", "n", "Add a step that follows this one, to search for a sequence", "next step"),
        Key("remove_step", "N", "Remove this step"),
        Key("next_step", ")", "Edit the next step", action="switch_step(1)"),
        Key("previous_step", "(", "Edit the previous step", action="switch_step(-1)"),
        Key("explain", "*", "Hide or show, on the preview, what answers the sketch's colours and words"),
        Key("image", "i", "Search by a picture file or URL"),
        Key("options", "o", "Set importances, the interval and other options", "options", "options.menu"),
        Key("filters", "F", "List, add and remove filters", "filters", "filters.menu"),
        Key("labels", "#", "Match text by ImageNet labels, or stop", action="options.labels"),
        Key("meanings", "M", "Tick the meanings of the words in a label search", action="options.meanings"),
        Key("show_keys", "?", "Show every key", action="app.help"),
    ),
    "search": _scope(
        "Anywhere on the main screen",
        "query.",
        Key("previous_pane", "shift+tab", "Go to the previous of text, sketch and results", action="screen.cycle(-1)"),
        Key("undo_anywhere", "ctrl+z", "Undo, also while typing", action="undo"),
        Key("redo_anywhere", "ctrl+y", "Redo, also while typing", action="redo"),
        Key(
            "as_words",
            "ctrl+t",
            "Find the text where it is said or on screen, or go back",
            action="switch('words')",
        ),
        Key(
            "as_names",
            "ctrl+l",
            "Find the text in names and titles, or go back",
            action="archive.find_name",
        ),
        Key("next_view_anywhere", "ctrl+g", "Go to the next of videos, subjects and shots", action="archive.next_view"),
        Key("new_search", "ctrl+n", "Start a new search", "new search"),
        Key("earlier_searches", "ctrl+r", "List earlier searches, or forget them", "earlier searches", "earlier.list"),
        Key("save_query", "ctrl+s", "Save the query to a file"),
        Key("load_query", "ctrl+o", "Load a query from a file"),
    ),
    "cutting": _scope(
        "Player",
        "screen.",
        Key("set_in", "i", "Start the clip at this frame", "in"),
        Key("set_out", "o", "End the clip with this frame", "out"),
        Key("mark_clip", "m", "Put the clip in the basket, keep its new points, or take it out", "mark"),
        Key("next_cut", "]", "Go to the next cut", "next cut", "cut(1)"),
        Key("previous_cut", "[", "Go to the previous cut", action="cut(-1)"),
        Key("go_to_time", "t", "Go to a typed time", "time"),
        Key("take_scene", "x", "Make the shot here the clip"),
        Key("play_clip", "c", "Play the clip from in to out"),
        Key("go_to_in", "I", "Go to the clip's first frame", action="go_to_point(False)"),
        Key("go_to_out", "O", "Go to the clip's last frame", action="go_to_point(True)"),
        Key("player_mpv", "P", "Go on from here in mpv", action="mpv"),
    ),
    "player": _scope(
        "Player",
        "screen.",
        Key("pause", "space,p,enter", "Pause, or play on", "pause"),
        Key("shuttle_on", "L", "Play on, and faster with each press", "faster", "shuttle(1)"),
        Key("shuttle_back", "J", "Play backwards, and faster with each press", "backwards", "shuttle(-1)"),
        Key("shuttle_stop", "K", "Stop", action="step(0)"),
        Key("slower", "<", "Play half as fast", action="speed(0.5)"),
        Key("faster", ">", "Play twice as fast", action="speed(2)"),
        Key("rewind", "left,h", "Go 5 seconds back", "5 s back", "skip(-5)"),
        Key("wind_on", "right,l", "Go 5 seconds on", "5 s on", "skip(5)"),
        Key("frame_back", "comma", "Step one frame back", "frame back", "step(-1)"),
        Key("frame_on", "full_stop", "Step one frame on", "frame on", "step(1)"),
        Key("minute_back", "down,j", "Go a minute back", action="skip(-60)"),
        Key("minute_on", "up,k", "Go a minute on", action="skip(60)"),
        Key("restart", "home,0", "Play again from where it started", "again"),
    ),
    "playlist": _scope(
        "Player",
        "screen.",
        Key("next_clip", "n,pagedown", "When several clips play, go to the next", "next", "other_clip(1)"),
        Key("previous_clip", "N,pageup", "When several clips play, go to the previous", action="other_clip(-1)"),
    ),
    "basket": _scope(
        "Basket; left and right choose the in or the out point",
        "screen.",
        Key("basket_menu", "space", "List what can be done here", "more", "menu"),
        Key("basket_play", "p,enter", "Play the clip", "play", "play"),
        Key("basket_export", "e", "Export the basket", "export", "export"),
        Key("trim_second_back", "<", "Move the point one second back", "−1 s", "trim(-1, 0)"),
        Key("trim_second_on", ">", "Move the point one second on", "+1 s", "trim(1, 0)"),
        Key("basket_undo", "u,ctrl+z", "Undo the last change to a basket", "undo", "undo(False)"),
        Key("basket_redo", "U,ctrl+y", "Redo that change", action="undo(True)"),
        Key("trim_to_length", "d", "Give the clip a typed length", "length"),
        Key("basket_remove", "x,delete,backspace", "Take the clip out of the basket", "remove", "remove"),
        Key("trim_frame_back", "comma", "Move the point one frame back", "−frame", "trim(0, -1)"),
        Key("trim_frame_on", "full_stop", "Move the point one frame on", "+frame", "trim(0, 1)"),
        Key("trim_cut_back", "[", "Move the point to the previous cut", action="trim_to_cut(-1)"),
        Key("trim_cut_on", "]", "Move the point to the next cut", "next cut", "trim_to_cut(1)"),
        Key("trim_to_time", "t", "Move the point to a typed time", "time"),
        Key("fit_basket", "D", "Shorten the basket to a typed length", "total length", "fit"),
        Key("play_all", "a", "Play all clips in a row", "play all"),
        Key("clip_up", "-,shift+up", "Move the clip up", "up", "shift(-1)"),
        Key("clip_down", "+,=,shift+down", "Move the clip down", "down", "shift(1)"),
        *_family(
            "Move the clip to that place",
            (Key(f"place_{n}", str(n), f"Make it clip {n}", action=f"place({n})") for n in _DIGITS),
        ),
        Key("typed_place", "#", "Move the clip to a typed place"),
        Key("sort_basket", "o", "Order the clips by video and time", "sort", "sort"),
        Key("split", "s", "Split the clip at a cut, or in half", "split"),
        Key("split_at_time", "S", "Split the clip at a typed time"),
        Key("note", "n", "Write a note on the clip", "note"),
        Key("send_clip", "m", "Move the clip to another basket", "move to", "send"),
        Key("basket_baskets", "b,B", "Switch, make, rename or delete a basket", "baskets", "baskets"),
        Key("first_clip", "home,g", "Go to the first clip", action="jump(False)"),
        Key("last_clip", "end,G", "Go to the last clip", action="jump(True)"),
        Key("basket_mpv", "P", "Open the clip in mpv", action="mpv"),
    ),
    "transcript": _scope(
        "Transcript",
        "screen.",
        Key("transcript_select", "v", "Start a selection here, or drop it", "select", "select"),
        Key("transcript_mark", "space", "Put the selection in the basket as one clip, or this line", "mark", "mark"),
        Key("transcript_play", "p", "Play the selection, or from this line", "play", "play"),
        Key("transcript_find", "/", "Find words in this video", "find", "find"),
        Key("next_match", "n", "Go to the next match", "next", "match(1)"),
        Key("previous_match", "N", "Go to the previous match", action="match(-1)"),
        Key("transcript_go_to", "enter", "Go to this line on the main screen", "go to", "go_to"),
        Key("first_line", "home,g", "Go to the first line", action="jump(False)"),
        Key("last_line", "end,G", "Go to the last line", action="jump(True)"),
        Key("transcript_index_words", "I", "Transcribe speech or read text on screen", action="extras"),
    ),
    "similar": _scope(
        "Similar videos; left and right go along a match",
        "screen.",
        Key("similar_mode", "m", "Switch between whole videos, segments and a compilation", "mode", "mode"),
        Key("similar_go_to", "enter", "Go to this frame on the main screen", "go to", "go_to"),
        Key("similar_play", "p", "Play from this frame", "play", "play"),
        Key("similar_options", "o", "Set the weights, the algorithm and the shortest segment", "options", "options"),
        Key("similar_feedback", "f", "Find the weights by picking good results", "feedback", "feedback"),
        Key("similar_mark", "space", "Put the match in the basket, or take it out", "mark", "mark"),
        Key("similar_export", "e", "Export the match, or the compilation as one video", "export", "export"),
    ),
    "duplicates": _scope(
        "Duplicates; left and right choose a side",
        "screen.",
        Key("duplicate_play", "p", "Play this side", "play", "play"),
        Key("duplicate_mark", "space", "Put this side in the basket, or take it out", "mark", "mark"),
        Key("duplicate_go_to", "enter", "Go to this side on the main screen", "go to", "go_to"),
        Key("duplicate_kind", "m", "List only the next kind of duplicate, or all", "kind", "kind"),
        Key("duplicate_copy", "y", "Copy this side's path", "copy", "copy"),
        Key("duplicate_export", "e", "Export this side", "export", "export"),
    ),
    "trials": _scope(
        "Picking good results",
        "screen.",
        Key("trial_tick", "space", "Tick this row as good, or untick it", "tick", "tick"),
        Key("next_round", "enter", "Go on with the ticked rows, or else with this one", "next round"),
    ),
    "web": _scope("Web pictures", "screen.", Key("web_choose", "enter", "Search by it", "search by it", "choose")),
    "tuner": _scope(
        "Signature tuner; left and right change a value",
        "screen.",
        Key("tuner_sample", "space,n", "Show other random frames", "other frames", "sample"),
        Key("tuner_defaults", "0", "Go back to the default values", "defaults", "defaults"),
        Key("tuner_save", "s", "Save the values, and extract the library's signatures again", "save", "save"),
    ),
    "list": _scope(
        "The lists and pictures of these screens",
        "screen.",
        *_arrows("list_", "or adjust"),
        Key("list_next_page", "pagedown,J", "Move a page down", action="page(1)"),
        Key("list_previous_page", "pageup,K", "Move a page up", action="page(-1)"),
    ),
    "page": _scope(
        "All these screens",
        "screen.",
        Key("back", "q,escape", "Go back", "back", "close"),
        Key("page_keys", "?", "Show every key", action="app.help"),
    ),
    "menu": _scope(
        "Lists and pickers",
        "",
        *_arrows("menu_", "or adjust"),
        Key("menu_next_page", "pagedown", "Move a page down", action="page(1)"),
        Key("menu_previous_page", "pageup", "Move a page up", action="page(-1)"),
        Key("choose", "enter,space", "Choose, tick or remove", "choose"),
        Key("close", "escape,q,tab", "Close", "close"),
    ),
    "prompt": _scope(
        "Questions",
        "screen.",
        Key("accept", "enter", "Accept the answer", "accept"),
        Key("complete", "tab", "Complete the path", "complete"),
        Key("cancel", "escape", "Cancel; an empty answer does too", "cancel", "close"),
    ),
    "app": _scope(
        "Everywhere",
        "app.",
        Key("commands", "ctrl+p", "Find a command by name", action="command_palette"),
        Key("help", "f1", "Show every key", "help"),
        Key("quit", "ctrl+q,ctrl+c", "Quit", "quit"),
    ),
    "practice": _scope(
        RESEARCH,
        "tools.",
        Key("submit", "S", "In practice, submit the hit under the cursor as the answer", "submit"),
        Key("practice", "!", "Practise finding a random segment, or see the segment again", "replay"),
        Key("give_up", "Q", "Give up practice and see the answer, or put the score away", "give up"),
    ),
    "research": _scope(
        RESEARCH,
        "tools.",
        Key("tune", "G", "Tune how colour signatures are extracted"),
        Key("color_model", "&", "Score sketches by the next colour model", action="options.switch_color_model(1)"),
    ),
    "scores": _scope(
        RESEARCH,
        "screen.",
        Key("scores", "%", "Show or hide ImageNet labels, and similar videos' descriptor scores"),
    ),
}

# The scopes that are active together in each pane, page or dialog, the most particular first.
KEYSETS = {
    "text": ("text", "search", "app"),
    "results": ("hit", "results", "tools", "query", "practice", "research", "scores", "search", "app"),
    "sketch": ("sketch", "query", "practice", "search", "app"),
    "box": ("box", "app"),
    "word": ("word", "search", "app"),
    "viewer": ("player", "page", "app"),
    "player": ("cutting", "player", "page", "app"),
    "playlist": ("playlist", "cutting", "player", "page", "app"),
    **{page: (page, "list", "page", "app") for page in ("basket", "transcript", "trials", "web", "tuner")},
    "duplicates": ("duplicates", "list", "page", "app"),
    "similar": ("similar", "list", "scores", "page", "app"),
    "menu": ("menu", "app"),
    "prompt": ("prompt", "app"),
}

KEYS = {key.id: key for scope in SCOPES.values() for key in scope.keys}
