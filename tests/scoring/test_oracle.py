"""Both engines, through the whole scorer, against the plainest way to get the same answers: edit the whole sequence
as text, find the sites in it, and run Keras on each window. The oracle knows only the plus strand. The context model
has its own, in test_context.py.
"""

import random
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from splicevar.genome.reference import read_reference
from splicevar.models.architectures import cnn_4, set_arrays
from splicevar.models.folder import sites_file
from splicevar.models.keras_engine import KerasEngine
from splicevar.models.weights import Weights
from splicevar.scoring.events import Event
from splicevar.scoring.models import Models
from splicevar.scoring.scorer import Scorer
from splicevar.variants.pasted import Variant, as_alleles
from tests.helpers import FROZEN_WITHOUT_CONTEXT, Locus

LOCUS, DONOR, ACCEPTOR = Locus(), 0, 1
GENE = LOCUS.forward
SITES = [(DONOR, end) for _, end in LOCUS.exons[:-1]] + [(ACCEPTOR, start) for start, _ in LOCUS.exons[1:]]


@cache
def weights(half):
    return Weights.load(FROZEN_WITHOUT_CONTEXT / sites_file(half))


@cache
def network(half, kind):
    return set_arrays(cnn_4(2 * half), weights(half).of(("donor", "acceptor")[kind]))


