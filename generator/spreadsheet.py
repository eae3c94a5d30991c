"""CSV as spreadsheets open it and save it."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator

SEPARATORS = ",;\t|"
_FORMULA = r"(?=[\s=+\-@'])"


def to_csv(rows: Iterable[Iterable[object]]) -> bytes:
    """Write CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [re.sub(f"^{_FORMULA}", "'", cell) if isinstance(cell, str) else cell for cell in row]
        for row in rows
    )
    return text.getvalue().encode("utf-8-sig")


def _heading(cell: str) -> str:
    return re.sub(r"[\W_]+", "_", cell.casefold()).strip("_")


def read_rows(text: str, columns: Collection[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Read each row under the line that names `columns`, with its line number.

    Titles above that line, empty rows and other columns are passed over, and the headings may
    come again, as when files are joined. A ValueError says what is wrong with the table.
    """
    lines = io.StringIO(text, newline="").readlines()

    def headed(line: str) -> bool:
        cells = map(_heading, re.split(f"[{SEPARATORS}]", line))
        return 2 * len(set(cells).intersection(columns)) > len(columns)

    first = next((index for index, line in enumerate(lines) if headed(line)), None)
    if first is None:
        raise ValueError(f"no line has the headings {', '.join(columns)}")
    separator = max(SEPARATORS, key=lines[first].count)
    reader = csv.reader(lines[first:], delimiter=separator, skipinitialspace=True, strict=True)
    headings: list[str] = []
    try:
        for row in reader:
            if not headings or (
                _heading(row[0] if row else "") in columns and headed(",".join(row))
            ):
                headings = list(map(_heading, row))
                if wrong := [name for name in columns if headings.count(name) != 1]:
                    raise ValueError(f"it needs exactly one column headed {wrong[0]}")
            elif "".join(row).strip():
                cells = (re.sub(f"^'{_FORMULA}", "", cell) for cell in row)
                yield first + reader.line_num, dict(zip(headings, cells, strict=False))
    except csv.Error as error:
        raise ValueError(f"line {first + reader.line_num} is not CSV ({error})") from None
