"""Writing a site that stays inside its budget.

The newest pieces are full, with an MP3 and plain files. The older are compact. If even those do
not fit, the oldest are left out of the site; the archive keeps them all.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from generator.build.draft import Draft
from generator.build.options import BuildOptions
from generator.errors import UserError
from generator.jobs.cache import Stored
from generator.jobs.executor import CachedExecutor, open_executor
from generator.music.entry import Entry
from generator.render.bank import load_bank
from generator.site.pages import File
from generator.site.piece_files import finish, piece_bytes, piece_jobs
from generator.site.settings import SiteSettings
from generator.site.writer import site_files

MB = 1_000_000
# A first guess at the quiz, the banks and Bach's settings. Writing the site tells the truth.
FIXED_BYTES = 75 * MB
# Compact pieces leave this share of the room free, so that the newest always have an MP3.
FULL_SHARE = 0.05
# No ordinary piece is larger. It bounds how much is rendered before its size is known.
USUAL_BYTES = {False: MB // 10, True: 3 * MB // 2}


class Publisher:
    def __init__(self, settings: SiteSettings, budget: int, executor: CachedExecutor) -> None:
        self.settings = settings
        self.budget = budget
        self.executor = executor
        self._expected = 0
        self._products: dict[tuple[str, bool], list[Stored]] = {}  # by id, and whether full

    def expect(self, entry: Entry) -> None:
        """Start on a new piece's files while others are still being composed."""
        self._expected += 1
        full = self._expected * USUAL_BYTES[True] < self.budget
        for job in piece_jobs(entry, self.settings, full):
            self.executor.start(job)

    def engrave(self, entry: Entry) -> None:
        """Finish the files that a piece always has, and fail if they cannot be made."""
        self._render([entry], full=False)

    def _render(self, entries: Sequence[Entry], full: bool) -> None:
        new = [entry for entry in entries if (entry.id, full) not in self._products]
        jobs = [piece_jobs(entry, self.settings, full) for entry in new]
        finished = finish(jobs, self.executor, "sounding" if full else "engraving")
        self._products.update(zip([(entry.id, full) for entry in new], finished, strict=True))

    def _fit(self, entries: Sequence[Entry], full: bool, room: float) -> tuple[int, int]:
        """How many of the first entries `room` can hold, or can make full, and the bytes used."""
        used = 0
        for place, entry in enumerate(entries):
            if (entry.id, full) not in self._products:
                ahead = max(int(room - used) // USUAL_BYTES[full], self.executor.jobs)
                self._render(entries[place : place + ahead], full)
            cost = piece_bytes(self._products[entry.id, full])
            if full:
                cost -= piece_bytes(self._products[entry.id, False])
            if used + cost > room:
                return place, used
            used += cost
        return len(entries), used

    def write(
        self, entries: Sequence[Entry], new_draft: Callable[[Iterable[File]], Draft]
    ) -> tuple[Draft, dict[str, int]]:
        """A finished site, and its figures."""
        room = self.budget - min(FIXED_BYTES, self.budget // 4)
        while True:
            shown, compact_bytes = self._fit(entries, False, room * (1 - FULL_SHARE))
            full, full_bytes = self._fit(entries[:shown], True, room - compact_bytes)
            products = [self._products[entries[place].id, place < full] for place in range(shown)]
            draft = new_draft(site_files(entries, products, self.settings, self.executor))
            if draft.size <= self.budget and (shown or not entries):
                figures = {"archived": len(entries), "shown": shown, "full": full}
                return draft, figures | {"bytes": draft.size}
            if not shown:
                raise UserError(
                    f"a budget of {self.budget / MB:g} MB leaves no room for pieces beside the "
                    "quiz and the note banks; raise budget_mb in the configuration"
                )
            # Fewer pieces may bring the rest of the site down too, so give up half at most.
            pieces = compact_bytes + full_bytes
            room = max(pieces - (draft.size - self.budget), pieces // 2)


@contextmanager
def open_publisher(order: BuildOptions) -> Iterator[Publisher]:
    config = order.config
    sound = config.sound(order.cache)
    # Made once and now: before an hour of composing, and not by every worker at the same time.
    bank = load_bank(sound.instrument, sound.soundfont, sound.cache)
    settings = SiteSettings(config.title, config.base_url, sound)
    with open_executor(order.cache, order.jobs, bank.fingerprint) as executor:
        yield Publisher(settings, int(config.budget_mb * MB), executor)
        executor.cache.prune()
