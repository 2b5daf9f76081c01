"""Golden vectors: what Python gives for awkward inputs, and whether another host agrees."""

import dataclasses
import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from kerakd.base import text
from kerakd.base.arrays import cosines
from kerakd.base.errors import InputError
from kerakd.runtime.encoder import Encoder

Golden = Mapping[str, Any]

LEAST_COSINE = 0.999
TOLERANCE = 0.01
"""How far a gate, a boundary or a weight may be off, and a vector's length relative to itself."""

_FRACTIONS = ("gate", "boundary", "weight", "known")
_SUGGESTED_SHARE = 0.2  # The graph suggests a word that has more than this.
_FAMILY = "👩\u200d👩\u200d👧"

WORDS = (
    *("", " ", "a", "the", "The", "walking", "uneventfully", "misunderstandings"),
    *("recieve", "definately", "looooove", "sku-1041", "don't", "don’t", "__proto__"),
    *("caf\xe9", "cafe\u0301", "re\u0301sume\u0301s", "\u0301", "한국어", "\u1112\u1161\u11ab"),
    *("ΟΔΟΣ", "οδος", "ᾈ", "İstanbul", "I\u0307", "ıI", "Straße", "STRAẞE", "\u01f0", "Привет"),
    *("unﬁnished", "Ｗａｌｋ", "x²", "ﷺ", "हिन्दी", "中文"),
    *("😀", _FAMILY, f"un{_FAMILY}ing", "👍🏽", "🇳🇴🇸🇪", "𝐛𝐨𝐥𝐝", "𐐀𐐨", "𠮷野家", "\U0010ffff"),
    *("new\xa0york", "\xa0", " pad ", "a\0b", "\ufeffmark"),
    *("unreasonableness" * 2, "unreasonableness" * 2 + "s", "ß" * 17, "a" + "😀" * 40),
    "antidisestablishmentarianism" * 3,
)
TEXTS = (
    *("", " \t\r\n", "?!… ''", "word", "The quick brown fox jumps over the lazy dog."),
    *("turn of the notifcations", "the the the cat", "new\xa0york\u202fcity\u3000hall\u200bway"),
    *("'Tis the dogs' ‘bone’, don’t ''touch''", "e-mail a_b/c\\d[e]^f 3.14 $5 €5"),
    *("Caf\xe9 cafe\u0301 STRASSE Straße", "İSTANBUL ΟΔΟΣ οδος", "ﬁne Ｗｉｄｅ，ｔｅｘｔ ½ ´"),
    *(
        f"my {_FAMILY} 😀😀 𠮷野家 𝐛𝐨𝐥𝐝",
        "你好，世界。「引用」 مرحبا، عالم",
        "constructor __proto__",
    ),
    *("\ufeffone\x1ftwo\x85three\u2028four\0five soft\xadhyphen", "so " + "very" * 20 + " long"),
)


@dataclasses.dataclass(frozen=True)
class Agreement:
    """How a host's answers compare with golden ones.

    Attributes:
        fields: The fields that the host gave, and so were compared.
        least_cosine: Of any vector with the golden one.
        largest_gap: Between any gate, boundary or weight and the golden one.
        problems: A line for each answer that is wrong.
    """

    fields: tuple[str, ...]
    least_cosine: float
    largest_gap: float
    problems: tuple[str, ...]

    def __str__(self) -> str:
        summary = (
            f"{len(self.problems)} wrong; least cosine {self.least_cosine:.6f}; "
            f"largest gap {self.largest_gap:.4f}; compared {', '.join(self.fields)}"
        )
        return "\n".join([*self.problems, summary])


def golden_vectors(encoder: Encoder) -> Golden:
    """Returns a model's answers for `WORDS` and `TEXTS`, laid out as docs/format.md says."""
    split = text.Splitter(encoder.metadata.separators, encoder.metadata.apostrophes)
    words = [_word(encoder, *pair) for pair in zip(WORDS, encoder.embed(WORDS), strict=True)]
    texts = []
    for given, vector in zip(TEXTS, encoder.embed_text(TEXTS), strict=True):
        pieces = split(encoder.normalise(given))
        codes = text.pack(pieces).tolist()
        texts.append({"input": given, "split": pieces, "codes": codes, "vector": _brief(vector)})
    return {"fingerprint": encoder.metadata.fingerprint, "words": words, "texts": texts}


