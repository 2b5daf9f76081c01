"""Similarity, misspelling and morph test sets, in the forms in which they are published."""

import re

from kerakd.base.errors import InputError
from kerakd.readers import tables
from kerakd.readers.archives import PathLike
from kerakd.readers.tables import Row, Table, find_column, has_columns, is_number

_RATING = "simlex999|.*mean.*|.*(score|rating|similarity|relatedness).*|sim|gold"
_FIRST = "(word|term|sentence|text)(1|a)|w1"
_SECOND = "(word|term|sentence|text)(2|b)|w2"
_TYPED = "misspel(ling|t|led)(word)?|typo|(as)?typed|wrong|incorrect|error|mistake|input|source"
_MEANT = "correct(ion|ed)?(word|spelling)?|(as)?meant|right|fixed|intended|target|expected|word"
_MEN_TAG = re.compile(r"-[nvj]$")


def read_similarity(path: PathLike) -> list[tuple[str, str, float]]:
    """Returns pairs of words and their ratings.

    Unless a header names the columns, the words are the first two cells of text, and the rating is
    the first number after them. That reads SimLex-999, WordSim-353, MEN, RW, SimVerb-3500 and
    MTurk-771.
    """
    table = tables.read_table(path, ("\t", ";", ",", " "), lambda cells, _: _is_rated(cells))
    rows, header = table.body(_is_rated, lambda cells: has_columns(cells, _FIRST, _SECOND))
    first, second, rating = _rated_columns(table, rows, header)
    if len(header) == 2 and not has_columns(header, _FIRST):  # The first pair, with no rating.
        raise table.error(table.rows[-len(rows) - 1], "two words and a rating")
    width = len(header) if len(header) > 2 else min(len(row.cells) for row in rows)
    for row in rows:
        if not (row.cell(first) and row.cell(second)):
            raise table.error(row, "two words and a rating")
        # In `cat,dog,7,5` the rating would be read as 7.
        spilt = len(row.cells) > width and row.cell(rating + 1).isdigit()
        if spilt and table.delimiter == ",":
            raise table.error(row, "quotes round a rating that has a decimal comma")
    pairs = [(row.cells[first], row.cells[second]) for row in rows]
    if all(_MEN_TAG.search(word) for pair in pairs for word in pair):
        pairs = [(left[:-2], right[:-2]) for left, right in pairs]
    ratings = tables.read_numbers(table, rows, rating, counts=False)
    return [(*pair, value) for pair, value in zip(pairs, ratings, strict=True)]


