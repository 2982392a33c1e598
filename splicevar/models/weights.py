"""The weights format: plain arrays in safetensors files, with a version and a record of how they were made."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from splicevar.core.arrays import Array
from splicevar.core.errors import ModelError
from splicevar.core.files import replacing

FORMAT = 2


def check_format(path: Path, record: dict[str, Any]) -> None:
    if record["format"] > FORMAT:
        raise ModelError(f"{path} has format {record['format']}, newer than this splicevar reads; upgrade splicevar")


@dataclass(frozen=True)
class Weights:
    """Arrays are named `layer/index`, with Keras' shapes. A kernel may be two factors, `.left` and `.right`."""

    arrays: dict[str, Array]
    record: dict[str, Any]
    """Architecture, window, command and metrics."""

    @classmethod
    def load(cls, path: Path) -> "Weights":
        try:
            with safe_open(path, "np") as file:
                record = json.loads((file.metadata() or {})["splicevar"])
                check_format(path, record)
                arrays = {name: file.get_tensor(name).astype(np.float32) for name in file.keys()}  # noqa: SIM118
        except (SafetensorError, KeyError, ValueError) as error:
            raise ModelError(f"{path} is not a splicevar weights file, or is damaged: {error}") from error
        if not all(np.isfinite(array).all() for array in arrays.values()):
            raise ModelError(f"{path} holds numbers that are not finite; train it again")
        return cls(arrays, record)

    def rounded(self) -> "Weights":
        """As they will be after saving, so that metrics describe the stored model."""
        return Weights({name: a.astype(np.float16).astype(np.float32) for name, a in self.arrays.items()}, self.record)

    def save(self, path: Path) -> None:
        arrays = {name: np.ascontiguousarray(array, np.float16) for name, array in self.arrays.items()}
        record = json.dumps({**self.record, "format": FORMAT})
        with replacing(path) as draft:
            draft.write_bytes(safetensors.numpy.save(arrays, {"splicevar": record}))

    def of(self, prefix: str) -> dict[str, Array]:
        """The arrays of one network, such as `donor`."""
        start = f"{prefix}/"
        return {name.removeprefix(start): array for name, array in self.arrays.items() if name.startswith(start)}
