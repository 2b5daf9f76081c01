"""Checks on what callers pass to the Python API."""

from collections.abc import Iterable

from kerakd.base.errors import InputError

_PLAIN = frozenset([str])


def as_strings(items: Iterable[str]) -> list[str]:
    """Returns a list, generator, array or column of strings as a list of plain strings."""
    if type(items) is list:
        if len(items) == 1 and type(items[0]) is str:  # The commonest call, and the shortest.
            return items
        listed = items
    elif isinstance(items, str | bytes) or not isinstance(items, Iterable):
        raise InputError(f"Expected a list of strings; got one {type(items).__name__}.")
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