def _is_rated(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return len(filled) > 2 and any(map(is_number, filled))


def _rated_columns(table: Table, rows: list[Row], header: list[str]) -> tuple[int, int, int]:
    texts, numbers = tables.column_kinds(rows)
    first, second = find_column(header, _FIRST), find_column(header, _SECOND)
    if len(texts) < 2 or not numbers:
        broken = next((row for row in rows if not _is_rated(row.cells)), rows[0])
        raise table.error(broken, "two words and a rating")
    if first is None or second is None:
        # WordSim-353's annotated form starts with a one-letter kind of relation.
        marked = len(texts) > 2 and all(len(row.cell(texts[0])) == 1 for row in rows)
        first, second = texts[marked : marked + 2]
    named = [at for at in numbers if has_columns(header[at : at + 1], _RATING)]
    return first, second, (named + [at for at in numbers if at > second] + numbers[::-1])[0]


def read_misspellings(path: PathLike) -> list[tuple[str, str]]:
    """Returns pairs of a word as typed and as meant.

    Reads two columns in that order, or named by a header (TOEFL-Spell); `typed->meant` lines
    (Wikipedia, codespell); `meant: typed typed` lines (Norvig); and `$meant` lines that are each
    followed by their misspellings (Birkbeck).
    """
    table = tables.read_table(path, ("\t", "->", ": ", ";", ",", " "), _is_pair)
    if table.rows[0].cells[0].startswith("$"):
        return _read_birkbeck(table)
    rows, typed, meant = _pair_columns(table)
    pairs = []
    for row in rows:
        left, right = row.cell(typed), row.cell(meant)
        if not (left and right) or (table.delimiter == " " and len(row.cells) > 2):
            raise table.error(row, "a word as typed, then as meant")
        if table.delimiter == ": ":
            slips = right.split("," if "," in right else None)
            pairs += [(slip.split("*")[0].strip(), left) for slip in slips if slip.strip()]
        else:
            # Of several corrections, the first is the likeliest.
            pairs.append((left, right.split(",")[0] if table.delimiter == "->" else right))
    return pairs


def _is_pair(cells: list[str], delimiter: str) -> float:
    if delimiter == " ":
        return 0.9 * (len(cells) == 2)
    return float(len(cells) > 1)


def _read_birkbeck(table: Table) -> list[tuple[str, str]]:
    pairs, meant = [], ""
    for row in table.rows:
        word = row.cells[0].replace("_", " ")
        if word.startswith("$"):
            meant = word[1:]
        elif meant != "?":  # The mark for a word that nobody could make out.
            pairs.append((word, meant))
    if not pairs:
        raise InputError(f"{table.name} has no misspellings under its $words.")
    return pairs


def _pair_columns(table: Table) -> tuple[list[Row], int, int]:
    """Returns the rows of pairs, the column as typed, and the column as meant."""
    rows, header = table.body(
        lambda cells: bool(_is_pair(cells, table.delimiter)),
        lambda cells: table.delimiter not in ("->", ": ") and has_columns(cells, _TYPED, _MEANT),
    )
    typed, meant = find_column(header, _TYPED), find_column(header, _MEANT)
    if typed is None or meant is None:
        texts, _ = tables.column_kinds(rows)
        if len(texts) != 2:
            raise table.error(rows[0], "two columns of words, or a header with `typed` and `meant`")
        typed, meant = texts
    kind = find_column(header, "type")
    if kind is not None and has_columns(header, "offsetspan"):
        # TOEFL-Spell's benchmark is its type M: single tokens that are not words.
        rows = [row for row in rows if row.cell(kind) == "M"] or rows
    return rows, typed, meant


def read_morphs(path: PathLike) -> list[tuple[str, list[list[str]]]]:
    """Returns each word with its accepted analyses, each a list of morphs that spell it.

    Analyses stand in further columns or have commas between them. Their morphs are parted by
    hyphens (`un-event-ful`) or, as in Morpho Challenge, by spaces, with or without labels
    (`un:un_p event:event_N ful:ful_s`).
    """
    table = tables.read_table(
        path,
        ("\t", ";", ",", ":", " "),
        lambda cells, mark: bool(cells and _analyses(cells, mark)),
    )
    rows, _ = table.body(
        lambda cells: bool(_analyses(cells, table.delimiter)),
        lambda cells: has_columns(cells, "words?|tokens?", "morph.*|segment.*|analys[ie]s.*"),
    )
    entries = []
    for row in rows:
        analyses = _analyses(row.cells, table.delimiter)
        if not analyses:
            raise table.error(row, "a word, then morphs that spell it (a segmentation, not labels)")
        entries.append((row.cells[0], analyses))
    return entries


def _analyses(cells: list[str], delimiter: str) -> list[list[str]]:
    """Returns a row's analyses, or none at all if any of them does not spell its word."""
    word, *rest = cells
    rest = [cell for cell in rest if cell]
    analyses = []
    for text in re.split(r", +|\t", (" " if delimiter == " " else "\t").join(rest)):
        # `\:` is a colon in a morph, and `~` is a morph with no letters.
        labelled = [re.split(r"(?<!\\):", part)[0].replace("\\:", ":") for part in text.split()]
        spaced = [morph for morph in labelled if morph not in ("", "~")]
        readings = [[spaced], [_cut_at_hyphens(word, part) for part in text.split()]]
        found = [each for each in readings if all("".join(morphs) == word for morphs in each)]
        if not found:
            return []
        analyses += found[0]
    return analyses


def _cut_at_hyphens(word: str, analysis: str) -> list[str]:
    """Cuts an analysis at each hyphen that is not one of the word's own."""
    morphs, done = [""], 0
    for char in analysis:
        if char == "-" and word[done : done + 1] != "-":
            morphs.append("")
        else:
            morphs[-1] += char
            done += 1
    return [morph for morph in morphs if morph]
