"""The gate: its engine against the network that is trained, and what it lets through."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from splicevar.core.arrays import group_max
from splicevar.core.texts import Texts
from splicevar.genome.windows import encode
from splicevar.models.cpu.context import CpuContext
from splicevar.models.cpu.gate import HOPELESS, NODES, TRACKS, Gate
from splicevar.models.cpu.gate_inputs import FLANK, LONGEST_EDIT, Edited
from splicevar.models.weights import Weights
from splicevar.scoring.models import Models
from splicevar.scoring.scorer import Scorer
from splicevar.scoring.screening import cut_edits
from splicevar.training.context import gate_examples
from splicevar.training.context.data import Tape
from splicevar.training.context.gate import BATCH, Batches, GateNetwork, fit_gate
from splicevar.variants.pasted import every_snv


@pytest.fixture(scope="module")
def shipped(scorer):
    return Scorer(scorer.reference, Models.load())


def test_the_engine_guesses_what_the_trained_network_does_from_the_stored_tracks(shipped, monkeypatch):
    """On both strands, and for indels too. The tracks are rounded to bytes."""
    reference, context, cuts = shipped.reference, shipped.models.context, []
    monkeypatch.setattr(gate_examples, "DULL_KEPT", 1)
    monkeypatch.setattr(gate_examples, "cut_edits", lambda *given: cuts.append(given) or cut_edits(*given))
    pieces = Tape(reference, np.ones(len(reference.genome.contigs.names), bool), None, 0).pieces
    examples, nodes = gate_examples.gate_examples(reference, context.engine, pieces, 30, 0)
    rows = np.linspace(0, len(examples) - 1, BATCH).astype(int)
    (edited, first, _), strand, tracks = cut_edits(*cuts[0]), cuts[0][2], shipped.unedited.tracks
    node, phase = tracks.node_at(0 * first, first, strand)
    ours = context.gate.guess(edited, phase, tracks.at(node))[rows]
    assert set(strand[rows]) == {1, -1} and (edited.refs.lengths != edited.alts.lengths)[rows].sum() > 50

    network, inputs = GateNetwork(1), Batches(context.engine, examples, nodes, 0).inputs(examples[rows])
    for name, layer in network.named.items():
        layer.set_weights([context.engine.weights.arrays[f"gate/{name}/{i}"] for i in range(2)])
    error = abs(ours - network.best_guesses(inputs))
    assert np.median(error) < 0.03 and error.max() < 0.3


def test_it_passes_few_alleles_and_keeps_the_high_scores(shipped):
    score, snvs = shipped.models.score, every_snv(shipped.reference.genome, 0, 391_000, 397_500)
    opened = replace(shipped.models, score=replace(score, cascade=replace(score.cascade, gate=-np.inf)))
    gated, every = shipped.assess(snvs), Scorer(shipped.reference, opened).assess(snvs)
    high = every.score >= 0.2
    assert len(np.unique(gated.events.allele[~gated.events.is_loss])) < 0.05 * len(snvs)
    assert high.sum() > 10 and np.mean(gated.score[high] >= 0.2) > 0.9


def test_an_allele_scores_no_lower_for_coming_within_a_window_of_a_site(shipped):
    """The least score is not left out where CNN_4 merely has the change in view."""
    found = shipped.assess(every_snv(shipped.reference.genome, 0, 389_000, 391_000))
    inside, outside = (np.median(found.score[abs(found.distance - middle) < 40]) for middle in (150, 250))
    assert inside > outside / 2 > 0.001


@pytest.mark.parametrize("unit", ["GA", "AAGA", "GT", "AGGT"])
def test_a_guess_reads_nothing_outside_its_own_stretches(shipped, unit):
    """Edits of every size in a long repeat, each between runs of one base or of another."""
    sizes, guesses = list(product(range(LONGEST_EDIT + 1), repeat=2)), []
    tracks = np.zeros((len(sizes), NODES, TRACKS), np.int8)
    for junk in ("A", "T"):
        stretches = []
        for lengths in np.transpose(sizes) + 2 * FLANK:
            rows = Texts.of(junk * 60 + (unit * 100)[:length] + junk * 60 for length in lengths)
            stretches.append(Texts(encode(rows.data), rows.start + 60, rows.end - 60))
        edited = Edited(*stretches, np.full(len(sizes), 200))
        guesses.append(shipped.models.context.gate.guess(edited, np.zeros(len(sizes), np.int64), tracks))
    assert (guesses[0] == guesses[1]).all() and (guesses[0][:, :2] > HOPELESS).any()


def test_a_gate_that_was_hardly_trained_still_passes_what_matters(shipped):
    reference, engine = shipped.reference, shipped.models.context.engine
    pieces = Tape(reference, np.ones(len(reference.genome.contigs.names), bool), None, 0).pieces
    arrays = engine.weights.arrays | fit_gate(reference, engine, pieces, 30, 0, True)
    context = replace(shipped.models.context, gate=Gate(CpuContext(Weights(arrays, {}))), digest="untrained")
    snvs = every_snv(reference.genome, 0, 391_000, 397_500)
    high = shipped.assess(snvs).score >= 0.2
    scores = Scorer(reference, replace(shipped.models, context=context)).assess(snvs).score
    assert high.sum() > 10 and np.mean(scores[high] >= 0.2) > 0.7


def test_a_genes_score_includes_the_background(shipped):
    found = shipped.assess(every_snv(shipped.reference.genome, 0, 390_700, 390_900))
    rows, gene_scores = found.listed
    assert (gene_scores == found.score[found.events.allele[rows]]).all()
    worst = group_max(found.events.allele, found.event_scores, len(found.score))
    assert (found.score > worst).sum() > 100
