"""What a published piece is called, and whom it credits."""

import re
from dataclasses import replace

from generator.music.entry import Entry
from generator.music.piece import Credit, Piece
from generator.music.task import VOICE_LETTERS
from generator.readers.corpus import BACH_CREDITS, Chorale, Corpus
from generator.wording import CONTROLS, in_words

# Hymn tunes are called after places, so a new tune is called after an invented one.
# A piece's name follows from its id and these lists, so changing them renames every piece.
_STEMS = """
    Abend Adler Ahorn Amsel Anger Apfel Aspen Auer Bären Berken Biber Birken Blanken Blumen Bronn
    Brunnen Buchen Distel Dohlen Dorn Drossel Ebers Eiben Eichen Ellern Engel Erlen Eschen Eulen
    Falken Farn Felsen Fichten Finken Flieder Föhren Frieden Garben Ginster Glocken Gnaden Golden
    Grünen Hafer Hasel Heide Himmel Hirten Hohen Holler Hopfen Immen Kerzen Kirsch Klaren Kloster
    Kranich Kronen Lärchen Lauter Lerchen Lichten Lilien Linden Maien Marien Meisen Mistel Mond
    Moos Morgen Mühlen Nebel Nelken Nessel Oster Pappel Pilger Quellen Raben Reben Reiher Roggen
    Rosen Schlehen Schnee Schönen Schwalben Schwanen Silber Sommer Sonnen Sternen Stillen Tannen
    Tauben Ulmen Wachtel Walden Weiden Weiher Wiesen Winter Wolken Zeisig Zinnen
""".split()  # noqa: SIM905
_ENDINGS = """
    au bach berg born bruch brück burg dorf eck fels feld furt garten grund hagen hain hausen heim
    hof horst kamp kirch leben loh mark münde ried rode ruh see stadt steig stein thal tor wald
    weiler werder winkel zell
""".split()  # noqa: SIM905
_PREFIXES = ("Alt", "Neu", "Ober", "Nieder", "Groß", "Klein", *[""] * 14)


def invented_name(piece_id: str) -> str:
    number, stem = divmod(int(piece_id, 16), len(_STEMS))
    number, ending = divmod(number, len(_ENDINGS))
    prefix = _PREFIXES[number % len(_PREFIXES)]
    return f"{prefix}-{_STEMS[stem]}{_ENDINGS[ending]}".removeprefix("-")


def name_of(entry: Entry, corpus: Corpus) -> str:
    """Name a harmonization after its hymn or the user's title, and invent any other name."""
    if entry.source:
        return hymn_name(corpus.named(entry.source))
    title = CONTROLS.sub(" ", entry.piece.title).strip() if entry.is_users_tune else ""
    return title or invented_name(entry.id)


def hymn_name(chorale: Chorale) -> str:
    return chorale.title or catalogue_number(chorale.name)


def catalogue_number(name: str) -> str:
    """Turn a file's name in the corpus into the work's number: bwv248.42-s is BWV 248.42.

    What follows a hyphen tells two files of one movement apart, and is no part of the number.
    """
    return re.sub(r"bwv([\d.]+).*", r"BWV \1", name)


def voices_of(entry: Entry, made: bool) -> list[str]:
    """Name the voices that the model wrote or, without `made`, those that it was given."""
    piece = entry.piece
    if len(piece.voices) == 1:
        return []
    voices = zip(piece.voice_names, VOICE_LETTERS, piece.voices, strict=True)
    return [name for name, letter, notes in voices if notes and (letter in entry.made) == made]


def credited(entry: Entry, corpus: Corpus) -> Piece:
    """Give a piece the title and the credits that its downloads carry."""
    maker, credits = f"Fermata ({entry.model})", entry.piece.credits
    made, given = (in_words(voices_of(entry, made)).capitalize() for made in (True, False))
    if entry.source:
        bach = f"{given} from Johann Sebastian Bach, {catalogue_number(entry.source)}"
        encoder = (credit for credit in BACH_CREDITS if credit.role == "source")
        credits = (Credit("composer", bach), *encoder)
    if entry.kind != "harmonization":
        credits = (Credit("composer", maker),)
    elif not any(role == "arranger" and "Fermata" in text for role, text in credits):
        credits = (*credits, Credit("arranger", f"{made} by {maker}"))
    return replace(entry.piece, title=name_of(entry, corpus), credits=credits)


def credited_to_bach(chorale: Chorale) -> Piece:
    title = ", ".join(dict.fromkeys([hymn_name(chorale), catalogue_number(chorale.name)]))
    return replace(chorale.credited, title=title)
