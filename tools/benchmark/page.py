"""Turns the measurements into Markdown, and puts that into a page."""

import datetime
import importlib.metadata
import os
import platform
import re
from collections.abc import Sequence
from pathlib import Path

import kerakd
from kerakd.analysis import figures
from kerakd.base import files
from tools import pages
from tools.benchmark import quality
from tools.benchmark.bench import TARGETS, BenchmarkOptions, Row

Results = dict[str, dict[int, list]]
"""What each group yielded, by the number of threads."""

SECTION = "results"
_PACKAGES = ("ai-edge-litert", "fasttext-wheel", "gensim", "model2vec", "numpy", "torch")
_SECTIONS = {
    "Targets": TARGETS,
    "Few and many items": ["sizes"],
    "Warm caches": ["warm"],
    "Short and long words": ["lengths"],
    "The file alone": ["signature"],
    "Commands": ["commands"],
    "Growth": ["growth"],
}


def markdown(results: Results, options: BenchmarkOptions) -> str:
    """Returns a line on the conditions, and a table for each section that was measured."""
    parts = [_conditions(options)]
    for title, groups in _SECTIONS.items():
        if measured := [results[group] for group in groups if group in results]:
            parts += [f"### {title}", _comparison(measured)]
    if points := _points(results):
        cells = [[p.name, f"{p.score:.1f}", _mb(p.megabytes), _time(p.seconds)] for p in points]
        header = ["System", "Word similarity", "Size", "Time a word, on sentences"]
        parts += ["### Quality against size and speed", _table(header, cells)]
    return "\n\n".join(parts)


def write_page(path: Path, results: Results, options: BenchmarkOptions) -> None:
    """Replaces the page's results, and writes the plot beside it."""
    body = markdown(results, options)
    if points := _points(results):
        picture = path.with_suffix(".png")
        files.write_bytes(picture, figures.to_png(quality.plot(points)))
        body += f"\n\n![Word similarity against size and against time]({picture.name})"
    pages.fill(path, SECTION, body)


def _points(results: Results) -> list[quality.Point]:
    return next(iter(results.get("quality", {}).values()), [])


def _conditions(options: BenchmarkOptions) -> str:
    about, encoder = Path("/proc/cpuinfo"), kerakd.load(options.model)
    named = re.search(r"model name\s*: (.*)", about.read_text() if about.exists() else "")
    installed = (p for name in _PACKAGES for p in importlib.metadata.distributions(name=name))
    versions = ", ".join(sorted({f"{p.name} {p.version}" for p in installed}))
    return (
        f"Measured on {datetime.date.today()} with {encoder.path.name} "
        f"(`{encoder.metadata.fingerprint}`), in {'processor' if options.cpu_time else 'elapsed'} "
        f"time, on {os.cpu_count()} cores of {named[1] if named else platform.machine()}.\n"
        f"Each figure is the median of {options.rounds} turns.\n"
        f"Python {platform.python_version()}, {versions}."
    )


def _comparison(groups: Sequence[dict[int, list[Row]]]) -> str:
    """A row for each piece of work. Its verdict is for the first number of threads."""
    _, *others = groups[0]
    header = ["Work", "kerakd", "Against", "Ratio", "Verdict"]
    header += [f"{count} threads: kerakd, ratio" for count in others]
    cells = []
    for group in groups:
        for row, *again in zip(*group.values(), strict=True):
            against = f"{row.peer}: {_amount(row, row.theirs)}" if row.peer else ""
            ours = _amount(row, row.ours) + ("" if row.unit in ("MB", "run") else f" a {row.unit}")
            more = [", ".join(filter(None, [_amount(r, r.ours), _ratio(r)])) for r in again]
            cells.append([row.work, ours, against, _ratio(row), _verdict(row), *more])
    return _table(header, cells)


def _verdict(row: Row) -> str:
    verdicts = []
    if row.target:
        met = row.theirs / row.ours >= row.target
        verdicts.append(f"meets {row.target:.3g}x" if met else f"**misses {row.target:.3g}x**")
    if row.peer and row.theirs < row.ours and row.peer != "a tenth":
        verdicts.append(f"**{row.peer} wins**")
    return "; ".join(verdicts)


def _ratio(row: Row) -> str:
    return f"{_round(row.theirs / row.ours)}x" if row.peer else ""


def _amount(row: Row, value: float) -> str:
    return _mb(value) if row.unit == "MB" else _time(value)


def _mb(megabytes: float) -> str:
    return f"{_round(megabytes)} MB"


def _time(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{_round(scale * seconds)} {unit}"


def _round(value: float) -> str:
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def _table(header: list[str], rows: list[list[str]]) -> str:
    """Leaves out any column that is empty."""
    columns = [column for column in zip(header, *rows, strict=True) if any(column[1:])]
    top, *body = zip(*columns, strict=True)
    return pages.table(top, body)
