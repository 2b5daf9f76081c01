"""What an encoder file says about itself. docs/format.md describes each field."""

import dataclasses
import json
from typing import Any, Self

from kerakd.base.errors import InputError

FORMAT_VERSION = 1
ENTRY_NAME = "kerakd"
"""The name of the TFLite metadata entry that holds the JSON."""


@dataclasses.dataclass(frozen=True, kw_only=True)
class Metadata:
    """The JSON inside an encoder file."""

    format_version: int = FORMAT_VERSION
    fingerprint: str = ""
    dim: int
    max_chars: int
    unit_length: bool
    cased: bool
    replacements: dict[str, str]
    separators: str
    apostrophes: str
    widths: list[int]
    vocabulary_size: int
    has_lexicon: bool
    has_morphs: bool
    morph_threshold: float
    teacher: str = ""
    words: str = ""
    licences: dict[str, str] = dataclasses.field(default_factory=dict)
    scores: dict[str, Any] = dataclasses.field(default_factory=dict)

    def to_json(self) -> bytes:
        """Returns one line of ASCII JSON that starts with the format version."""
        return json.dumps(dataclasses.asdict(self), separators=(",", ":")).encode() + b"\n"

    @classmethod
    def from_json(cls, data: bytes, source: str) -> Self:
        """Parses the JSON of the file named `source`, ignoring fields that were added later."""
        fields = json.loads(data)
        if fields["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{source} has format version {fields['format_version']}, and this kerakd reads "
                f"up to {FORMAT_VERSION}. Upgrade kerakd."
            )
        return cls(**{field.name: fields[field.name] for field in dataclasses.fields(cls)})
