"""What a network's first layer detects, as position matrices (the method of Quang and Xie 2016)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from splicevar.core.arrays import Array
from splicevar.core.errors import ModelError
from splicevar.genome.reference import Reference
from splicevar.genome.windows import ACCEPTOR, DONOR, KINDS, C, N, T, middle, one_hot
from splicevar.models.weights import Weights

MOST_WINDOWS = 10_000
LEAST_CORRELATION = 0.7
LEAST_PYRIMIDINES = 0.8


@dataclass(frozen=True)
class Motif:
    name: str
    frequencies: Array
    """(position, base)."""
    sites: int
    likeness: str
    """`donor-like`, `acceptor-like`, `polypyrimidine`, or empty."""


def learned_motifs(weights: Weights, reference: Reference) -> list[Motif]:
    """Each filter's matrix counts, from every window that activates it, the stretch that activates it most."""
    windows = {kind: _site_windows(reference, kind, weights.record["window"]) for kind in (DONOR, ACCEPTOR)}
    consensus = {
        "donor-like": one_hot(middle(windows[DONOR], 6)[:, 3:]).mean(0),
        "acceptor-like": one_hot(middle(windows[ACCEPTOR], 6)[:, :8]).mean(0),
    }
    motifs = []
    for kind, name in enumerate(KINDS):
        for layer in (f"{name}_conv1", f"{name}/conv1"):
            if f"{layer}/0" in weights.arrays:
                filters = _activators(windows[kind], weights.arrays[f"{layer}/0"], weights.arrays[f"{layer}/1"])
                for index, stretches in filters:
                    frequencies = one_hot(stretches).mean(0, dtype=np.float64)
                    motifs.append(
                        Motif(f"{name}_{index + 1}", frequencies, len(stretches), _likeness(frequencies, consensus))
                    )
    if not motifs:
        raise ModelError("this model has no first-layer filter that the reference's sequence activates")
    return motifs


def _site_windows(reference: Reference, kind: int, half: int) -> Array:
    sites = reference.annotation.sites[reference.annotation.sites.kind == kind]
    sites = sites[:: len(sites) // (2 * MOST_WINDOWS) + 1]
    windows = reference.genome.windows(sites.junction, sites.strand, half)
    if not len(windows := windows[(windows != N).all(1)][:MOST_WINDOWS]):
        raise ModelError(f"the reference has no {KINDS[kind]} whose window is free of N")
    return np.asarray(windows)


def _activators(windows: Array, kernel: Array, bias: Array) -> Iterator[tuple[int, Array]]:
    stretches = np.lib.stride_tricks.sliding_window_view(windows, len(kernel), 1)
    places, peaks = [], []
    for part in np.array_split(stretches, len(windows) // 100 + 1):
        activation = one_hot(part).reshape(*part.shape[:2], -1) @ kernel.reshape(-1, len(bias)) + bias
        places.append(activation.argmax(1))
        peaks.append(activation.max(1))
    for index, (place, peak) in enumerate(zip(np.concatenate(places).T, np.concatenate(peaks).T, strict=True)):
        if (peak > 0).any():
            yield index, stretches[peak > 0, place[peak > 0]]


def _likeness(frequencies: Array, consensus: dict[str, Array]) -> str:
    """The consensus that it correlates with best, in an alignment of 5 or more positions that covers the GT or AG."""
    best, width = (LEAST_CORRELATION, ""), len(frequencies)
    for name, matrix in consensus.items():
        core = int(np.convolve(matrix.max(1), [1, 1], "valid").argmax())
        for start in range(core + 2 - width, core + 1):
            ours, theirs = frequencies[max(-start, 0) : len(matrix) - start], matrix[max(start, 0) : start + width]
            same_core = (
                frequencies[core - start : core - start + 2].argmax(1) == matrix[core : core + 2].argmax(1)
            ).all()
            if len(ours) >= 5 and same_core:
                best = max(best, (np.corrcoef(ours.ravel(), theirs.ravel())[0, 1], name))
    return best[1] or (
        "polypyrimidine" if width >= 5 and frequencies[:, [C, T]].sum(1).mean() >= LEAST_PYRIMIDINES else ""
    )


def meme_text(motifs: list[Motif]) -> str:
    """MEME's minimal motif format, for TOMTOM."""
    lines = [
        "MEME version 4",
        "",
        "ALPHABET= ACGT",
        "",
        "strands: +",
        "",
        "Background letter frequencies",
        "A 0.25 C 0.25 G 0.25 T 0.25",
    ]
    for motif in motifs:
        lines += ["", f"MOTIF {motif.name} {motif.likeness}".rstrip()]
        lines += [f"letter-probability matrix: alength= 4 w= {len(motif.frequencies)} nsites= {motif.sites} E= 0"]
        lines += [" ".join(f"{share:.6f}" for share in row) for row in motif.frequencies]
    return "\n".join(lines) + "\n"
