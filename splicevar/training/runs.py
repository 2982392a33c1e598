"""A training run that is resumed, or skipped, when the same command is given again."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from splicevar.core.arrays import Array
from splicevar.core.errors import ModelError
from splicevar.genome.reference import Reference
from splicevar.models.weights import Weights


@dataclass(frozen=True)
class Run:
    path: Path
    """Of the weights that it writes."""
    record: dict[str, Any]

    @classmethod
    def of(
        cls, path: Path, recipe: dict[str, Any], held_out: list[str], reference: Reference, data: list[Array]
    ) -> "Run":
        """Two runs are the same if all these are."""
        record = {"recipe": recipe, "held_out": held_out, "fasta": reference.fasta_name, "gtf": reference.gtf_name}
        identity = hashlib.sha256(repr(record).encode() + b"".join(array.tobytes() for array in data))
        path.parent.mkdir(parents=True, exist_ok=True)
        return cls(path, record | {"run": identity.hexdigest()[:12]})

    @property
    def checkpoint(self) -> Path:
        return self.path.with_name(f".{self.path.stem}.{self.record['run']}.checkpoint")

    def finished(self) -> dict[str, float] | None:
        """Its metrics, if it has been done."""
        with suppress(ModelError, FileNotFoundError):
            if (record := Weights.load(self.path).record).get("run") == self.record["run"]:
                return dict(record["metrics"])
        return None

    def finish(self, weights: Weights, command: str, metrics: dict[str, float]) -> dict[str, float]:
        Weights(weights.arrays, weights.record | self.record | {"command": command, "metrics": metrics}).save(self.path)
        self.checkpoint.unlink(missing_ok=True)
        return metrics
