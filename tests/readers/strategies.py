"""Odd but valid ABC, and the pieces that the readers make of it, for property-based tests."""

from contextlib import suppress

from hypothesis import strategies as st

from generator.errors import UserError
from generator.readers.melody import read_choir, read_melody


def _joined(*parts):
    return st.tuples(*parts).map("".join)


def _one_of(words, plain=0):
    """One of the words, or nothing `plain` times as often as each of them."""
    return st.sampled_from([""] * plain + words.split())


_LABELS = '"G7" "Am/C" "H7" "N.C." "V7" "_6/4" "_4-3" "^Refrain"'
_NOTE = _joined(
    _one_of(_LABELS + " !f! !<(! !<)! !breath! H ( {ga} (3 (5", 30),
    _one_of("C D E F G A B c d e ^F _B ^^c __E C,, c'' z x [CEG] [G,c]"),
    _one_of("2 3 4 7 / 3/2 /4 /16 24", 12),
    _one_of("- ) >", 9),
)
_BAR = _joined(
    _one_of("[M:none] [M:3/4] [M:6/8] [M:7/16] [M:4/2] [K:C#] [K:Cb] [P:A] [P:B] S O", 30),
    st.lists(_NOTE, min_size=1, max_size=5).map(" ".join),
    st.sampled_from(
        [" | "] * 8 + [" || ", " |: ", " :| ", " |1 ", " :|2 ", " !fine!| ", "!D.C.!| "]
    ),
)
_WORDS = st.lists(_one_of("la lo- ve, * _ <&> ü 歌"), max_size=8).map(" ".join)
_VOICE = _joined(
    st.lists(_BAR, min_size=1, max_size=6).map("".join),
    st.lists(_WORDS, max_size=2).map(lambda lines: "".join(f"\nw: {line}" for line in lines)),
)


@st.composite
def abc_files(draw):
    header = draw(st.sets(st.sampled_from(["P:ABA", "%%score (1 2) (3 4)", "C:A & B", "W:2. <b>"])))
    metre, key = draw(_one_of("4/4 3/4 6/8 2/2 none")), draw(_one_of("C G Bb F#m Ddor"))
    voices = draw(st.lists(_VOICE, min_size=1, max_size=4))
    body = [f"V:{number}\n{voice}" for number, voice in enumerate(voices, 1)]
    return "\n".join(["X:1", *sorted(header), f"M:{metre}", "L:1/4", f"K:{key}", *body]).encode()


def _read(data, reader):
    with suppress(UserError):
        return reader(data).piece


def read_pieces():
    """Tunes and scores, with free time, uneven bars, endings, jumps, words and labels."""
    return st.builds(_read, abc_files(), st.sampled_from([read_melody, read_choir])).filter(bool)
