"""Runs a golden file's code points on whichever runtime is installed, and prints the answers.

    python tools/run_golden.py MODEL GOLDEN xnnpack|plain > answers.json

It needs only NumPy and tflite-runtime or LiteRT, so that it can run where kerakd cannot.
`python -m kerakd.golden --compare=answers.json` judges the result.
"""

import json
import sys
from pathlib import Path

import numpy as np

try:
    from tflite_runtime.interpreter import Interpreter, OpResolverType
except ImportError:
    from ai_edge_litert.interpreter import Interpreter, OpResolverType

RESOLVERS = {
    "xnnpack": OpResolverType.AUTO,
    "plain": OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
}


def main(model: str, golden_file: str, kernels: str) -> None:
    """Prints the answers. Words share one batch, and each text is a batch of another size."""
    content, golden = Path(model).read_bytes(), json.loads(Path(golden_file).read_bytes())
    metadata = json.loads(content[content.index(b'{"format_version":') :].split(b"\n", 1)[0])
    interpreter = Interpreter(model, experimental_op_resolver_type=RESOLVERS[kernels])
    embed = interpreter.get_signature_runner("embed")

    codes = np.array([case["codes"] for case in golden["words"]], np.int32)
    out = embed(codes=codes)
    check_other_signatures(interpreter, codes, out)
    words = []
    for row, case in enumerate(golden["words"]):
        numbers = ("vector", "weight", "known", "gate", "boundary")
        answer = {name: out[name][row].tolist() for name in numbers}
        suggestion = "".join(map(chr, filter(None, out["suggestion"][row])))
        words.append({"input": case["input"], "suggestion": suggestion or None, **answer})

    texts = []
    for case in golden["texts"]:
        out = embed(codes=np.array(case["codes"] or [[0] * metadata["max_chars"]], np.int32))
        total = out["weight"] @ out["vector"]
        divisor = np.linalg.norm(total) if metadata["unit_length"] else out["weight"].sum()
        texts.append({"input": case["input"], "vector": (total / (divisor or 1)).tolist()})
    json.dump({"fingerprint": metadata["fingerprint"], "words": words, "texts": texts}, sys.stdout)


def check_other_signatures(interpreter: Interpreter, codes: np.ndarray, full: dict) -> None:
    """Exits unless each shortcut gives what `embed` did, and `spell` gives known words."""
    signatures = interpreter.get_signature_list()
    for name in signatures.keys() - {"embed", "spell"}:
        kind, width = name.split("_")
        fits = ~codes[:, int(width) :].any(axis=1)
        found = interpreter.get_signature_runner(name)(codes=codes[fits, : int(width)])["vector"]
        stored, composed = full["vector"] * full["known"][:, None], full.get("composed")
        wanted = stored if kind == "lookup" else full["vector"] if composed is None else composed
        errors, lengths = (np.linalg.norm(x, axis=1) for x in (found - wanted[fits], wanted[fits]))
        if not (errors <= 0.045 * lengths).all():  # The distance at a cosine of 0.999.
            sys.exit(f"{name} differs from embed.")
    spelt = interpreter.get_signature_runner("spell")(rows=np.arange(2, dtype=np.int32))["codes"]
    known = interpreter.get_signature_runner("embed")(codes=spelt)["known"]
    if "composed" in full and not known.all():
        sys.exit("spell gives words that embed does not know.")


if __name__ == "__main__":
    if len(sys.argv) != 4 or sys.argv[3] not in RESOLVERS:
        sys.exit(__doc__)
    main(*sys.argv[1:])
