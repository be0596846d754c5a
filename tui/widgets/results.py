"""A page of hits, on a pool of tiles that is reused from query to query."""

from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.message import Message
from textual.widgets import Static

from shotfind.engine import Hit, Poster, Subject
from shotfind.tui.keymap import bindings
from shotfind.tui.keys import KEYSETS
from shotfind.tui.state.browsing import Browsing, has_picture, pictured_at, scenes_away
from shotfind.tui.state.layout import CONTEXT_LEVELS, TILE_SIZES, Arrangement, Grid
from shotfind.tui.state.search import Search
from shotfind.tui.widgets.drawing.filmstrip import Filmstrip
from shotfind.tui.widgets.lines import Panel, Ui
from shotfind.tui.widgets.tile import Badges, Caption, Tile


class ResultsView(Panel, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = bindings(*KEYSETS["results"][:-2])  # the last two are bound further up

    class CursorMoved(Message):
        def can_replace(self, message: Message) -> bool:
            return isinstance(message, ResultsView.CursorMoved)

    def __init__(self, ui: Ui, search: Search, badges: Badges, tile_size: str) -> None:
        super().__init__()
        self.ui, self._search, self._badges = ui, search, badges
        self.tiles: list[Tile] = []
        self.tile_size, self.context, self.grouped = tile_size, 0, False
        self.arrangement = Arrangement(Grid(0, 0, 1, 1, 1), 0)
        self._message = Static(markup=False)

    def compose(self) -> ComposeResult:
        self._message.display = False
        yield self._message

    def hits_wanted(self, rank: int) -> int:
        """Enough for that rank's page and the next two. It doubles, so the cache is seldom missed."""
        needed = (rank + 3 * len(self.arrangement.grid)) * (4 if self.grouped else 1)
        return max(128, 1 << needed.bit_length())

    @property
    def browsing(self) -> Browsing:
        return self._search.browsing

    @property
    def has_lines(self) -> bool:
        """Hits that were found by their words are a list, unless the scenes around them are asked for."""
        hits = self.browsing.hits
        return bool(hits and hits[0].words) and len(hits[0].steps) == 1

    @property
    def has_posters(self) -> bool:
        """Of videos or of subjects. Their captions take two lines."""
        return any(isinstance(hit, Poster | Subject) for hit in self.browsing.hits[:1])

    @property
    def _is_list(self) -> bool:
        return self.has_lines and not self.context

    @property
    def selection(self) -> list[int]:
        """The ranks in the range, if there is one."""
        return [] if self.browsing.anchor is None else self.ranks_from(self.browsing.anchor)

    def ranks_from(self, rank: int) -> list[int]:
        """From there to the cursor, either way, in the order in which the screen lists them."""
        order = [one for row in self.arrangement.rows for one in row]
        first, last = sorted((order.index(rank), order.index(self.browsing.rank)))
        return order[first : last + 1]

    def explain(self, message: str) -> None:
        """What stands in for the tiles when there are no hits."""
        if message != self._message.content:
            self._message.update(message)

    def arrange_hits(self) -> None:
        self._message.display = not self.browsing.hits
        if not self.size:
            return
        hits = self.browsing.hits
        steps = len(hits[0].steps) if hits else 1
        if self._is_list:
            grid = Grid.listing(*self.size, self.tile_size)
        else:
            grid = Grid.fit(*self.size, self.tile_size, self.context, steps, captions=1 + self.has_posters)
        if grid != self.arrangement.grid:
            self._position_tiles(grid)
        groups = [hit.video.parent if self.has_posters else hit.video for hit in hits] if self.grouped else None
        self.arrangement = Arrangement(grid, len(hits), groups)
        self.present()

    def _position_tiles(self, grid: Grid) -> None:
        new = [Tile(self.ui) for _ in range(len(self.tiles), len(grid))]
        self.tiles += new
        for slot, tile in enumerate(self.tiles):
            tile.show(None, Caption())  # or the old page would be sent again, in its new places
            tile.display = slot < len(grid)
            tile.styles.offset = grid.corner(slot)
            tile.styles.width, tile.styles.height = grid.slot_width, grid.slot_rows
        if new:
            self.mount(*new, before=self._message)

    def present(self) -> None:
        cursor, active = self.browsing.rank, self.screen.focused is self
        page, in_range, first_weak = self.arrangement.page(cursor), set(self.selection), self.browsing.good
        for tile, rank in zip(self.tiles, page + [None] * (len(self.tiles) - len(page)), strict=True):
            tile.select(rank == cursor, active, rank in in_range)
            if rank is None:
                tile.show(None, Caption())
            else:
                hit = self.browsing.at(rank)
                caption = self._badges.caption(hit, self.arrangement.beyond(rank))
                if rank == first_weak > 0 and not self.grouped:
                    caption = caption._replace(name="weak →")
                quoted = self.browsing.hits[rank] if self._is_list else None
                tile.show(self._filmstrip(hit), caption._replace(quoted=quoted))
        self.post_message(self.CursorMoved())

    def fetch_ahead(self) -> None:
        for slot, rank in enumerate(self.arrangement.page(self.browsing.rank, pages_on=1)):
            if rank is not None and has_picture(self.browsing.hits[rank]):
                self.ui.renderer.fetch_ahead(slot, self._filmstrip(self.browsing.at(rank)))

    def _filmstrip(self, hit: Hit) -> Filmstrip:
        grid = self.arrangement.grid
        frame_width = grid.frame_width if self.context else None
        seen, revision = self._badges.seen.scenes.spans(hit.video), self.ui.renderer.archive.revision
        if isinstance(hit, Poster) and not has_picture(hit):
            return Filmstrip(hit.video, (), grid.slot_width, grid.frame_rows, notice=hit.state)
        times, width = ((pictured_at(hit),), grid.frame_width) if self._is_list else (hit.steps, grid.slot_width)
        return Filmstrip(hit.video, times, width, grid.frame_rows, frame_width, seen, revision)

    def action_seek_share(self, share: float) -> None:
        self._search.scroll(lambda video, _: video.index_at(share * video.duration))

    def action_step_frames(self, frames: int) -> None:
        self._search.scroll(lambda _, index: index + frames)

    def action_step_scenes(self, scenes: int) -> None:
        self._search.scroll(lambda video, index: scenes_away(video, index, scenes))

    def action_skip(self, share: float) -> None:
        self._search.scroll(lambda video, index: index + (round(share * len(video)) or (1 if share > 0 else -1)))

    def action_move(self, columns: int, rows: int) -> None:
        if columns and self.context == CONTEXT_LEVELS - 1 and not self.grouped:
            self.action_step_scenes(columns)  # a row is one hit, so sideways is along its video
        elif self.arrangement.rows:
            self.browsing.rank = self.arrangement.move(self.browsing.rank, columns, rows)
            self.present()

    def action_page(self, pages: int) -> None:
        self.action_move(0, pages * self.arrangement.grid.rows)

    def action_best_hit(self) -> None:
        self.browsing.rank, self.browsing.scrolled = 0, {}
        self.present()

    def action_last_good_hit(self) -> None:
        self.browsing.rank = max(self.browsing.good - 1, 0)
        self.present()

    def action_select_range(self) -> None:
        browsing = self.browsing
        browsing.anchor = browsing.rank if browsing.anchor is None and browsing.hits else None
        self.present()

    def action_extend(self, columns: int, rows: int) -> None:
        if self.browsing.anchor is None:
            self.action_select_range()
        self.action_move(columns, rows)

    async def action_go_back(self) -> None:
        if self.browsing.anchor is None:
            await self.run_action("archive.back")
        else:
            self.action_select_range()

    def action_context(self, change: int) -> None:
        self.context = (self.context + change) % CONTEXT_LEVELS
        self.arrange_hits()

    def action_tile_size(self, change: int) -> None:
        index = TILE_SIZES.index(self.tile_size) + change
        self.tile_size = TILE_SIZES[min(max(index, 0), len(TILE_SIZES) - 1)]
        self.arrange_hits()

    def action_group(self) -> None:
        self.grouped = not self.grouped
        self.arrange_hits()

    def on_resize(self) -> None:
        self.arrange_hits()

    async def on_tile_clicked(self, event: Tile.Clicked) -> None:
        event.stop()
        page, slot = self.arrangement.page(self.browsing.rank), self.tiles.index(event.tile)
        if slot < len(page) and (rank := page[slot]) is not None:
            if event.extends and self.browsing.anchor is None:
                self.browsing.anchor = self.browsing.rank
            self.browsing.rank = rank
            self.present()
            if event.moment is not None:
                await self.run_action(f"screen.seek({event.moment})")
            elif event.twice:
                await self.run_action("archive.open")

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.action_move(0, 1)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.action_move(0, -1)
