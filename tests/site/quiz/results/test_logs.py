import pytest
from hypothesis import given
from hypothesis import strategies as st

from generator.errors import UserError
from generator.site.quiz.results.logs import LARGEST_FILE, read_answer, read_logs
from generator.spreadsheet import read_rows, to_csv
from tests.site.quiz.results.exports import as_csv, as_json, run

RECORDS = run()
CSV, JSON = as_csv(RECORDS), as_json(RECORDS)
HEADER, BODY = CSV.split("\r\n", 1)


@pytest.fixture
def read(tmp_path):
    def read_(content):
        path = tmp_path / "log"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_logs([path])

    return read_


SAVED_AGAIN = {
    "json": JSON,
    "json with a byte-order mark": JSON.encode("utf-8-sig"),
    "json in utf-16": JSON.encode("utf-16"),
    "csv": CSV,
    "csv with a byte-order mark": CSV.encode("utf-8-sig"),
    "unicode text": as_csv(RECORDS, delimiter="\t").encode("utf-16"),
    "semicolons and decimal commas": as_csv(run(seconds="61,5", round="1,00"), delimiter=";"),
    "separator hint": "sep=;\n" + as_csv(RECORDS, delimiter=";"),
    "old mac line ends": CSV.replace("\r\n", "\r"),
    "all quoted": as_csv(RECORDS, quoting=1),
    "a title and empty rows": f'Class 4b, "quiz,,\n,,,\n{HEADER}\n\n{BODY},,,\n',
    "other headings": HEADER.replace("_", " ").title() + "\n" + BODY,
    "upper case": CSV.upper(),
    "a model in full-width letters": CSV.replace("cantor", "ｃａｎｔｏｒ", 1),
    "spaces after commas": CSV.replace(",", ", "),
    "columns moved": as_csv([dict(reversed(record.items())) for record in RECORDS]),
    "a column of notes in windows-1252": as_csv(run(note="Zoë,\nlate")).encode("cp1252"),
    "local dates and a dash": as_csv(run(answered="02.01.30 10:00", age="18–25")),
    "two files joined": as_csv(RECORDS[:2]) + "\ufeff" + as_csv(RECORDS[2:]),
    "correct edited by hand": as_csv(run(correct="WAHR")),
}


@pytest.mark.parametrize("form", SAVED_AGAIN)
def test_a_log_reads_the_same_however_it_was_saved(read, form):
    logs = read(SAVED_AGAIN[form])
    assert logs.answers == list(map(read_answer, RECORDS)) and not logs.damaged
    assert [answer.correct for answer in logs.answers] == [True, True, True, False, False]


@pytest.mark.parametrize(
    ("damage", "named"),
    [
        ({"answer": "C"}, "its answer is 'C', not one of A, B"),
        ({"plays_a": -1}, "its plays_a is '-1'"),
        ({"plays_a": "1.000"}, "its plays_a is '1.000'"),
        ({"plays_b": True}, "its plays_b is 'True'"),
        ({"person": None}, "its person is missing"),
        ({"age": "Oct-25"}, "its age is 'Oct-25'"),
        ({"position": 6}, "it claims to be pair 6 of 5"),
        ({"model": "x" * 201}, "its model is longer than 200"),
    ],
)
@pytest.mark.parametrize(("export", "place"), [(as_json, "answer 2"), (as_csv, "line 3")])
def test_a_damaged_entry_is_named_and_costs_only_itself(read, damage, named, export, place):
    logs = read(export([RECORDS[0], RECORDS[1] | damage, *RECORDS[2:]]))
    assert [answer.position for answer in logs.answers] == [1, 3, 4, 5]
    assert len(logs.damaged) == 1 and f"{place}: {named}" in logs.damaged[0]


NOT_LOGS = {
    "it is empty": "\n",
    "line 1 column": JSON[:-30],
    'its "format" is not': '{"pieces": []}',
    'no list of "answers"': as_json({}),
    "no answer in it can be read": as_json([7]),
    "nested too deeply": "[" * 100_000,
    "no line has the headings": "name,mark\nAnna,2\n",
    "exactly one column headed plays_b": CSV.replace("plays_b", "plays"),
    "exactly one column headed answer": CSV.replace("correct", "Answer"),
    "line 7 is not CSV": CSV + '"never closed',
    "save it as CSV": b"PK\x03\x04 a workbook",
    "log: it is not text": b"\x89PNG\r\n\x1a\n" + bytes(range(256)) + bytes(300) + b"\xff",
    "log of version 2.*upgrade": as_json([], version=2),
    "log of version 3.*upgrade": as_csv(run(version=3)),
}


@pytest.mark.parametrize("cause", NOT_LOGS)
def test_a_file_that_is_no_log_is_refused_with_the_cause(read, cause):
    with pytest.raises(UserError, match=cause):
        read(NOT_LOGS[cause])


def test_a_missing_or_huge_file_is_refused(read, tmp_path):
    with pytest.raises(UserError, match=r"cannot read .*absent"):
        read_logs([tmp_path / "absent.json"])
    with pytest.raises(UserError, match="over 20 MB"):
        read(b" " * (LARGEST_FILE + 1))


@given(st.text(st.sampled_from("=+-@'\",; \t\nax")))
def test_any_text_survives_csv_and_is_never_a_formula(text):
    data = to_csv([["name", "other"], [text, "x"]]).decode("utf-8-sig")
    assert not data.split("\r\n", 1)[1].lstrip('"').startswith(tuple("=+-@\t")) or text[0] == '"'
    assert [row["name"] for _, row in read_rows(data, ["name", "other"])] == [text]
