"""Names for new pieces. Hymn tunes are called after places, and these after invented ones."""

from generator.music.entry import Entry
from generator.wording import CONTROLS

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


def tune_name(piece_id: str) -> str:
    number, stem = divmod(int(piece_id, 16), len(_STEMS))
    number, ending = divmod(number, len(_ENDINGS))
    prefix = _PREFIXES[number % len(_PREFIXES)]
    return f"{prefix}-{_STEMS[stem]}{_ENDINGS[ending]}".removeprefix("-")


def name_of(entry: Entry) -> str:
    """A user's tune keeps its title; every other piece is given a name."""
    is_users = entry.kind == "harmonization" and not entry.source
    title = CONTROLS.sub(" ", entry.piece.title).strip() if is_users else ""
    return title or tune_name(entry.id)


def catalogue_number(chorale: str) -> str:
    """Turns the corpus's name bwv244.10 into BWV 244.10."""
    return chorale.replace("bwv", "BWV ")
