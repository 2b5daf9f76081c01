"""Dataclass fields that carry their own help text and bounds, and so can become flags."""

import dataclasses
import math
from collections.abc import Sequence
from typing import Any

from kerakd.base.errors import InputError


def option(
    default: Any,
    help: str,
    *,
    low: float = -math.inf,
    high: float = math.inf,
    choices: Sequence[str] = (),
) -> Any:
    """Declares a field of an `Options` class. The bounds are inclusive."""
    metadata = {"help": help, "low": low, "high": high, "choices": choices}
    return dataclasses.field(default=default, metadata=metadata)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Options:
    """Base of every configuration: checks each field against what `option` declared."""

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            for item in value if isinstance(value, tuple | list) else [value]:
                if rule := _broken_rule(item, field):
                    raise InputError(f"--{field.name} must be {rule}; got {item!r}.")


def _broken_rule(value: Any, field: dataclasses.Field) -> str:
    low, high, choices = (field.metadata[key] for key in ("low", "high", "choices"))
    if choices and value not in choices:
        return f"one of {', '.join(choices)}"
    if isinstance(value, int | float) and not (math.isfinite(value) and low <= value <= high):
        return f"at least {low:,}" if high == math.inf else f"from {low:,} to {high:,}"
    return ""
