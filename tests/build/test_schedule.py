from collections import Counter
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from generator.build.night_file import Provenance
from generator.build.schedule import divide, plan_night
from generator.compose.batches import BATCH_SIZE, LARGEST_BATCH
from generator.config import Counts
from generator.errors import UserError
from generator.jobs.shards import Shard
from generator.site.quiz.pool import QUOTAS
from generator.site.quiz.protocol import fills_a_run

some_counts = st.builds(Counts, *[st.integers(0, 40)] * 3).filter(lambda counts: counts.total)


@given(some_counts, st.integers(0, 300))
def test_any_count_is_met_exactly_with_only_the_kinds_that_are_wanted(counts, total):
    shares, wanted = divide(total, counts).values(), list(vars(counts).values())
    assert sum(shares) == total
    assert all(weight or not share for share, weight in zip(shares, wanted, strict=True))
    assert list(divide(counts.total, counts).values()) == wanted


def test_a_count_with_nothing_to_share_it_among_is_refused():
    with pytest.raises(UserError, match="all 0"):
        divide(1, Counts(0, 0, 0))


@pytest.mark.parametrize("total", [1, 5, 24, 48, 200])
def test_batches_number_every_piece_once(corpus, total):
    batches = plan_night("seed", total, Counts(), corpus)
    assert sorted(s.number for batch in batches for s in batch.slots) == list(range(1, total + 1))
    most = LARGEST_BATCH if total == 200 else BATCH_SIZE
    assert all(0 < len(batch.slots) <= most for batch in batches) and len(batches) <= 5


def test_a_plain_night_gives_the_quiz_all_its_questions(corpus):
    slots = harmonizations(plan_night("seed", 48, Counts(), corpus))
    asked = [slot.made for slot in slots if corpus.named(slot.sources[0]).held_out]
    assert Counter(asked[:10]) + Counter(SATB=QUOTAS["SATB"]) == QUOTAS and len(asked) < len(slots)
    assert slots == harmonizations(plan_night("seed", 48, Counts(), corpus))


def test_the_smallest_night_fills_a_run_of_the_quiz(corpus):
    slots = harmonizations(plan_night("seed", 5, Counts(), corpus))
    assert all(corpus.named(name).held_out for slot in slots for name in slot.sources[:3])
    assert fills_a_run([slot.made for slot in slots] + ["SATB"] * 2)


def test_every_tune_has_a_turn_before_any_has_two(corpus):
    tune_of = {chorale.name: chorale.tune for chorale in corpus.chorales}
    tunes, nights, slots = set(tune_of.values()), [], []
    while len(slots) < 2 * len(tunes):
        new = harmonizations(plan_night(str(len(nights)), 40, Counts(0, 1, 0), corpus, nights))
        pieces = [Provenance("", "harmonization", slot.made, slot.sources[0]) for slot in new]
        nights.append(SimpleNamespace(provenance=pieces))
        slots += new
    order = [tune_of[slot.sources[0]] for slot in slots]
    assert set(order[: len(tunes)]) == tunes and max(Counter(order[:360]).values()) == 2
    assert {s.made for s in slots if not corpus.named(s.sources[0]).held_out} == {"ATB"}


def harmonizations(batches):
    return [slot for batch in batches for slot in batch.slots if slot.sources]


@given(st.lists(st.integers(), unique=True), st.integers(1, 9))
def test_shards_share_out_every_item_once(items, count):
    shares = [Shard.parse(f"{index + 1}/{count}").take(items) for index in range(count)]
    assert sorted(item for share in shares for item in share) == sorted(items)


@pytest.mark.parametrize("text", ["0/4", "5/4", "1", "1/0", "a/b"])
def test_a_bad_shard_is_refused(text):
    with pytest.raises(ValueError, match="I/N"):
        Shard.parse(text)
