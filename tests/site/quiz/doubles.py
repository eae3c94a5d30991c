"""Stand-ins for a model's pieces, made by spoiling Bach's, so that no test has to compose."""

from dataclasses import replace

from generator.music.entry import Entry
from generator.music.metre import QUARTER, regular_bars
from generator.readers.corpus import Corpus
from generator.site.quiz.matching import is_usable
from generator.site.quiz.pool import draw_pool


def opening(piece, phrases):
    """The first phrases alone, which are quick to record."""
    closes = piece.phrase_ends[:phrases]
    end = closes[-1].end
    voices = tuple(
        tuple(replace(n, duration=min(n.end, end) - n.start) for n in voice if n.start < end)
        for voice in piece.voices
    )
    bars = regular_bars(piece.metre, end, piece.bars[0].signature, piece.pickup)
    return replace(piece, voices=voices, bars=bars, phrase_ends=closes, repeats=())


def abridged(corpus, phrases):
    usable = (chorale for chorale in corpus.chorales if is_usable(chorale.piece))
    return Corpus(tuple(replace(c, piece=opening(c.piece, phrases)) for c in usable), {})


def thinned(piece, made):
    """The voices `made` without their off-beat notes, and with their first note an octave off."""

    def thin(voice):
        notes = [replace(voice[0], pitch=voice[0].pitch + (12 if voice[0].pitch < 60 else -12))]
        for note in voice[1:]:
            if note.start % QUARTER:
                notes[-1] = replace(notes[-1], duration=note.end - notes[-1].start)
            else:
                notes.append(note)
        return tuple(notes)

    voices = (thin(v) if i in made else v for i, v in zip("SATB", piece.voices, strict=True))
    return replace(piece, voices=tuple(voices), title="")


def entry(chorale, made, night="2030-01-01"):
    free = made == "SATB"
    piece = thinned(chorale.piece, "AT" if free else made)
    kind, source = ("chorale", "") if free else ("harmonization", chorale.name)
    return Entry(piece, kind, "double", "weights", night, 0, night, made, source)


def night_of(corpus, harmonizations, chorales, night="2030-01-01", skip=0):
    """A night's entries: one for each of `harmonizations`, on a tune each, and new `chorales`."""
    tunes = {c.tune: c for c in corpus.held_out if is_usable(c.piece)}.values()
    pairs = zip(list(tunes)[skip:], harmonizations, strict=False)
    others = corpus.training[skip * 20 :][:chorales]
    return [entry(c, made, night) for c, made in pairs] + [entry(c, "SATB", night) for c in others]


def two_pools(corpus):
    """Two pools of short pieces with no question in common: of seven pairs, and of five."""
    bach = abridged(corpus, phrases=2)
    first = night_of(bach, ["ATB", "AT", "S", "B"], 20)
    second = night_of(bach, ["ATB", "AT", "T"], 20, "2030-01-02", skip=5)
    quotas = {"ATB": 1, "AT": 1, "S": 1, "T": 1, "B": 1}
    pools = [draw_pool(e, bach, 72, quotas | {"SATB": n}) for e, n in ((first, 3), (second, 2))]
    assert list(map(len, pools)) == [7, 5]
    return pools
