"""Reading the files that the quiz exports (see site_templates/assets/quiz/exchange.js)."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path

from generator.errors import UserError
from generator.readers.source import Source
from generator.readers.text import decode_text
from generator.site.quiz.protocol import AGES, EXPERIENCE, LOG_FORMAT, LOG_VERSION, TYPES
from generator.spreadsheet import read_rows

LARGEST_FILE = 20_000_000
LONGEST_TEXT = 200
# How .xlsx, .ods and .numbers files begin, and how .xls does.
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_UNREADABLE = object()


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


COLUMNS = ("version", *(column.name for column in fields(Answer)))


def _text(record: Mapping[str, object], field: str) -> str:
    value = record.get(field)
    text = str(value) if isinstance(value, str | int | float) else ""
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    if not text:
        raise Damaged(f"its {field} is missing")
    if len(text) > LONGEST_TEXT:
        raise Damaged(f"its {field} is longer than {LONGEST_TEXT} characters")
    return text


def _whole_number(record: Mapping[str, object], field: str, least: int = 1) -> int:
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
    """Read a JSON object or a CSV row. Whether the answer is right is worked out, not read."""
    answer = Answer(
        person=_text(record, "person").casefold(),
        age=_choice(record, "age", AGES),
        experience=_choice(record, "experience", EXPERIENCE),
        run=_text(record, "run").casefold(),
        round=_whole_number(record, "round"),
        position=_whole_number(record, "position"),
        pairs=_whole_number(record, "pairs"),
        type=_choice(record, "type", TYPES),
        model=_text(record, "model").casefold(),
        bach_side=_choice(record, "bach_side", "AB"),
        plays_a=_whole_number(record, "plays_a", 0),
        plays_b=_whole_number(record, "plays_b", 0),
        answer=_choice(record, "answer", "AB"),
    )
    if answer.position > answer.pairs:
        raise Damaged(f"it claims to be pair {answer.position} of {answer.pairs}")
    return answer


@dataclass
class Logs:
    """`damaged` names each entry that could not be read, with its place and the reason."""

    files: int = 0
    answers: list[Answer] = field(default_factory=list)
    damaged: list[str] = field(default_factory=list)


def _refuse_newer(record: dict[str, object], path: Path) -> None:
    if (version := _whole_number(record, "version")) > LOG_VERSION:
        raise UserError(
            f"{path} is a log of version {version}, and this Fermata reads up to {LOG_VERSION}; "
            "upgrade Fermata"
        )


def _json_records(text: str, path: Path) -> Iterator[tuple[str, object]]:
    log = json.loads(text)
    if not isinstance(log, dict) or log.get("format") != LOG_FORMAT:
        raise ValueError(f'its "format" is not "{LOG_FORMAT}"')
    _refuse_newer(log, path)
    if not isinstance(log.get("answers"), list):
        raise ValueError('it has no list of "answers"')
    for number, record in enumerate(log["answers"], 1):
        yield f"answer {number}", record
    # What the browser itself could not read, and kept as text.
    unreadable = log.get("unreadable", [])
    for number, _ in enumerate(unreadable if isinstance(unreadable, list) else [unreadable], 1):
        yield f"unreadable entry {number}", _UNREADABLE


def _records(path: Path) -> Iterable[tuple[str, object]]:
    with path.open("rb") as file:
        data = file.read(LARGEST_FILE + 1)
    if len(data) > LARGEST_FILE:
        raise UserError(
            f"{path} is over {LARGEST_FILE // 10**6} MB, the limit for one log; split it up"
        )
    if data.startswith(WORKBOOKS):
        raise UserError(f"{path} is a workbook or a zip file; save it as CSV, or unpack it")
    with Source(str(path), data).naming_errors():
        text = decode_text(data)
    if not text.strip():
        raise ValueError("it is empty")
    if text.lstrip().startswith(("{", "[")):
        return _json_records(text, path)
    return ((f"line {line}", row) for line, row in read_rows(text, COLUMNS))


def _read_log(path: Path) -> tuple[list[Answer], list[str]]:
    answers, damaged, unreadable = [], [], []
    for place, record in _records(path):
        if record is _UNREADABLE:
            unreadable.append(f"{place}: the browser found it damaged, or from a newer quiz")
            continue
        try:
            if not isinstance(record, dict):
                raise Damaged("it is not an object")
            _refuse_newer(record, path)
            answers.append(read_answer(record))
        except Damaged as reason:
            damaged.append(f"{place}: {reason}")
    if damaged and not answers:
        raise ValueError(f"no answer in it can be read ({damaged[0]})")
    return answers, damaged + unreadable


def read_logs(paths: Iterable[Path]) -> Logs:
    """Read exports. A file that is no log is an error; a damaged entry costs only itself."""
    logs = Logs()
    for path in paths:
        try:
            answers, damaged = _read_log(path)
        except OSError as error:
            raise UserError(f"cannot read {path}: {error.strerror}; check the name") from None
        except (ValueError, Damaged, RecursionError) as error:
            cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
            raise UserError(
                f"{path} is not a whole quiz log: {cause}. "
                "Export it again from the quiz's page, or leave it out"
            ) from None
        logs.files += 1
        logs.answers += answers
        logs.damaged += [f"{path}, {entry}" for entry in damaged]
    return logs
