"""Puts measured tables into the pages under docs/."""

from pathlib import Path

from kerakd.base import files
from kerakd.base.errors import InputError

DOCS = Path(__file__).parents[1] / "docs"


def table(header, rows):
    """Returns a Markdown table."""
    lines = [header, ["---"] * len(header), *rows]
    cells = ([str(cell).replace("|", "&#124;") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def split(path, name):
    """Returns what a page has up to `<!-- name -->`, and from `<!-- end of name -->` on."""
    start, end = f"<!-- {name} -->", f"<!-- end of {name} -->"
    head, _, rest = path.read_text("utf-8").partition(start)
    _, found, tail = rest.partition(end)
    if not found:
        raise InputError(f"{path} must hold the lines {start} and {end}. Add them.")
    return head + start, end + tail


def fill(path, name, body):
    """Replaces what lies between the marks that `split` looks for."""
    head, tail = split(path, name)
    files.write_text(path, f"{head}\n\n{body}\n\n{tail}")
