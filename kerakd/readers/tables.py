"""Small tables as people and spreadsheets save them: any common delimiter, quoted or not."""

import csv
import dataclasses
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from kerakd.base.errors import InputError
from kerakd.readers import limits
from kerakd.readers.archives import PathLike, display_name
from kerakd.readers.lines import quote, read_lines

SAMPLE_ROWS = 200
MAX_TITLE_ROWS = 10

_COMMENT = re.compile(r"#+ +[^\d ]|#+$(?<=##)|sep=.$")
_NUMBER = re.compile(r"[-+−]?[.,]?[0-9]+([.,'’ \xa0\u202f][0-9]+)*([eE][-+]?[0-9]+)?")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}([.,][0-9]{3})+")
_GAPS = str.maketrans("−", "-", "'’ \xa0\u202f")


class Row(NamedTuple):
    """A line that holds something. Cells are trimmed, and empty ones at the end dropped."""

    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        """Returns one cell, or "" past the end of the row."""
        return self.cells[column] if column < len(self.cells) else ""


@dataclasses.dataclass(frozen=True)
class Table:
    """The rows of a file, and the delimiter that they were cut at ("" for none)."""

    name: str
    delimiter: str
    rows: list[Row]

    def error(self, row: Row, expected: str) -> InputError:
        """Returns the error for a row that is not what it should be."""
        found = quote(self.delimiter.join(row.cells))
        return InputError(
            f"{self.name}, line {row.line}: expected {expected}; found {found}. "
            "Mend or delete the line."
        )


def read_table(
    path: PathLike, delimiters: Sequence[str], fits: Callable[[list[str], str], float]
) -> Table:
    """Reads a table without its blank lines and `# comments`.

    Args:
        path: As for `read_lines`.
        delimiters: The candidates, likeliest first. A space stands for any run of spaces and tabs.
        fits: How well a line's cells, cut at the given delimiter, suit the table that is wanted.
            The delimiter with the best total over the first rows is used.
    """
    name = display_name(path)
    lines = _content_lines(read_lines(path), name)
    sample = list(itertools.islice(lines, SAMPLE_ROWS))
    delimiter = max(
        delimiters, key=lambda mark: sum(fits(split_row(line, mark), mark) for _, line in sample)
    )
    rows = [
        Row(at, cells)
        for at, line in itertools.chain(sample, lines)
        if (cells := split_row(line, delimiter))
    ]
    if not rows:
        raise InputError(f"{name} is empty.")
    return Table(name, delimiter, rows)


def split_row(line: str, delimiter: str) -> list[str]:
    """Returns the cells of one line."""
    if delimiter == " ":
        line = re.sub("[ \t]+", " ", line).strip(" ")
    cells = line.split(delimiter) if delimiter else [line.strip()]
    if '"' in line and len(delimiter) < 2:
        try:
            mark = delimiter or "\0"
            cells = next(csv.reader([line], delimiter=mark, skipinitialspace=True, strict=True))
        except csv.Error:
            pass  # Not quoting: the mark is a word, or part of one.
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def is_number(cell: str) -> bool:
    """Returns whether a cell is written in digits. `nan` and `infinity` are words."""
    return bool(_NUMBER.fullmatch(cell))


def read_numbers(table: Table, rows: Sequence[Row], column: int, *, counts: bool) -> list[float]:
    """Returns a column of numbers, written with decimal points or decimal commas.

    Args:
        table: The table that the rows belong to.
        rows: The rows to read.
        column: Which cell of each.
        counts: Whether `1,234` and `1.234` are over a thousand, unless another cell shows that
            their mark is the decimal one.
    """
    cells = [row.cell(column).translate(_GAPS) for row in rows]
    if counts:
        telling = (cell for cell in cells if not cell.isdigit() and not _THOUSANDS.fullmatch(cell))
        decimal = next((marks[-1] for cell in telling if (marks := re.findall("[.,]", cell))), "")
        grouping = str.maketrans("", "", ".,".replace(decimal, ""))
        cells = [c.translate(grouping) if re.search(r"[.,]\d{3}\b", c) else c for c in cells]
    numbers = []
    for row, cell in zip(rows, cells, strict=True):
        cell = cell.replace(",", ".")
        if not is_number(cell) or cell.count(".") > 1 or abs(float(cell)) > 1e100:
            raise table.error(row, f"a number in column {column + 1}")
        numbers.append(float(cell))
    return numbers


def find_column(header: Sequence[str], pattern: str) -> int | None:
    """Returns the first column whose whole name matches `pattern`, ignoring case and spacing."""
    names = (re.sub(r"[\W_]", "", cell.lower()) for cell in header)
    return next((at for at, name in enumerate(names) if re.fullmatch(pattern, name)), None)


def _content_lines(lines: Iterable[str], name: str) -> Iterator[tuple[int, str]]:
    count = 0
    for at, line in enumerate(lines, 1):
        if "\0" in line:
            raise InputError(
                f"{name}, line {at}: expected UTF-8 text, found byte 0x00. Save the file as UTF-8."
            )
        # Joining files leaves byte order marks inside, and DOS tools end a file with Ctrl-Z.
        line = line.strip("\ufeff\x1a")
        if line.strip() and not _COMMENT.match(line):
            count += 1
            limits.check_words(name, count)
            yield at, line