@cache
def of_window(kind, window):
    logits = network(len(window) // 2, kind).predict_on_batch(np.float32([[[x == b for b in "ACGT"] for x in window]]))
    return float(np.clip(logits[0, 1] - logits[0, 0], -20, 20))


def log_odds(sequence, kind, at, half):
    return of_window(kind, sequence[at - half : at + half])


def has_core(sequence, kind, at):
    return sequence[at : at + 2] == "GT" if kind == DONOR else sequence[at - 2 : at] == "AG"


def motif(sequence, kind, at):
    table, codes = (
        weights(20).arrays["motifs"][kind],
        ["ACGT".index(base) for base in "A" + sequence[at - 20 : at + 20]],
    )
    return sum(table[i, codes[i], codes[i + 1]] for i in (range(16, 27), range(23))[kind])


def same_junction(one, other, at):
    """Where a junction of one sequence lies in the other: wherever all that is left of it, or right of it, is kept."""
    moved = at + len(other) - len(one)
    return {
        place
        for place, kept in ((at, moved == at or one[:at] == other[:at]), (moved, one[at:] == other[moved:]))
        if kept
    }


def changed_span(edited):
    """From the first to the last base of the gene that any spelling of the change replaces or stands beside."""
    shared = min(len(GENE), len(edited))
    prefix = next(i for i in range(shared) if GENE[i] != edited[i])
    suffix = next(i for i in range(shared) if GENE[-1 - i] != edited[-1 - i])
    return min(prefix, shared - suffix), max(len(GENE) - suffix, prefix + len(GENE) - shared)


def spliced_at(edited, kind, at, half):
    """The site's best place in the edited gene, or None. An intact one goes before a stronger one."""
    places = sorted(same_junction(GENE, edited, at), reverse=kind == ACCEPTOR)
    return max(places, key=lambda p: (has_core(edited, kind, p), log_odds(edited, kind, p, half)), default=None)


def random_edits(seed, count, distances):
    rng, edits = random.Random(seed), []
    while len(edits) < count:
        at, size = rng.choice(SITES[1:-1])[1] + rng.choice(distances(rng)), rng.choice([1, 1, 2, 5, 9, 30])
        letters = "".join(rng.choices("ACGT", k=size))
        edit = rng.choice(
            [
                (at, at + min(size, 9), letters[:9]),
                (at, at + size, ""),
                (at, at, letters),
                (at, at, GENE[at - size : at]),
            ]
        )
        edits += [edit] * (edit[2] != GENE[edit[0] : edit[1]])
    return edits, [GENE[:start] + new + GENE[end:] for start, end, new in edits]


@pytest.fixture
def assess(tmp_path, locus):
    def assess(edits, half=199, engine="cpu"):
        """The assessment, and each event's junction on the plus strand."""
        models = Models.load(FROZEN_WITHOUT_CONTEXT, half)
        models = replace(models, sites=KerasEngine(weights(half), "cpu")) if engine == "keras" else models
        reference, columns = read_reference(*locus.write(tmp_path)[1::2]), [locus.record(*e).split("\t") for e in edits]
        alleles = as_alleles([Variant("c", int(c[1]), c[3], c[4]) for c in columns], reference.genome.contigs)
        found = Scorer(reference, models).assess(alleles)
        return found, [
            locus.span(j, j)[0] for j in (found.events.junction - reference.genome.contigs.start[0]).tolist()
        ]

    return assess


@pytest.mark.parametrize("half", [20, 199])
@pytest.mark.parametrize("engine", ["cpu", "keras"])
def test_losses_match_the_oracle(assess, half, engine):
    edits, sequences = random_edits(half, 100, lambda rng: [rng.randint(-6, 6), rng.randint(-half - 9, half + 9)])
    expected = {}
    for allele, edited in enumerate(sequences):
        first, last = changed_span(edited)
        for kind, at in SITES:
            if first - half < at < last + half:
                place = spliced_at(edited, kind, at, half)
                after = -20 if place is None else log_odds(edited, kind, place, half)
                expected[allele, kind, at] = pytest.approx((log_odds(GENE, kind, at, half), after), abs=1e-2)
    assessment, junctions = assess(edits, half, engine)
    events = assessment.events
    found = {
        (events.allele[i], events.kind[i], junctions[i]): (events.ref[i], events.alt[i])
        for i in np.flatnonzero(events.is_loss)
    }
    assert len(expected) > 80 and found == expected


@pytest.mark.parametrize("engine", ["cpu", "keras"])
def test_gains_match_the_oracle(assess, engine):
    edits, sequences = random_edits(
        0, 400, lambda rng: [rng.choice([-1, 1]) * rng.randint(45, 60), rng.randint(300, 900)]
    )
    assessment, _ = assess(edits, engine=engine)
    cascade, expected = assessment.model.cascade, []
    for allele, edited in enumerate(sequences):
        for kind, at in (
            (kind, at) for kind in (DONOR, ACCEPTOR) for at in range(edits[allele][0] - 80, edits[allele][0] + 80)
        ):
            if not has_core(edited, kind, at) or motif(edited, kind, at) < cascade.motif:
                continue
            origins = same_junction(edited, GENE, at)
            before = max((motif(GENE, kind, old) for old in origins if has_core(GENE, kind, old)), default=-np.inf)
            if motif(edited, kind, at) - before < cascade.motif_rise or any((kind, old) in SITES for old in origins):
                continue
            (core_ref, core_alt), full = (
                (
                    max((log_odds(GENE, kind, old, half) for old in origins), default=-20),
                    log_odds(edited, kind, at, half),
                )
                for half in (20, 199)
            )
            if core_alt >= cascade.core and core_alt - core_ref >= cascade.core_rise:
                expected.append((allele, kind, *full))
    events = assessment.events[assessment.events.event == Event.idle]
    assert len(expected) > 40
    np.testing.assert_allclose(
        sorted(zip(events.allele, events.kind, events.ref, events.alt, strict=True)), sorted(expected), atol=1e-2
    )


def test_the_rna_matches_that_of_the_edited_gene_spliced_naively(assess):
    edits, sequences = random_edits(1, 300, lambda rng: [rng.randint(-8, 8), rng.randint(-3, 3)])
    assessment, _ = assess(edits)
    events, seen = assessment.events, []
    for allele, edited in enumerate(sequences):
        (first, last), growth = changed_span(edited), len(edited) - len(GENE)
        kind, at = min(SITES, key=lambda site: abs(site[1] - first))
        # An insertion that can stand right at the junction counts as a change of the intron's end.
        low, high = (at - (growth > 0), at + 2) if kind == DONOR else (at - 2, at + (growth > 0))
        places = [spliced_at(edited, *site, 199) for site in SITES]
        own = events[(events.allele == allele) & events.is_loss]
        if first >= high or last <= low:
            assert not own.features["broken"].any() and np.isnan(own.length_change).all()
        elif any(
            place is None or not has_core(edited, site[0], place) for place, site in zip(places, SITES, strict=True)
        ):
            assert assessment.score[allele] >= 0.6
            seen.append("lost")
        else:
            edges = [LOCUS.exons[0][0], *sorted(places), LOCUS.exons[-1][1] + growth]
            rna = "".join(edited[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
            change = len(rna) - sum(end - start for start, end in LOCUS.exons)
            assert np.nansum(own.length_change) == change and own.features["broken"].any() == (change != 0)
            assert not change or assessment.score[allele] > 0.5
            seen.append(np.sign(change))
    assert min(seen.count(kind) for kind in ("lost", -1, 0, 1)) >= 3