def to_json(golden: Golden) -> str:
    """Returns a line for each input. It is ASCII, so that no editor can recompose an accent."""
    words, texts = (
        ",\n".join(json.dumps(case, separators=(",", ":")) for case in golden[kind])
        for kind in ("words", "texts")
    )
    fingerprint = json.dumps(golden["fingerprint"])
    return f'{{"fingerprint":{fingerprint},\n"words":[\n{words}\n],\n"texts":[\n{texts}\n]}}\n'


def compare(golden: Golden, answers: Golden) -> Agreement:
    """Compares every field that `answers` has. It has the layout of `golden`, and its inputs.

    Raises:
        InputError: If the answers are for another model or for other inputs.
    """
    if answers["fingerprint"] != golden["fingerprint"]:
        raise InputError(
            f"The answers must be for model {golden['fingerprint']}; "
            f"got {answers['fingerprint']}. Generate them again."
        )
    pairs: list[tuple[Golden, Golden]] = []
    for kind in ("words", "texts"):
        if [case["input"] for case in answers[kind]] != [case["input"] for case in golden[kind]]:
            raise InputError(f"The answers are for other {kind}. Generate them again.")
        pairs += zip(golden[kind], answers[kind], strict=True)

    fields, agreements, gaps, problems = set(), [1.0], [0.0], []
    for wanted, found in pairs:
        for field in sorted(found.keys() - {"input", "borderline"}):
            fields.add(field)
            ours, theirs = wanted[field], found[field]
            detail = f"expected {ours!a}, got {theirs!a}"
            if field != "vector" and field not in _FRACTIONS:
                right = ours == theirs or field in wanted.get("borderline", ())
            elif np.shape(ours) != np.shape(theirs):
                right, detail = False, f"expected {np.size(ours)} numbers, got {np.size(theirs)}"
            elif field == "vector":
                ours, theirs = np.array(ours, float), np.array(theirs, float)
                length, other = np.linalg.norm([ours, theirs], axis=1)
                agreements.append(float(cosines(ours, theirs)) if length else 1.0)
                right = agreements[-1] >= LEAST_COSINE and abs(other - length) <= TOLERANCE * length
                detail = f"cosine {agreements[-1]:.4f}, length {other:.4g} for {length:.4g}"
            else:
                gaps.append(float(np.abs(np.array(ours, float) - np.array(theirs, float)).max()))
                right, detail = gaps[-1] <= TOLERANCE, f"off by {gaps[-1]:.4f}"
            if not right:
                problems.append(f"{field} of {wanted['input']!a}: {detail}")
    if not fields:
        raise InputError("The answers hold only their inputs. Add a vector, or codes, to each.")
    return Agreement(tuple(sorted(fields)), min(agreements), max(gaps), tuple(problems))


def _word(encoder: Encoder, word: str, vector: np.ndarray) -> dict[str, Any]:
    out = {name: values[0] for name, values in encoder.outputs([word]).items()}
    explanation = encoder.explain(word)
    # A choice that rounding could tip may fall either way on another processor.
    second, first = np.sort(np.r_[0, out["shares"]])[-2:]
    tied = first > _SUGGESTED_SHARE and first - second <= TOLERANCE
    borderline = {
        "morphs": _near(np.array(explanation.boundary or ()), encoder.metadata.morph_threshold),
        "suggestion": tied or _near(out["shares"], _SUGGESTED_SHARE),
    }
    return {
        "input": word,
        "codes": text.pack([encoder.normalise(word)])[0].tolist(),
        "morphs": None if explanation.pieces is None else list(explanation.pieces),
        "suggestion": explanation.suggestion,
        "borderline": [field for field, close in borderline.items() if close],
        **{name: out[name].astype(float).round(4).tolist() for name in _FRACTIONS},
        "vector": _brief(vector),
    }


def _near(values: np.ndarray, threshold: float) -> bool:
    return bool((np.abs(values - threshold) <= TOLERANCE).any())


def _brief(vector: np.ndarray) -> list[float]:
    """Returns numbers that print briefly: four digits of the largest, whatever its scale."""
    digits = 3 - int(np.floor(np.log10(np.abs(vector).max() or 1)))
    return vector.astype(float).round(digits).tolist()
