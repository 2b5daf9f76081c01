"""Word lists: one word a line, or a table with a column of words and perhaps one of counts."""

import itertools
import logging
from collections.abc import Sequence
from typing import NamedTuple

from kerakd.base.errors import InputError
from kerakd.readers import tables
from kerakd.readers.archives import PathLike
from kerakd.readers.lines import quote
from kerakd.readers.tables import Row, Table, find_column, is_number

WORD_COLUMN = "words?|wordforms?|tokens?|terms?|lemmas?|vocab(ulary)?"
_COUNT_COLUMN = ".*(count|freq|occurrence).*|n"


class WordList(NamedTuple):
    """Words as the file spells them, in its order, and their counts if it has any."""

    words: list[str]
    counts: list[float] | None


def read_word_list(path: PathLike) -> WordList:
    """Reads a word list. Title and header rows are skipped; docs/inputs.md gives the rules."""
    table = tables.read_table(path, ("", "\t", ";", ",", " "), _fits)
    rows, header = _skip_heading(table)
    if not rows:
        raise InputError(f"{table.name} has a heading and no words.")
    if table.delimiter == " ":
        rows = [_rejoin(row) for row in rows] if len(header) < 3 else rows
    if len(rows) == 1 and not header and not any(map(is_number, rows[0].cells)):
        return WordList([cell for cell in rows[0].cells if cell], None)
    word, count = _choose_columns(table, rows, header)
    for row in rows:
        # `the,1,234` would be read as a count of 1.
        spilt = count is not None and len(row.cells) > max(len(header), count + 1)
        if spilt and table.delimiter == "," and len(row.cells) != len(header or rows[-1].cells):
            raise table.error(row, "as many cells as the other rows, with quotes round any comma")
    rows = [row for row in rows if row.cell(word)]
    counts = None if count is None else tables.read_numbers(table, rows, count, counts=True)
    if counts and min(counts) < 0:
        raise table.error(rows[counts.index(min(counts))], "a count that is not negative")
    return WordList([row.cells[word] for row in rows], counts)


def _fits(cells: list[str], delimiter: str) -> float:
    """Scores a line so that a delimiter is used only if it cuts most lines."""
    if not delimiter:
        return 0.5 if cells[0][-1:] not in ",;" else 0.0  # A spreadsheet's empty column.
    if delimiter == " ":  # Names hold spaces, so only a count makes one a delimiter.
        return 0.7 * (len(cells) > 1 and (is_number(cells[0]) or is_number(cells[-1])))
    if len(cells) < 2:
        return 0.45
    return 0.6 if delimiter == "," and " " in cells[0] and cells[0][-1].isdigit() else 1.0


def _skip_heading(table: Table) -> tuple[list[Row], list[str]]:
    """Returns the rows of words, and the names of their columns if the file gives them."""
    rows = table.rows
    head = rows[: tables.MAX_TITLE_ROWS]
    if any(_has_count(row) for row in rows[-3:]):
        start = next((at for at, row in enumerate(head) if _has_count(row)), 0)
        return rows[start:], rows[start - 1].cells if start else []
    start, header = 0, []
    for at, row in enumerate(head):
        if find_column(row.cells, WORD_COLUMN) is not None and len(rows) > 1:
            start, header = at + 1, row.cells
            break
        if " " not in " ".join(row.cells):
            spaced = any(" " in later.cells[0] for later in rows[at:])
            gap = row.line > rows[at - 1].line + 1
            if at and not spaced and (gap or rows[0].cells[0].count(" ") > 1):
                start = at
            break
    if start and len(header) < 2:
        skipped = ", ".join(quote(row.cells[0]) for row in rows[:start])
        logging.getLogger(__name__).warning("%s: taking %s for a heading.", table.name, skipped)
    return rows[start:], header


def _has_count(row: Row) -> bool:
    return sum(map(bool, row.cells)) > 1 and any(map(is_number, row.cells))


def _rejoin(row: Row) -> Row:
    """Mends a name that was cut at its spaces: `new york 120`, or `120 new york`."""
    cells = row.cells
    if len(cells) < 3 or sum(map(is_number, cells)) > 1:
        return row
    if is_number(cells[0]):
        return Row(row.line, [cells[0], " ".join(cells[1:])])
    return Row(row.line, [" ".join(cells[:-1]), cells[-1]])


def _choose_columns(table: Table, rows: list[Row], header: list[str]) -> tuple[int, int | None]:
    """Returns the column of words, and that of counts."""
    sample = rows[: tables.SAMPLE_ROWS]
    width = max(len(row.cells) for row in sample)
    columns = {at: [row.cell(at) for row in sample] for at in range(width)}
    columns = {at: cells for at, cells in columns.items() if any(cells)}
    numeric = [at for at, cells in columns.items() if 2 * sum(map(is_number, cells)) > len(cells)]
    texts = [at for at in columns if at not in numeric]
    word = find_column(header, WORD_COLUMN)
    if word is None:
        full = [at for at in texts if all(columns[at])]
        if len(full) > 1 and not numeric:
            raise InputError(
                f"{table.name} has {len(full)} columns of text. Put one word on each line, or add "
                "a header row that calls one column `word`."
            )
        word = (texts or list(columns))[0]
    counts = [at for at in numeric if at != word]
    named = [at for at in counts if find_column(header[at : at + 1], _COUNT_COLUMN) is not None]
    unnamed = [
        at
        for at in counts
        if find_column(header[at : at + 1], ".*rank.*|id|index|no|year") is None
        and not (at < word and _counts_up(columns[at]))
    ]
    return word, next(iter(named + unnamed), None)


def _counts_up(cells: Sequence[str]) -> bool:
    """Returns whether a column is a rank or a row number."""
    numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 10]
    return len(numbers) > 1 and all(a < b for a, b in itertools.pairwise(numbers))
