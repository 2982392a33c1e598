"""The training loop of the site and context networks, which resumes where it was interrupted."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from llvmlite.binding import get_host_cpu_features
from tqdm import tqdm

from splicevar.core.arrays import Array
from splicevar.core.errors import ModelError
from splicevar.core.files import replacing
from splicevar.models.backend import has_gpu, keras

CHECKPOINT_SECONDS = 60
Batch = tuple[Any, Array]


@contextmanager
def mixed_precision(recurrent: bool) -> Iterator[None]:
    """Networks built in this block compute in 16 bits, where that is faster: on a CPU, only convolutions are."""
    bfloat16 = get_host_cpu_features().get("avx512bf16") and not recurrent
    policy = "mixed_float16" if has_gpu() else "mixed_bfloat16" if bfloat16 else "float32"
    keras.config.set_dtype_policy(policy)
    try:
        yield
    finally:
        keras.config.set_dtype_policy("float32")


def adam(steps: int) -> Any:
    warmup = steps // 25
    rate = keras.optimizers.schedules.CosineDecay(1e-4, steps - warmup, warmup_target=2e-3, warmup_steps=warmup)
    return keras.optimizers.AdamW(rate, weight_decay=0.03)


def paper_sgd(steps: int) -> Any:
    """The paper's 30 epochs at a rate of 0.05, lowered every 5. It names no factor; this halves it."""
    rate = keras.optimizers.schedules.ExponentialDecay(0.05, max(steps // 6, 1), 0.5, staircase=True)
    return keras.optimizers.SGD(rate, momentum=0.9, nesterov=True)


def fit(
    model: Any, batch: Callable[[int], Batch], steps: int, checkpoint: Path | None, label: str, quiet: bool
) -> None:
    """Train a compiled model on `batch(0)`, `batch(1)`, ... The caller removes the checkpoint."""
    model(batch(0)[0])
    model.optimizer.build(model.trainable_variables)
    # 16-bit floats on a GPU wrap the optimiser in another, whose loss scale need not be kept.
    optimizer = getattr(model.optimizer, "inner_optimizer", model.optimizer)
    variables = [*model.trainable_variables, *model.non_trainable_variables, *optimizer.variables]
    first = 0
    if checkpoint and checkpoint.exists():
        stored = safetensors.numpy.load_file(checkpoint)
        if [stored[name].shape for name in map(str, range(len(stored) - 1))] == [
            tuple(each.shape) for each in variables
        ]:
            first = int(stored["step"])
            for index, variable in enumerate(variables):
                variable.assign(stored[str(index)])

    saved = time.monotonic()
    with tqdm(range(first, steps), label, steps, initial=first, unit="batch", disable=quiet or None) as bar:
        for step in bar:
            loss = float(model.train_on_batch(*batch(step)))
            if not np.isfinite(loss):
                raise ModelError(f"training diverged at batch {step}; try another --seed or --optimizer adam")
            bar.set_postfix(loss=f"{loss:.4f}", refresh=False)
            if checkpoint and time.monotonic() - saved >= CHECKPOINT_SECONDS:
                state = {str(index): np.array(variable.numpy()) for index, variable in enumerate(variables)}
                with replacing(checkpoint) as draft:
                    safetensors.numpy.save_file(state | {"step": np.array(step + 1)}, draft)
                saved = time.monotonic()
