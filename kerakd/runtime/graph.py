"""An encoder file as LiteRT sees it: metadata, and signatures to call."""

import contextlib
import struct
from collections.abc import Sequence

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, SignatureRunner

from kerakd.base.errors import InputError
from kerakd.base.metadata import ENTRY_NAME, Metadata


def read_metadata(content: bytes, source: str) -> Metadata:
    """Returns the metadata in the bytes of the file named `source`."""
    if content.startswith(b"version https://git-lfs"):
        raise InputError(f"{source} is a Git LFS pointer, not a model. Run `git lfs pull`.")
    if not schema.Model.ModelBufferHasIdentifier(content[:8].ljust(8), 0):
        raise InputError(f"{source} is not a TFLite file. Pass a run's encoder.tflite.")
    try:
        model = schema.Model.GetRootAs(content)
        for entry in map(model.Metadata, range(model.MetadataLength())):
            if entry.Name() == ENTRY_NAME.encode():
                data = model.Buffers(entry.Buffer()).DataAsNumpy().tobytes()
                return Metadata.from_json(data, source)
    except InputError:
        raise
    except (struct.error, AttributeError, IndexError, KeyError, TypeError, ValueError):
        raise _damaged(source) from None
    raise InputError(f"{source} is a TFLite model, but kerakd did not write it.")


class Graph:
    """Calls the signatures of a TFLite model, from any number of threads.

    An interpreter serves one call at a time, so there are as many as calls ever overlapped.
    """

    def __init__(self, content: bytes, source: str, threads: int):
        self._content, self._threads = content, threads
        try:
            self._idle = [self._open()]
        except (RuntimeError, ValueError):
            raise _damaged(source) from None

    def run(
        self, signature: str, inputs: np.ndarray, chunk: int, names: Sequence[str] = ()
    ) -> dict[str, np.ndarray]:
        """Returns the outputs in `names`, or all, computing `chunk` rows at a time."""
        runners = None
        with contextlib.suppress(IndexError):
            runners = self._idle.pop()
        runners = runners or self._open()
        runner, key = runners[signature]
        if len(inputs) <= chunk:
            outputs = runner(**{key: inputs})
        else:
            outputs = {}
            for start in range(0, len(inputs), chunk):
                # The last chunk overlaps the one before, since a new size costs a new plan.
                rows = slice(min(start, len(inputs) - chunk), start + chunk)
                part = runner(**{key: inputs[rows]})
                for name in names or part:
                    if not start:
                        shape = (len(inputs), *part[name].shape[1:])
                        outputs[name] = np.empty(shape, part[name].dtype)
                    outputs[name][rows] = part[name]
        self._idle.append(runners)
        return outputs

    def _open(self) -> dict[str, tuple[SignatureRunner, str]]:
        interpreter = Interpreter(model_content=self._content, num_threads=self._threads)
        return {
            name: (interpreter.get_signature_runner(name), ends["inputs"][0])
            for name, ends in interpreter.get_signature_list().items()
        }


def _damaged(source: str) -> InputError:
    return InputError(f"{source} is cut short or damaged. Copy or export it again.")
