"""Edits and the map between coordinates, against the edited sequence itself."""

import random

import numpy as np
import pytest

from splicevar.genome.reference import read_reference
from splicevar.genome.windows import decode
from splicevar.variants.edits import to_edits
from splicevar.variants.haplotypes import Haplotypes
from splicevar.variants.pasted import Variant, as_alleles
from tests.helpers import Locus

FLANK = 40


@pytest.fixture
def cases(tmp_path):
    """Alleles that hold up to five changes each, some of them in repeats; each with its whole edited sequence."""
    rng, locus = random.Random(0), Locus()
    sequence = locus.forward[:3_000] + "CA" * 40 + "T" * 30 + "AGGCT" * 18 + locus.forward[3_200:]
    reference, variants = read_reference(*locus.write(tmp_path, sequence=sequence)[1::2]), []
    for _ in range(400):
        start = at = rng.randint(2_800, 3_250)
        alt = sequence[start - 1]
        for _ in range(rng.randint(1, 5)):
            gap = rng.choice([0, 3, 12, 30, 400])
            alt += "".join(rng.choices("ACGT", k=rng.choice([0, 0, 1, 2, 25])))
            at += rng.choice([0, 1, 2, 5, 300])
            alt, at = alt + sequence[at : at + gap], at + gap
        if alt != sequence[start - 1 : at]:
            variants.append(Variant("c", start, sequence[start - 1 : at], alt))
    haplotypes = Haplotypes(to_edits(as_alleles(variants, reference.genome.contigs), reference, 20)[0], len(variants))
    edited = [sequence[: v.pos - 1] + v.alt + sequence[v.pos - 1 + len(v.ref) :] for v in variants]
    return reference, haplotypes, sequence, edited


def test_the_edits_give_the_alleles_sequence_and_never_touch(cases):
    reference, haplotypes, sequence, edited = cases
    edits, origin = haplotypes.edits, reference.genome.contigs.start[0]
    sequences = haplotypes.read(reference.genome, FLANK)
    assert (np.bincount(edits.allele) > 1).sum() > 100
    for allele, expected in enumerate(edited):
        own, result = edits[edits.allele == allele], sequence
        assert ((own.end + own.shift)[:-1] < own.start[1:]).all()
        for row in reversed(range(len(own))):
            result = result[: own.start[row] - origin] + decode(own.inserted.row(row)) + result[own.end[row] - origin :]
        assert result == expected
        first, last = own.start[0] - origin, own.end[-1] + own.shift[-1] + own.growth.sum() - origin
        cut = sequences.codes[sequences.origin[allele] - FLANK :][: last - first + 2 * FLANK]
        assert decode(cut) == expected[first - FLANK : last + FLANK]


def test_a_junction_keeps_its_bases_up_to_the_nearest_edits_and_maps_back(cases):
    reference, haplotypes, sequence, edited = cases
    origin, rng = reference.genome.contigs.start[0], np.random.default_rng(0)
    alleles = rng.integers(0, len(edited), 8_000)
    places = haplotypes.after_edits(alleles, haplotypes.origin[alleles] + rng.integers(-20, 500, len(alleles)))
    alleles = alleles[places.row]
    assert 0.4 < len(set(places.row)) / 8_000 < 0.95
    rows = zip(
        alleles,
        places.junction - origin,
        haplotypes.origin[alleles] + places.x - origin,
        places.left.clip(0, 500),
        places.right.clip(0, 500),
        strict=True,
    )
    for clear, (allele, old, new, left, right) in zip(np.minimum(places.left, places.right) >= 0, rows, strict=True):
        assert not clear or sequence[old - left : old + right] == edited[allele][new - left : new + right]
    back = haplotypes.before_edits(alleles, places.x)
    assert set(back.row[back.junction == places.junction[back.row]]) == set(range(len(places)))
