"""One answer of a quiz log, as far as the figures need it."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from generator.site.quiz.protocol import AGES, EXPERIENCE, TYPES

LONGEST_TEXT = 200


class Damaged(Exception):
    """A record cannot be read as an answer; the message says which field and why."""


@dataclass(frozen=True, slots=True)
class Answer:
    """Pair `position` of the `pairs` in a person's `run`, which was their `round`th."""

    person: str
    age: str
    experience: str
    run: str
    round: int
    position: int
    pairs: int
    type: str
    model: str
    bach_side: str
    plays_a: int
    plays_b: int
    answer: str

    @property
    def correct(self) -> bool:
        return self.answer == self.bach_side

    @property
    def heard_both(self) -> bool:
        return self.plays_a > 0 and self.plays_b > 0


def _text(record: Mapping[str, object], field: str) -> str:
    value = record.get(field)
    text = str(value) if isinstance(value, str | int | float) else ""
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    if not text:
        raise Damaged(f"its {field} is missing")
    if len(text) > LONGEST_TEXT:
        raise Damaged(f"its {field} is longer than {LONGEST_TEXT} characters")
    return text


def whole_number(record: Mapping[str, object], field: str, least: int = 1) -> int:
    text = _text(record, field)
    # A spreadsheet may show 2 as "2.0" or "2,00".
    found = re.fullmatch(r"\+?([0-9]{1,9})(?:[.,]0{1,2})?", text)
    if not found or int(found[1]) < least:
        raise Damaged(f"its {field} is {text!r}, not a whole number from {least} up")
    return int(found[1])


def _choice(record: Mapping[str, object], field: str, choices: Iterable[str]) -> str:
    text = _text(record, field)
    typed = re.sub(r" ?[-–] ?", " to ", text.casefold())
    for choice in choices:
        if choice.casefold() == typed:
            return choice
    raise Damaged(f"its {field} is {text!r}, not one of {', '.join(choices)}")


def read_answer(record: Mapping[str, object]) -> Answer:
    """An answer from a JSON object or a CSV row. Whether it is right is worked out, not read."""
    answer = Answer(
        person=_text(record, "person").casefold(),
        age=_choice(record, "age", AGES),
        experience=_choice(record, "experience", EXPERIENCE),
        run=_text(record, "run").casefold(),
        round=whole_number(record, "round"),
        position=whole_number(record, "position"),
        pairs=whole_number(record, "pairs"),
        type=_choice(record, "type", TYPES),
        model=_text(record, "model").casefold(),
        bach_side=_choice(record, "bach_side", "AB"),
        plays_a=whole_number(record, "plays_a", 0),
        plays_b=whole_number(record, "plays_b", 0),
        answer=_choice(record, "answer", "AB"),
    )
    if answer.position > answer.pairs:
        raise Damaged(f"it claims to be pair {answer.position} of {answer.pairs}")
    return answer
