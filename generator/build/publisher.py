"""Staging a site that stays inside its budget.

The newest pieces are full, with an MP3 and plain files, and the older are compact. A tight budget
first makes more pieces compact, and then leaves the oldest out. The archive keeps them all.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import NamedTuple

from generator.build.options import BuildOptions
from generator.build.output import Output, StagedSite
from generator.errors import UserError
from generator.files import MB
from generator.jobs.cache import Stored
from generator.jobs.executor import CachedExecutor, open_executor
from generator.music.entry import Entry
from generator.render.bank import load_bank
from generator.site.names import credited_to_bach
from generator.site.piece_files import jobs_for, piece_bytes, piece_jobs
from generator.site.settings import SiteSettings
from generator.site.studio.runtime import find_runtime
from generator.site.writer import site_files

# A first guess at what is not a piece's own: the quiz, the banks and Bach's settings.
FIXED_BYTES = 75 * MB
# Compact pieces leave this share of the room free, so that a large site's newest have an MP3.
FULL_SHARE = 0.02
# A deployment of 400 MB has been seen to overrun the ten minutes that Pages allows. Unless the
# owner names a number, MP3s give way from the most to the fewest to keep the site well below that.
QUICK_UPLOAD_BYTES = 380 * MB
MOST_RECORDINGS, FEWEST_RECORDINGS = 200, 100
# The whole quiz and the studio each weigh over 20 MB, which a smaller budget than this needs for
# its pages.
FULL_QUIZ_BUDGET_MB = 80
# A site this near to its budget is taken without looking for a fuller one.
TOLERANCE = 0.005
# No ordinary piece is larger, compact and full. It bounds how much is rendered in advance.
USUAL_BYTES = {False: MB // 10, True: 3 * MB // 2}
# More failures than this among the models' pieces are the installation's fault, not theirs.
MOST_FAILURES = 10


class _Plan(NamedTuple):
    """The first `shown` entries are published, the first `full` with an MP3, in `size` bytes."""

    shown: int
    full: int
    size: int


class Publisher:
    """`failures` gives, by id, the reason why a piece lacks its MP3 or is left out."""

    def __init__(
        self, settings: SiteSettings, budget: int, recordings: int | None, executor: CachedExecutor
    ) -> None:
        self.settings = settings
        self.budget = budget
        self.most_full = MOST_RECORDINGS if recordings is None else recordings
        self.fewest_full = FEWEST_RECORDINGS if recordings is None else recordings
        self.executor = executor
        self.failures: dict[str, str] = {}
        self._products: dict[tuple[str, bool], list[Stored]] = {}  # by id, and whether full

    def expect(self, entry: Entry) -> None:
        """Start on a new piece's files while others are still being composed."""
        full = entry.number <= min(self.most_full, self.budget // USUAL_BYTES[True])
        self.executor.expect(piece_jobs(entry, self.settings, full))
        if entry.source:
            original = credited_to_bach(self.settings.corpus.named(entry.source))
            self.executor.expect(jobs_for(original, self.settings, full=False))

    def _render(self, entries: Sequence[Entry], full: bool) -> None:
        """Finish some pieces' jobs. Each piece keeps the products before its first failure."""
        new = [entry for entry in entries if (entry.id, full) not in self._products]
        groups = [piece_jobs(entry, self.settings, full) for entry in new]
        for entry, jobs in zip(new, groups, strict=True):
            if entry.is_users_tune:  # anything may be in it, and Verovio can crash
                self.executor.start(jobs[0], isolated=True)
        label = "sounding" if full else "engraving"
        results = iter(self.executor.attempt([job for jobs in groups for job in jobs], label))
        for entry, jobs in zip(new, groups, strict=True):
            products = self._products[entry.id, full] = []
            for result in list(islice(results, len(jobs))):
                if isinstance(result, str):
                    loss = "it has no MP3" if products else "it is left out, as engraving failed"
                    self.failures[entry.id] = f"{loss} ({result})"
                    break
                products.append(result)

    def _size(self, entry: Entry, full: bool) -> int:
        products = self._products[entry.id, full]
        return piece_bytes(products) if products else 0

    def _fit(self, entries: Sequence[Entry], full: bool, room: float) -> tuple[int, int]:
        """Count the first entries that `room` can hold, or can make full, and their bytes."""
        used = 0
        for place, entry in enumerate(entries):
            if (entry.id, full) not in self._products:
                ahead = max(int(room - used) // USUAL_BYTES[full], self.executor.jobs)
                self._render(entries[place : place + ahead], full)
            cost = self._size(entry, full) - (self._size(entry, False) if full else 0)
            if used + cost > room:
                return place, used
            used += cost
        return len(entries), used

    def _plan(self, entries: Sequence[Entry], room: float) -> _Plan:
        """Share out `room`, which is what the rest of the site leaves of the budget."""
        reserve = room * FULL_SHARE if self.most_full else 0
        shown, compact_bytes = self._fit(entries, False, room - reserve)
        left = room - compact_bytes
        quick = left - max(self.budget - QUICK_UPLOAD_BYTES, 0)
        full, full_bytes = max(
            self._fit(entries[: min(shown, self.fewest_full)], True, left),
            self._fit(entries[: min(shown, self.most_full)], True, quick),
        )
        return _Plan(shown, full, compact_bytes + full_bytes)

    def _limit(self, plan: _Plan) -> int:
        """Return the most that a site of this plan may weigh."""
        has_optional_mp3s = plan.full > self.fewest_full
        return min(self.budget, QUICK_UPLOAD_BYTES) if has_optional_mp3s else self.budget

    def _stage_plan(
        self, entries: Sequence[Entry], plan: _Plan, output: Output
    ) -> tuple[StagedSite, dict[str, int]]:
        failed = [e.id for e in entries if e.id in self.failures and not e.is_users_tune]
        if len(failed) > MOST_FAILURES:
            raise UserError(
                f"{len(failed)} pieces failed to render, such as {failed[0]}: "
                f"{self.failures[failed[0]]}; install Fermata's libraries again"
            )
        rows = [
            (entry, products)
            for place, entry in enumerate(entries[: plan.shown])
            if (products := self._products[entry.id, place < plan.full])
        ]
        shown, stored = [entry for entry, _ in rows], [products for _, products in rows]
        site = output.stage(site_files(shown, stored, self.settings, self.executor))
        full = sum(len(products) > 1 for products in stored)
        figures = {"archived": len(entries), "shown": len(rows), "full": full, "bytes": site.size}
        return site, figures | {"over_budget": len(entries) - plan.shown}

    def stage(self, entries: Sequence[Entry], output: Output) -> tuple[StagedSite, dict[str, int]]:
        """Stage the fullest site that fits the budget, and return it with its figures.

        The rest of the site grows with the pieces, by an amount that only writing it tells. So the
        room for pieces is searched for: each try corrects it by the bytes that were left over or
        lacking, and bisects where that leads nowhere new.
        """
        margin = self.budget * TOLERANCE
        fixed = output.manifest().figures.get("fixed", min(FIXED_BYTES, self.budget // 2))
        room = self.budget - fixed - margin / 2
        low, high = 0.0, float(self.budget)  # the most room that fitted; the least that did not
        sizes: dict[_Plan, int] = {}
        best = staged = None
        while high - low > margin / 10:
            if not low < room < high:
                room = (low + high) / 2
            plan = self._plan(entries, room)
            if is_new := plan not in sizes:
                staged, (site, figures) = plan, self._stage_plan(entries, plan, output)
                sizes[plan] = site.size
            spare = self._limit(plan) - sizes[plan]
            corrected = self.budget - (sizes[plan] - plan.size) - margin / 2
            if spare < 0:
                high = room
            else:
                best, low = plan, room
                if spare < margin or self._plan(entries, corrected) == plan:
                    break
            room = corrected if is_new else (low + high) / 2
        if best is None or (entries and not best.shown):
            raise UserError(
                f"a budget of {self.budget / MB:g} MB leaves no room for pieces beside the "
                "quiz and the note banks; raise budget_mb in the configuration"
            )
        if best != staged:
            site, figures = self._stage_plan(entries, best, output)
        return site, figures | {"fixed": site.size - best.size}


def why_no_studio(settings: SiteSettings) -> list[str]:
    if settings.studio:
        return []
    if settings.short_quiz:
        return [f"the site has no studio, which needs a budget_mb of {FULL_QUIZ_BUDGET_MB} or more"]
    return [
        "the site has no studio, since its runtime is not in the cache; run `python -m generator "
        "studio` once, with a connection and the same --cache, and build again"
    ]


@contextmanager
def open_publisher(options: BuildOptions) -> Iterator[Publisher]:
    """Provide a publisher with its workers, and prune the cache afterwards."""
    config = options.config
    sound = config.sound(options.cache)
    # Made once and now: before an hour of composing, and not by every worker at the same time.
    bank = load_bank(sound.instrument, sound.soundfont, sound.cache)
    short_quiz = config.budget_mb < FULL_QUIZ_BUDGET_MB
    studio = None if short_quiz else find_runtime(options.cache)
    settings = SiteSettings(
        config.title, config.base_url, sound, config.static, config.articles, short_quiz, studio
    )
    with open_executor(options.cache, options.jobs, bank.fingerprint) as executor:
        yield Publisher(settings, int(config.budget_mb * MB), config.recordings, executor)
        executor.cache.prune()
