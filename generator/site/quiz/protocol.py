"""The listening test of the BachBot paper (Liang, Gotham, Johnson and Shotton, ISMIR 2017).

The page and `results` both take their terms from here.
"""

from collections.abc import Iterable

LOG_FORMAT = "fermata-quiz-log"
LOG_VERSION = 1

# In words, since a spreadsheet may take "18-25" for a date or a sum.
AGES = ("under 18", "18 to 25", "26 to 45", "46 to 60", "over 60")
EXPERIENCE = {
    "novice": "I like to listen to music",
    "intermediate": "I play an instrument",
    "advanced": "I have studied composition",
    "expert": "I teach or research music",
}

# A question's type is the initials of the voices that the machine wrote.
TYPES = {
    "S": "Soprano",
    "A": "Alto",
    "T": "Tenor",
    "B": "Bass",
    "AT": "Alto and tenor",
    "ATB": "Alto, tenor and bass",
    "SATB": "Whole piece",
}
# The share of the paper's listeners who picked Bach.
PAPER_RATES = {"S": 0.82, "A": 0.58, "T": 0.49, "B": 0.39, "AT": 0.73, "ATB": 0.65, "SATB": 0.51}

# The types that may fill each of a run's five places.
RUN = (("S", "A", "T", "B"), ("AT",), ("ATB",), ("SATB",), ("SATB",))


def fills_a_run(types: Iterable[str]) -> bool:
    """Check whether questions of these types are enough for the paper's five pairs."""
    places = list(RUN)
    for made in types:
        if place := next((place for place in places if made in place), None):
            places.remove(place)
    return not places
