"""Checks on what callers pass to the Python API."""

import numbers
from collections.abc import Iterable

from kerakd.base.errors import InputError

_PLAIN = frozenset([str])


def as_strings(items: Iterable[str]) -> list[str]:
    """Returns a list, generator, array or column of strings as a list of plain strings."""
    if type(items) is list:
        listed = items
    elif isinstance(items, str | bytes) or not isinstance(items, Iterable):
        raise InputError(f"Expected a list of strings; got one {type(items).__name__}.")
    elif getattr(items, "ndim", 1) != 1:  # A DataFrame would yield the names of its columns.
        raise InputError(
            f"Expected one column of strings; got a {type(items).__name__} of shape "
            f'{getattr(items, "shape", "")}. Pass a column, such as frame["text"].'
        )
    else:
        listed = list(items)
    if _PLAIN.issuperset(map(type, listed)):
        return listed
    for at, item in enumerate(listed):
        if not isinstance(item, str):
            raise InputError(
                f"Expected strings; item {at} is {item!r:.40}. If pandas read them, pass it "
                "keep_default_na=False and dtype=str."
            )
    return list(map(str, listed))


def as_count(name: str, value: object, least: int = 1) -> int:
    """Returns the argument called `name` as an int, if it is a whole number from `least` up."""
    if not isinstance(value, numbers.Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number from {least} up; got {value!r:.40}.")
    return int(value)
