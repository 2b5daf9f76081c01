"""Convolutions over characters, pooled into one vector per word."""

from collections.abc import Sequence

import keras
import numpy as np
from keras import ops

from kerakd.parts.tensors import Shape, Tensor


@keras.saving.register_keras_serializable("kerakd")
class CharCNN(keras.layers.Layer):
    """Finds the best match of each filter anywhere in a word (Kim et al. 2016).

        y[k] = tanh(max(0, max_i <x[i : i + width_k], H_k>) + b_k)

    Padding must be zeros. A window of pure padding scores 0, as it does in Kim's model; the
    floor applies that to every word, so that the result does not depend on the row's width.
    All widths run as one convolution, with the narrower kernels zero-extended.

    Shape: `(batch, characters, channels)` in, `(batch, sum(filters))` out.

    Args:
        filters: The number of filters of width 1, of width 2, and so on.
    """

    def __init__(self, filters: Sequence[int], **kwargs: object):
        super().__init__(**kwargs)
        self.filters = tuple(filters)

    def build(self, input_shape: Shape) -> None:
        self.kernels = [
            self.add_weight((width, input_shape[-1], count), "random_uniform", name=f"width{width}")
            for width, count in enumerate(self.filters, start=1)
        ]
        self.bias = self.add_weight((sum(self.filters),), "zeros", name="bias")

    def call(self, x: Tensor) -> Tensor:
        return self.activate(self.respond(x))

    def respond(self, x: Tensor) -> Tensor:
        """Returns each filter's match at each position, `(batch, 1, characters, filters)`."""
        widest = len(self.filters)
        padded = [
            # Not `ops.pad`, which the converter would leave to be done on every call.
            ops.concatenate([k.value, np.zeros((widest - k.shape[0], *k.shape[1:]), np.float32)])
            for k in self.kernels
        ]
        kernel = ops.concatenate(padded, axis=-1)
        x = ops.pad(x, [(0, 0), (0, widest - 1), (0, 0)])
        return ops.conv(ops.expand_dims(x, 1), ops.expand_dims(kernel, 0))

    def activate(self, matches: Tensor) -> Tensor:
        """Pools what `respond` returned."""
        return ops.tanh(ops.relu(ops.max(matches, axis=(1, 2))) + self.bias)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (input_shape[0], sum(self.filters))

    def get_config(self) -> dict[str, object]:
        return {**super().get_config(), "filters": self.filters}
