"""A user's wishes for new pieces, checked and divided into batches."""

from generator.compose.batches import Batch, new_pieces
from generator.compose.models import model_for, model_named
from generator.config import MOST_PIECES
from generator.errors import UserError
from generator.music.key import MODES, Key
from generator.music.metre import Metre
from generator.music.task import Request
from generator.readers.melody import read_melody
from generator.readers.source import File

FEWEST_BARS, MOST_BARS = 2, 200


def requested_batches(
    count: int,
    *,
    model: str,
    seed: str,
    key: Key | None,
    mode: str | None,
    metre: Metre | None,
    bars: int | None,
    primer: File | None,
    raw: bool,
) -> list[Batch]:
    """Plan the batches of `compose`, whose flags these are."""
    spec = model_named(model)
    kind = spec.kind_composed()
    if not 1 <= count <= MOST_PIECES:
        raise UserError(f"--count takes a whole number from 1 to {MOST_PIECES}")
    if bars is not None and not FEWEST_BARS <= bars <= MOST_BARS:
        raise UserError(f"--bars takes a whole number from {FEWEST_BARS} to {MOST_BARS}")
    if mode and mode not in MODES:
        raise UserError(f"there is no mode {mode!r}; name one such as major, minor or dorian")
    if key and mode not in (None, key.mode, "minor" if key.is_minor else "major"):
        raise UserError(f"--key {key} is not --mode {mode}; give the mode in --key alone")
    if primer and not spec.writes_melodies:
        raise UserError(
            f"--primer needs --model {model_for('melody').name}; to set a tune, use `harmonize`"
        )
    request = Request(0, key, None if key else mode, metre, bars)
    opening = read_melody(primer).piece if primer else None
    return new_pieces(Batch(kind, model, seed, request=request, primer=opening, raw=raw), count)
