"""Both engines, through the whole scorer, against the plainest way to get the same numbers."""

import random

import numpy as np
import pytest

from splicevar.genome.reference import read_reference
from splicevar.models.architectures import cnn_4, set_arrays
from splicevar.models.folder import shipped_folder, sites_file
from splicevar.models.keras_engine import KerasEngine
from splicevar.models.weights import Weights
from splicevar.scoring.models import Models
from splicevar.scoring.scorer import Scorer
from splicevar.variants.pasted import Variant, as_alleles
from tests.helpers import Locus


def windows_after(sequence, start, end, new, junction, half):
    """Edit the whole sequence; the junction stays put if some placement of the edit is right of it, and vice versa."""
    edited = sequence[:start] + new + sequence[end:]
    growth = len(edited) - len(sequence)
    places = [junction] if not growth else []
    places += [junction] if edited[:junction] == sequence[:junction] else []
    places += [junction + growth] if edited[junction + growth :] == sequence[junction:] else []
    return [edited[place - half : place + half] for place in places]


@pytest.mark.parametrize("half", [20, 199])
@pytest.mark.parametrize("engine", ["cpu", "keras"])
def test_site_probabilities_match_the_oracle(tmp_path, locus, half, engine):
    weights, rng, forward = Weights.load(shipped_folder() / sites_file(half)), random.Random(half), Locus().forward
    networks = [set_arrays(cnn_4(2 * half), weights.of(kind)) for kind in ("donor", "acceptor")]
    models = Models.load(window=half)
    if engine == "keras":
        models = Models(**vars(models) | {"sites": KerasEngine(weights, "cpu")})
    scorer = Scorer(read_reference(*locus.write(tmp_path)[1::2]), models)

    edits = []
    for _ in range(120):
        at = rng.choice([locus.donor, locus.acceptor]) + rng.choice([rng.randint(-6, 6), rng.randint(-half, half)])
        size = rng.choice([1, 1, 2, 5, 30])
        letters = "".join(rng.choices("ACGT", k=size))
        edits.append(rng.choice([(at, at + size, letters), (at, at + size, ""), (at, at, letters)]))
    columns = [locus.record(*edit).split("\t") for edit in edits]
    alleles = as_alleles([Variant("c", int(c[1]), c[3], c[4]) for c in columns], scorer.reference.genome.contigs)
    found = scorer.assess(alleles).events
    found = found[found.is_loss]
    sites = scorer.reference.annotation.sites[found.site]
    junctions = [locus.span(j, j)[0] for j in sites.junction - scorer.reference.genome.contigs.start[0]]

    cases, wanted = [], [{}, {}]
    for allele, junction, kind in zip(found.allele, junctions, sites.kind, strict=True):
        ref, alts = forward[junction - half : junction + half], windows_after(forward, *edits[allele], junction, half)
        core = slice(half, half + 2) if kind == 0 else slice(half - 2, half)
        cases.append((kind, ref, [alt for alt in alts if alt[core] == ref[core]] or alts))
        wanted[kind] |= dict.fromkeys([ref, *alts])
    for kind, network in enumerate(networks):
        logits = network.predict_on_batch(
            np.array([[[base == b for b in "ACGT"] for base in window] for window in wanted[kind]], np.float32)
        )
        wanted[kind] = dict(zip(wanted[kind], 1 / (1 + np.exp(logits[:, 0] - logits[:, 1])), strict=True))
    expected = [(wanted[kind][ref], max((wanted[kind][alt] for alt in alts), default=0)) for kind, ref, alts in cases]
    assert len(expected) > 80
    np.testing.assert_allclose(1 / (1 + np.exp(-np.stack([found.ref, found.alt], 1))), expected, atol=1e-4)
