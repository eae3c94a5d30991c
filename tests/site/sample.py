"""A small archive for the site's tests, with Bach's pieces standing in for a model's."""

from dataclasses import replace
from itertools import cycle
from pathlib import Path

from generator.jobs.cache import Stored
from generator.music.entry import Entry
from generator.music.piece import Credit, Lyric, Piece, Verse
from generator.readers.corpus import load_corpus
from generator.site import names
from generator.site.listing import Listing
from generator.site.piece_files import finish, piece_jobs
from generator.site.settings import SiteSettings
from generator.site.writer import site_files

SETTINGS = SiteSettings(title="Hymns & <Tunes>", base_url="https://example.org/hymns/")
AWKWARD_TITLE = """<script>alert(1)</script> "Ach" & 'Weh' {{ 7 * 7 }}"""
CREDITS = (Credit("composer", "Melchior <Vulpius>"), Credit("rights", "© Fermata & Sons"))
VERSES = (Verse("2", ("The <b>second</b> verse", "has two lines")),)
ODD_ONE = 7
EARLIER, LATER = "2027-01-01", "2027-01-02"


def bach(name: str) -> Piece:
    return load_corpus().named(name).piece


def name_of(entry: Entry) -> str:
    return names.name_of(entry, load_corpus())


def entry(piece: Piece, number: int, night: str = LATER, **changes) -> Entry:
    plain = Entry(piece, "chorale", "cantor", "0123abcd", night, number, night)
    return replace(plain, selection="The best of eight.", **changes)


def with_parallel_octaves(piece: Piece) -> Piece:
    """The bass doubles the tune two octaves below."""
    bass = tuple(note.transposed(-24, 0) for note in piece.voices[0])
    return replace(piece, voices=(*piece.voices[:3], bass))


def with_wide_words(piece: Piece) -> Piece:
    words = zip(piece.voices[0], cycle(("Whom", "strength", "through", "warmth")), strict=False)
    tune = tuple(replace(note, lyrics=(Lyric(word),)) for note, word in words)
    return replace(piece, voices=(tune, *piece.voices[1:]))


def sample_entries() -> dict[str, Entry]:
    """Newest first. BWV 269 is in G major and 3/4, with a pickup and a repeat."""
    line, sung = bach("bwv255"), with_wide_words(bach("bwv281"))
    entries = {
        "repeated": entry(bach("bwv269"), 3),
        "harmonized": entry(
            with_parallel_octaves(bach("bwv256")), 2,
            kind="harmonization", made="ATB", source="bwv256",
        ),
        "users": entry(
            replace(sung, title=AWKWARD_TITLE, credits=CREDITS, verses=VERSES), 1,
            kind="harmonization", made="ATB",
        ),
        "melody": entry(
            replace(line, voices=line.voices[3:]), 2, EARLIER, kind="melody", model="crbm", made=""
        ),
        "old": entry(line.transposed(-2), 1, EARLIER, model="bachbot"),
    }  # fmt: skip
    numbers = (21, 20, 9, 3, 1)  # with gaps, as where pieces were withdrawn
    numbered = zip(entries.items(), numbers, strict=True)
    return {name: replace(item, gallery_number=number) for (name, item), number in numbered}


def full_ids(entries: dict[str, Entry]) -> set[str]:
    return {entries["repeated"].id, entries["harmonized"].id}


def products_of(entries, full, executor):
    return finish([piece_jobs(item, SETTINGS, item.id in full) for item in entries], executor, "")


def sample_files(entries: dict[str, Entry], executor):
    products = products_of(entries.values(), full_ids(entries), executor)
    return site_files(list(entries.values()), products, SETTINGS, executor)


def many_listings(entries: dict[str, Entry], count: int) -> list[Listing]:
    """Cards that differ in name and number, but share the files of one piece, or the odd one's."""
    stored = Stored(Path(), 0, {}, {"seconds": 60, "faults": [], "copied": None, "stanza": ""})

    def listing(number):
        name, products = ("old", [stored]) if number == ODD_ONE else ("repeated", [stored] * 2)
        item = replace(entries[name], gallery_number=number)
        return Listing(f"pieces/{item.id}", f"Tune {number}", item.piece, products, None, item)

    return [listing(number) for number in range(count, 0, -1)]
