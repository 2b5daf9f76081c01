"""The largest inputs that kerakd reads. Each is well above real use; docs/inputs.md lists them."""

from kerakd.base.errors import InputError

MAX_WORDS = 10_000_000
MAX_WIDTH = 16_384
MAX_LINE_CHARS = 10_000_000
MAX_UNPACKED_BYTES = 64 * 10**9

MAX_EXPANSION = 100
"""Text packs to about a third. An archive that grows far more than that is a bomb."""

FREE_UNPACKED_BYTES = 250 * 10**6
"""Any archive may unpack to this much, however small it is."""


def check_words(source: object, count: int) -> None:
    """Refuses a source that has, or says that it has, too many words."""
    if count > MAX_WORDS:
        raise InputError(
            f"{source}: the limit is {MAX_WORDS:,} words; found {count:,} or more. "
            "Keep the commonest."
        )


def check_width(source: object, width: int) -> None:
    """Refuses vectors that are empty or too wide."""
    if not 1 <= width <= MAX_WIDTH:
        raise InputError(f"{source}: vectors must be 1 to {MAX_WIDTH:,} wide; found {width:,}.")


def unpacked_limit(packed_bytes: int) -> int:
    """Returns the most bytes that an archive of the given size may unpack to."""
    return min(MAX_UNPACKED_BYTES, max(FREE_UNPACKED_BYTES, MAX_EXPANSION * packed_bytes))
