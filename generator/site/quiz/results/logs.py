"""Reading the files that the quiz exports (see site_templates/assets/quiz/exchange.js)."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields
from pathlib import Path

from generator.errors import UserError
from generator.readers.text import encoding_of
from generator.site.quiz.protocol import LOG_FORMAT, LOG_VERSION
from generator.site.quiz.results.answers import Answer, Damaged, read_answer, whole_number
from generator.site.quiz.results.spreadsheet import read_rows

LARGEST_FILE = 20_000_000
COLUMNS = ("version", *(column.name for column in fields(Answer)))
# How .xlsx, .ods and .numbers files begin, and how .xls does.
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass
class Logs:
    """`damaged` names each entry that could not be read, with its place and the reason."""

    files: int = 0
    answers: list[Answer] = field(default_factory=list)
    damaged: list[str] = field(default_factory=list)


def _refuse_newer(record: dict[str, object], path: Path) -> None:
    if (version := whole_number(record, "version")) > LOG_VERSION:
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


def _records(path: Path) -> Iterable[tuple[str, object]]:
    with path.open("rb") as file:
        data = file.read(LARGEST_FILE + 1)
    if len(data) > LARGEST_FILE:
        raise UserError(
            f"{path} is over {LARGEST_FILE // 10**6} MB, the limit for one log; split it up"
        )
    if data.startswith(WORKBOOKS):
        raise UserError(f"{path} is a workbook or a zip file; save it as CSV, or unpack it")
    text = data.decode(encoding_of(data), errors="replace")
    if not text.strip():
        raise ValueError("it is empty")
    if text.lstrip().startswith(("{", "[")):
        return _json_records(text, path)
    return ((f"line {line}", row) for line, row in read_rows(text, COLUMNS))


def _read_log(path: Path) -> tuple[list[Answer], list[str]]:
    answers, damaged = [], []
    for place, record in _records(path):
        try:
            if not isinstance(record, dict):
                raise Damaged("it is not an object")
            _refuse_newer(record, path)
            answers.append(read_answer(record))
        except Damaged as reason:
            damaged.append(f"{place}: {reason}")
    if damaged and not answers:
        raise ValueError(f"no answer in it can be read ({damaged[0]})")
    return answers, damaged


def read_logs(paths: Iterable[Path]) -> Logs:
    """A file that is no log is an error; a damaged entry in one costs only itself."""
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
