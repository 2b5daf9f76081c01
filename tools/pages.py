"""Puts measured tables into the pages under docs/."""

from pathlib import Path

from kerakd.base import files

DOCS = Path(__file__).parents[1] / "docs"


def table(header, rows):
    """Returns a Markdown table."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in lines)


def fill(path, name, body):
    """Replaces what a page has between `<!-- name -->` and `<!-- /name -->`."""
    start, end = f"<!-- {name} -->", f"<!-- /{name} -->"
    head, rest = path.read_text("utf-8").split(start)
    files.write_text(path, f"{head}{start}\n{body}\n{end}{rest.split(end)[1]}")
