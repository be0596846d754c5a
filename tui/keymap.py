"""The table of keys as Textual bindings, with the user's own keys in place."""

import re
from collections.abc import Mapping, Sequence

from textual.binding import Binding, BindingType
from textual.keys import Keys, format_key

from shotfind.engine import ShotfindError
from shotfind.tui.keys import KEYS, KEYSETS, SCOPES, Key

_NAMED_KEYS = {key.value for key in Keys} | {"space", "backspace"}
_NO_KEY = "none"  # no terminal sends it
_SHOWN_AS = {_NO_KEY: "(no key)", "pageup": "PgUp", "pagedown": "PgDn", "backspace": "bksp", "enter": "enter"}


def action_of(scope: str, key: Key) -> str:
    action = key.action or key.id
    return action if re.match(r"\w+\.", action) else SCOPES[scope].target + action


def bindings(*scopes: str) -> list[BindingType]:
    """All have priority: the app then runs them in order, even when keys arrive in one burst."""
    return [
        Binding(key.keys, action_of(scope, key), key.hint, id=key.id, tooltip=key.tooltip, priority=True)
        for scope in scopes
        for key in SCOPES[scope].keys
    ]


def _names(keys: str) -> list[str]:
    return [binding.key for binding in Binding.make_bindings([(keys, "")])]


def _checked(id: str, key: str) -> str:
    if key in _NAMED_KEYS or re.fullmatch(r"alt\+\w", key):
        return key
    if len(key) == 1 and key.isprintable() and not key.isspace():
        return "comma" if key == "," else _names(key)[0]
    raise ShotfindError(f'{key!r}, set for {id}, is no key: write it like "x", "space", "f2" or "ctrl+t"')


class Keymap:
    def __init__(self, chosen: Mapping[str, Sequence[str]]) -> None:
        remapped = {id: [_checked(id, key) for key in keys] for id, keys in chosen.items()}
        self._keys = {id: _names(key.keys) for id, key in KEYS.items()} | remapped
        for scopes in KEYSETS.values():
            ids = [key.id for scope in scopes for key in SCOPES[scope].keys]
            taken = {key for id in ids for key in remapped.get(id, ())}
            for id in set(ids) - remapped.keys():  # the user's keys win, also over the defaults of a later release
                self._keys[id] = [key for key in self._keys[id] if key not in taken] or [_NO_KEY]
            self._refuse_clashes(ids)
        self.changes = {id: ",".join(keys) for id, keys in self._keys.items() if keys != _names(KEYS[id].keys)}

    def _refuse_clashes(self, ids: list[str]) -> None:
        owners: dict[str, str] = {}
        for id in ids:
            for key in self._keys[id]:
                if key != _NO_KEY and owners.setdefault(key, id) != id:
                    clash = f"{owners[key]} and {id} are both on {_shown(key)}"
                    raise ShotfindError(f"{clash}: give one of them another key under [keys] in the settings")

    def first(self, id: str) -> str:
        return _shown(self._keys[id][0])

    def all(self, id: str) -> str:
        return " ".join(map(_shown, self._keys[id]))


def _shown(name: str) -> str:
    *modifiers, key = name.split("+")
    key = key.upper() if re.fullmatch(r"f\d+", key) else _SHOWN_AS.get(key) or format_key(key)
    return "".join("^" if modifier == "ctrl" else f"{modifier}+" for modifier in modifiers) + key
