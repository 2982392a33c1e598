"""The papers' networks. Each takes one-hot windows and returns logits; softmax is left to the caller.

Splice sites: Thanapattheerakul et al. 2020, Table 1. Exon classes: Louadi et al. 2019, Figures 3 and 4.
"""

from collections.abc import Callable
from typing import Any

from splicevar.core.arrays import Array
from splicevar.core.errors import ModelError
from splicevar.models.backend import keras

layers = keras.layers


def _conv(filters: int, size: int, name: str) -> Any:
    return layers.Conv1D(filters, size, activation="relu", name=name)


def _dense(units: int, name: str) -> Any:
    return layers.Dense(units, activation="relu", name=name)


def _site_network(width: int, *stack: Any) -> Any:
    return keras.Sequential([keras.Input((width, 4)), *stack, layers.Dense(2, name="out", dtype="float32")])


def cnn_4(width: int) -> Any:
    return _site_network(
        width,
        *(_conv(70, 3, "conv1"), layers.Dropout(0.2)),
        *(_conv(100, 3, "conv2"), layers.Dropout(0.2)),
        *(_conv(100, 3, "conv3"), layers.MaxPool1D(2), layers.Dropout(0.2)),
        *(_conv(200, 3, "conv4"), layers.MaxPool1D(2), layers.Dropout(0.2)),
        *(layers.Flatten(), _dense(512, "dense"), layers.Dropout(0.2)),
    )


def cnn_3(width: int) -> Any:
    return _site_network(
        width,
        *(_conv(70, 9, "conv1"), layers.Dropout(0.2)),
        *(_conv(100, 7, "conv2"), layers.MaxPool1D(2), layers.Dropout(0.2)),
        *(_conv(150, 7, "conv3"), layers.MaxPool1D(2), layers.Dropout(0.2)),
        *(layers.Flatten(), _dense(512, "dense"), layers.Dropout(0.2)),
    )


def cnn_lstm(width: int) -> Any:
    return _site_network(
        width,
        *(_conv(320, 26, "conv1"), layers.MaxPool1D(13), layers.Dropout(0.2)),
        *(layers.Bidirectional(layers.LSTM(320, return_sequences=True), name="lstm"), layers.Dropout(0.5)),
        *(layers.Flatten(), _dense(925, "dense")),
    )


SITE_NETWORKS: dict[str, Callable[[int], Any]] = {"CNN_4": cnn_4, "CNN_3": cnn_3, "CNN_LSTM": cnn_lstm}


def exon_network(ends: tuple[str, ...], width: int, numbers: int, units: int, outputs: int) -> Any:
    """One convolution block for each of the exon's `ends`, joined with `numbers` plain features such as lengths."""
    inputs, features = {}, []
    for end in ends:
        x = inputs[end] = keras.Input((width, 4), name=end)
        for depth, (filters, size) in enumerate([(32, 7), (8, 4), (8, 3)], 1):
            x = layers.MaxPool1D(2)(layers.Dropout(0.2)(_conv(filters, size, f"{end}_conv{depth}")(x)))
        features.append(layers.Flatten()(x))
    if numbers:
        inputs["numbers"] = keras.Input((numbers,), name="numbers")
        features.append(inputs["numbers"])
    x = layers.Dropout(0.5)(_dense(units, "dense")(layers.Concatenate()(features)))
    return keras.Model(inputs, layers.Dense(outputs, name="out", dtype="float32")(x))


def get_arrays(network: Any) -> dict[str, Array]:
    return {f"{layer.name}/{i}": array for layer in network.layers for i, array in enumerate(layer.get_weights())}


def set_arrays(network: Any, arrays: dict[str, Array]) -> Any:
    def stored(name: str) -> Array:
        return arrays[name] if name in arrays else arrays[f"{name}.left"] @ arrays[f"{name}.right"]

    try:
        for layer in network.layers:
            layer.set_weights([stored(f"{layer.name}/{i}") for i in range(len(layer.weights))])
    except (KeyError, ValueError) as error:
        raise ModelError(f"the weights do not fit their architecture: {error}") from error
    return network
