"""Edits to a converted TFLite model that the converter has no settings for."""

import hashlib

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.tools import flatbuffer_utils

from kerakd.base.metadata import ENTRY_NAME, Metadata

_LARGE = 8_192
"""Smaller weights stay float32: they decide the gates, on which all runtimes must agree."""

_INT8_DENSE_VERSION = 9
"""Takes float inputs and int8 weights. Per-channel weights would need 12, which old apps lack."""


def tune(converted: bytes, int8: bool) -> bytes:
    """Returns a model that is smaller and runs in browsers too, with int8 weights if asked."""
    model = flatbuffer_utils.read_model_from_bytearray(bytearray(converted))
    _put_first(model, b"embed")
    if int8:
        _quantise(model)
    for graph in model.subgraphs:
        ends = {*graph.inputs, *graph.outputs}
        for index, tensor in enumerate(graph.tensors):
            # LiteRT.js refuses a dynamic batch; the other runtimes resize without being told.
            tensor.shapeSignature = None
            if index not in ends:
                tensor.name = None
            if tensor.quantization is not None and tensor.quantization.scale is None:
                tensor.quantization = None
    model.metadata = [entry for entry in model.metadata if entry.name == b"min_runtime_version"]
    _share_buffers(model)
    return bytes(flatbuffer_utils.convert_object_to_bytearray(model))


def fingerprint(graph: bytes) -> str:
    """Returns a name for a model without its metadata, which changes whenever a vector may."""
    return hashlib.sha256(graph).hexdigest()[:16]


def with_metadata(graph: bytes, metadata: Metadata) -> bytes:
    """Returns a model from `tune` with its metadata inside."""
    model = flatbuffer_utils.read_model_from_bytearray(bytearray(graph))
    entry, buffer = schema.MetadataT(), schema.BufferT()
    entry.name, entry.buffer = ENTRY_NAME, len(model.buffers)
    buffer.data = np.frombuffer(metadata.to_json(), np.uint8)
    model.metadata = [*(model.metadata or []), entry]
    model.buffers.append(buffer)
    return bytes(flatbuffer_utils.convert_object_to_bytearray(model))


def _put_first(model: schema.ModelT, key: bytes) -> None:
    """Makes a signature the main graph, which hosts run unless they name another."""
    model.signatureDefs.sort(key=lambda signature: signature.signatureKey != key)
    # With no control flow, nothing but its signature refers to a subgraph.
    model.subgraphs = [model.subgraphs[entry.subgraphIndex] for entry in model.signatureDefs]
    for index, signature in enumerate(model.signatureDefs):
        signature.subgraphIndex = index


def _quantise(model: schema.ModelT) -> None:
    """Applies dynamic-range quantisation to the large dense kernels.

    The convolutions stay float32: they are small, and the saturated units of a character LM
    magnify their rounding errors.
    """
    for graph in model.subgraphs:
        for operator in graph.operators:
            code = model.operatorCodes[operator.opcodeIndex]
            if code.builtinCode != schema.BuiltinOperator.FULLY_CONNECTED:
                continue
            kernel = graph.tensors[operator.inputs[1]]
            if kernel.type == schema.TensorType.FLOAT32 and np.prod(kernel.shape) >= _LARGE:
                values, buffer = (
                    model.buffers[kernel.buffer].data.view(np.float32),
                    schema.BufferT(),
                )
                scale = max(float(np.abs(values).max()), 1e-12) / 127
                buffer.data = np.round(values / scale).astype(np.int8).view(np.uint8)
                kernel.type, kernel.buffer = schema.TensorType.INT8, len(model.buffers)
                model.buffers.append(buffer)
                kernel.quantization = schema.QuantizationParametersT()
                kernel.quantization.scale, kernel.quantization.zeroPoint = [scale], [0]
                operator.builtinOptions.asymmetricQuantizeInputs = True
                code.version = max(code.version, _INT8_DENSE_VERSION)


def _share_buffers(model: schema.ModelT) -> None:
    """Keeps one copy of each buffer that is in use. The first is the empty one, by convention."""
    old, numbers = model.buffers, {b"": 0}
    model.buffers = [schema.BufferT()]
    for user in [*(t for graph in model.subgraphs for t in graph.tensors), *model.metadata]:
        buffer = old[user.buffer]
        content = b"" if buffer.data is None else bytes(buffer.data)
        if content not in numbers:
            numbers[content] = len(model.buffers)
            model.buffers.append(buffer)
        user.buffer = numbers[content]
