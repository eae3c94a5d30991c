"""Checks on stored work. Anyone can write a link, so nothing in one is taken on trust."""

from itertools import pairwise
from typing import Any

from generator.music.codec import piece_from_json
from generator.music.key import MODES
from generator.music.metre import QUARTER, Metre
from generator.music.piece import CHOIRS, VOICES, Note, Piece
from generator.readers.finishing import CREDIBLE_TEMPI, PIANO
from generator.readers.layout import LONGEST
from generator.readers.score import DYNAMICS, MOST_TONES
from generator.readers.text import LONGEST_PARAGRAPH, MOST_VERSES
from generator.wording import CONTROLS

LONGEST_PIECE = 4 * LONGEST * QUARTER  # a da capo is written out
_SPELLINGS = range(-15, 20)  # from F double flat to B double sharp
_SIGNATURES = range(-14, 15)
_HAIRPINS = ("crescendo", "diminuendo")


def require(*conditions: object) -> None:
    if not all(conditions):
        raise ValueError("a stored value is out of bounds")


def is_among(value: object, allowed: range) -> bool:
    return type(value) is int and value in allowed


def is_line(value: object, longest: int = 2 * LONGEST_PARAGRAPH) -> bool:
    return isinstance(value, str) and len(value) <= longest and not CONTROLS.search(value)


def _check_note(note: Note, ticks: range) -> None:
    require(is_among(note.start, ticks), is_among(note.duration, range(LONGEST_PIECE)))
    require(is_among(note.pitch, PIANO), is_among(note.spelling, _SPELLINGS))
    for text, verse, syllabic, offset in note.lyrics:
        require(is_line(text), is_among(verse, range(MOST_VERSES + 1)), is_among(offset, ticks))
        require(syllabic in ("single", "begin", "middle", "end"))
    for grace in note.graces:
        _check_note(grace, ticks)


def _check_form(piece: Piece, ticks: range) -> None:
    require(piece.bars[0].start == 0, *(a.end == b.start for a, b in pairwise(piece.bars)))
    for bar in piece.bars:
        require(is_among(bar.length, ticks[1:]), is_among(bar.offset, range(LONGEST_PIECE)))
        require(is_among(bar.start, ticks), is_among(bar.signature, _SIGNATURES))
        require(bar.metre is None or Metre.parse(str(bar.metre)) == bar.metre)
    require(piece.phrase_ends)
    for start, end, _ in (*piece.phrase_ends, *piece.repeats):
        require(is_among(start, ticks), is_among(end, ticks), start < end)
    require(*(a.end <= b.start for a, b in pairwise(piece.repeats)))
    require(*(r.first_ending is None or is_among(r.first_ending, ticks) for r in piece.repeats))


def _check_text(piece: Piece, ticks: range) -> None:
    require(is_line(piece.title), *(is_line(part) for credit in piece.credits for part in credit))
    require(*(is_line(line) for verse in piece.verses for line in (verse.label, *verse.lines)))
    for tick, text, kind in piece.chord_labels:
        require(is_among(tick, ticks), is_line(text), kind in ("symbol", "numeral", "figures"))
    require(*(is_among(tick, ticks) and is_line(text) for tick, text in piece.staff_texts))
    require(*(is_among(tick, ticks) for tick in piece.double_bars))
    for start, end, text in piece.dynamics:
        require(is_among(start, ticks), is_among(end, ticks))
        require(text in _HAIRPINS or DYNAMICS.fullmatch(text))


def checked_piece(data: dict[str, Any]) -> Piece:
    """Read a piece from JSON, and raise ValueError unless a reader could have made it."""
    piece = piece_from_json(data)
    require(is_among(piece.length, range(1, LONGEST_PIECE)), piece.choir in CHOIRS)
    require(is_among(piece.key.tonic, _SPELLINGS), piece.key.mode in MODES)
    require(piece.tempo is None or CREDIBLE_TEMPI[0] <= piece.tempo <= CREDIBLE_TEMPI[1])
    require(len(piece.voices) in (1, len(VOICES)), 0 < sum(map(len, piece.voices)) <= MOST_TONES)
    ticks = range(piece.length + 1)
    _check_form(piece, ticks)
    _check_text(piece, ticks)
    for voice in piece.voices:
        for note in voice:
            _check_note(note, ticks)
            require(note.start < note.end <= piece.length)
        require(*(a.end <= b.start for a, b in pairwise(voice)))
    return piece
