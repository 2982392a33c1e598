"""The baseline: CNN_4 in Keras, with whole REF and ALT windows in batches, at the batch size that suits it best."""

import os
import time

import numpy as np

from splicevar.genome.windows import one_hot
from splicevar.models.folder import shipped_folder
from splicevar.models.weights import Weights


def pairs_per_second(refs: np.ndarray, alts: np.ndarray, threads: int) -> float:
    """Start-up and the cutting of windows are not counted against it."""
    os.environ.update(
        TF_NUM_INTRAOP_THREADS=str(threads), TF_NUM_INTEROP_THREADS=str(threads), OMP_NUM_THREADS=str(threads)
    )
    from splicevar.models.architectures import cnn_4, set_arrays

    network = set_arrays(cnn_4(398), Weights.load(shipped_folder() / "sites-199.safetensors").of("donor"))
    windows, rates = one_hot(np.concatenate([refs[:2048], alts[:2048]])), []
    for size in (64, 256):
        network.predict_on_batch(windows[:size])
        started = time.perf_counter()
        for first in range(0, len(windows), size):
            network.predict_on_batch(windows[first : first + size])
        rates.append(len(windows) / 2 / (time.perf_counter() - started))
    return max(rates)
