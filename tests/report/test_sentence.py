import random
import re
from dataclasses import replace

import numpy as np
import pytest

from splicevar.genome.reference import read_reference
from splicevar.report.explanation import explain, explain_all
from splicevar.report.findings import findings_of
from splicevar.report.sentence import summary
from splicevar.report.variant_figure import variant_figure
from splicevar.scoring.scorer import Scorer
from splicevar.variants.pasted import Variant, as_alleles
from tests.helpers import chr20


def test_words_agree_with_the_fields_at_junctions_and_gene_ends(scorer):
    reference, rng, variants = scorer.reference, random.Random(0), []
    annotation, origin = reference.annotation, reference.genome.contigs.start[0]
    places = [*annotation.sites.junction, *[*annotation.transcripts.start, *annotation.transcripts.end] * 2]
    for _ in range(4000):
        at = int(rng.choice(places) - origin) + rng.choice([rng.randint(-3, 3), rng.randint(-40, 40)])
        removed, new = rng.choice(
            [(1, "AC"), (1, "GT"), (0, "ACGT"), (rng.choice([1, 4, 30, 300, 5000]), [""]), (3, ["TT", "GTAAG"])]
        )
        variants.append(Variant("20", at, chr20()[at - 1 : at + removed], chr20()[at - 1] + rng.choice(new)))
    assessment, bands = scorer.assess(as_alleles(variants, reference.genome.contigs)), set()
    every = findings_of(assessment, reference)
    for variant, score, findings in zip(variants, assessment.score.round(4).tolist(), every, strict=True):
        assert bool(findings) == (score == score), variant
        if not findings:
            continue
        text, first = summary(findings), findings[0]
        bands.add(first.band)
        assert max(finding.score for finding in findings) == score and all(each.gene in text for each in findings)
        assert ("looked for" in text) == (score < 0.1) and ("is likely" in text) == (score >= 0.5), text
        assert ("uninformative" in text) == any(0.1 <= each.score < 0.2 for each in findings), text
        assert score >= 0.2 or not re.search(r"(?<!may) (weakens|strengthens)", text), text
        for verb, before, after in re.findall(r"(weaken|strengthen|create)[^(.]*\(probability (\S+) to (\S+)\)", text):
            assert (float(before) > float(after)) == (verb == "weaken") and before != after, text
        if any(hit.broken for finding in findings for hit in finding.hits):
            assert re.search("destroys|deletes|moves", text), text
        if first.outcomes and "every exon" not in text:
            assert (first.outcomes[0].nmd == "yes") <= ("should trigger" in text), text
        assert "None" not in text and "  " not in text and " ." not in text, text
    assert len(bands) == 4
    drawn = [row for row in range(0, len(variants), 25) if every[row]]
    for shown in explain_all(scorer, [(variants[row], assessment.only(np.array([row])), None) for row in drawn]):
        assert b"nan" not in variant_figure(shown, "svg").replace(b"onan", b"")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("956+2T>A", "destroys the donor of exon 7 by changing its GT"),
        ("956+5G>C", "the donor of exon 7 by changing its consensus at +5"),
        ("769-2A>G", "destroys the acceptor of exon 7 by changing its AG"),
        ("769-30_956+30del", "deletes exon 7."),
        ("338-30_956+30del", "deletes exons 4 to 7."),
        ("-2000_*9000del", "deletes every exon of TBC1D20"),
    ],
)
def test_the_sentence_names_what_is_hit(scorer, change, words):
    assert words in explain(scorer, f"NM_144628:c.{change}").sentence


def test_a_branch_point_and_the_tract_are_named(scorer, locus, tmp_path):
    locus = replace(locus, changes=((locus.acceptor - 30, "TACTAACTTTTTTTTTTTTTTTTTTTCAG"),))
    own = Scorer(read_reference(*locus.write(tmp_path)[1::2]), scorer.models)
    for offset, element in ((-25, "a likely branch point at -25"), (-8, "its polypyrimidine tract at -8")):
        hits = explain(own, locus.snv(locus.acceptor + offset, "G")).main.hits
        assert element in [hit.element for hit in hits]


def test_every_gene_is_named_and_a_coding_one_comes_first(scorer, locus, tmp_path):
    genes = locus.gtf(gene="A", transcript="T1", extra=' gene_type "lncRNA";')
    genes += locus.gtf(gene="B-Z", transcript="T2") + locus.gtf(gene="Z", transcript="T3")
    shown = explain(Scorer(read_reference(*locus.write(tmp_path, genes)[1::2]), scorer.models), locus.snv(locus.donor))
    assert [finding.gene for finding in shown.findings] == ["Z", "B-Z", "A"] and shown.sentence.count("destroys") == 3
