"""A user who presses keys, pastes, clicks and resizes at random, and counts where."""

from collections import Counter

from textual import events
from textual.geometry import Size

from shotfind.tui.keys import KEYS, KEYSETS, SCOPES
from shotfind.tui.screens.menu import Menu

SIZES = [(80, 24), (80, 24), (100, 30), (140, 40)]
EXTREME_SIZES = [(250, 70), (40, 12), (100, 9), (12, 40), (3, 3)]
TEXTS = [
    *("cat", "a rocket > coffee", "-brick", '"walrus', '"good morning" cup', "in:home", 'in:"', "-in:mp4", ">", " "),
    *("2", "0:03", "+1", "-0.5", "50%", "1e99", "2024-06", "moon2.mp4", "query.json", "clips"),
    *("[b]x[/]", "猫 🙂 é\u0301", "one\ntwo\tthree", "\x1b[2J\u202e", "word " * 500),
]


def places(user):
    """The screen on top or, on the main screen, the modes that it is in."""
    screen, search = user.app.screen, user.search
    if screen is not user.main:
        return {screen._title if type(screen) is Menu else type(screen).__name__}
    view, sketch, hits = search.draft.request.view, user.main.canvas.sketch, search.browsing.hits
    modes = {
        "one video": search.draft.opened_from and not (view and view.subject),
        "one subject": view and view.subject,
        "word hits": hits and hits[0].words,
        "placed words": sketch.writing,
        "stroke": sketch.stroke,
        "sequence": len(user.query.steps) > 1,
        "range": search.browsing.anchor is not None,
        "zoom": user.main.zoomed,
        "practice": user.session.practice.task,
    }
    return {user.main.pane, view.kind if view else "hits", *(mode for mode, is_on in modes.items() if is_on)}


class RandomUser:
    def __init__(self, user, chance):
        self.user, self.app, self.chance = user, user.app, chance
        self.sent, self.reached = Counter(), Counter()

    async def act(self):
        """Without waiting for searches or pictures."""
        self.reached.update(places(self.user))
        [act] = self.chance.choices([self.press, self.use_the_mouse, self.paste, self.resize], [75, 16, 6, 3])
        act()
        await self.user.pilot.pause(0)

    def press(self):
        """Mostly keys that mean something here. In a burst, some arrive on a screen that they were not meant for."""
        screen = self.app.screen
        keyset = self.user.main.pane if screen is self.user.main else getattr(screen, "keyset", "prompt")
        meant = [key for scope in KEYSETS[keyset][:-1] for key in SCOPES[scope].keys]  # the last scope is the app's
        for _ in range(self.chance.choice([1, 1, 2, 4, 8])):
            key = self.chance.choice(meant if self.chance.random() < 0.8 else list(KEYS.values()))
            self.user.send(self.chance.choice(key.keys.split(",")))
            self.sent["keys"] += 1

    def paste(self):
        self.app.post_message(events.Paste(self.chance.choice(TEXTS)))
        self.sent["pastes"] += 1

    def resize(self, sizes=SIZES + EXTREME_SIZES):
        size = self.app._driver._size = Size(*self.chance.choice(sizes))
        self.app.post_message(events.Resize(size, size))
        self.sent["resizes"] += 1

    def use_the_mouse(self):
        chance, click = self.chance, [events.MouseDown, events.MouseUp]
        drag, hover = [events.MouseDown, events.MouseMove, events.MouseMove, events.MouseUp], [events.MouseMove] * 3
        button, ctrl, place = chance.choice([1, 1, 1, 2, 3]), chance.random() < 0.1, self._anywhere()
        for kind in chance.choice([click, click * 2, drag, hover, [events.MouseScrollDown], [events.MouseScrollUp]]):
            place = self._anywhere() if kind is events.MouseMove else place
            self.app.post_message(kind(None, *place, 0, 0, button, False, False, ctrl, *place))
        self.sent["mouse"] += 1

    def _anywhere(self):
        return tuple(map(self.chance.randrange, self.app.size))
