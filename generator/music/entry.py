"""A piece with its provenance."""

from dataclasses import dataclass, field
from typing import Literal

from generator.music.piece import Piece

Kind = Literal["chorale", "harmonization", "melody"]


@dataclass(frozen=True)
class Entry:
    """One piece of the archive.

    `weights` is the fingerprint of the weights that `model` had, `seed` the build's seed,
    `number` the piece's place in that build and `night` its ISO date. `made` holds the initials
    of the voices that the model wrote, and `source` the name of the Bach chorale that gave the
    others ("" for a new piece or a user's tune). `selection` says how the piece was chosen.
    `gallery_number` is the number, from 1, that the archive gave the piece for good.
    """

    piece: Piece
    kind: Kind
    model: str
    weights: str
    seed: str
    number: int
    night: str
    made: str = "SATB"
    source: str = ""
    selection: str = ""
    gallery_number: int = field(default=0, compare=False)

    @property
    def id(self) -> str:
        return self.piece.id

    @property
    def is_users_tune(self) -> bool:
        """Whether this sets a tune from the `melodies` folder."""
        return self.kind == "harmonization" and not self.source
