"""Imports Keras, quietly. Only training and the Keras engine import this module: it takes seconds."""

import os
from contextlib import nullcontext
from typing import Any

from splicevar.core.errors import ModelError

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")

# TensorFlow's C++ side announces itself before it reads its log level.
_stderr = os.dup(2)
try:
    with open(os.devnull, "w") as _nowhere:  # noqa: PTH123
        os.dup2(_nowhere.fileno(), 2)
        import keras
finally:
    os.dup2(_stderr, 2)
    os.close(_stderr)

__all__ = ["has_gpu", "keras", "on_device", "require_gpu", "use_gpu"]


def has_gpu() -> bool:
    if keras.backend.backend() == "torch":
        import torch

        return bool(torch.cuda.is_available())
    if keras.backend.backend() == "jax":
        import jax

        return bool(jax.default_backend() == "gpu")
    import tensorflow as tf

    return bool(tf.config.list_physical_devices("GPU"))


def require_gpu() -> None:
    if not has_gpu():
        raise ModelError("no usable GPU was found; check the driver and the 'gpu' extra, or use --device cpu")


def use_gpu(device: str) -> bool:
    """Whether an engine for this `--device` runs on one."""
    if device == "gpu":
        require_gpu()
    _keep_full_precision()
    return device != "cpu" and has_gpu()


def on_device(gpu: bool) -> Any:
    return nullcontext() if gpu else keras.device("cpu:0")


def _keep_full_precision() -> None:
    """GPUs round float32 products to 10 bits by default, which would move scores in their third digit."""
    if keras.backend.backend() == "torch":
        import torch

        torch.backends.cudnn.allow_tf32 = False
    elif keras.backend.backend() == "jax":
        import jax

        jax.config.update("jax_default_matmul_precision", "highest")
    else:
        import tensorflow as tf

        tf.config.experimental.enable_tensor_float_32_execution(False)
