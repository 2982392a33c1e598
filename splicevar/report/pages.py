"""Self-contained HTML. Jinja escapes every value, and the pages load nothing."""

import base64
import hashlib
from typing import Any

import jinja2

from splicevar.annotate import provenance
from splicevar.api import Result, results_of
from splicevar.errors import SplicevarError
from splicevar.info import alleles_of
from splicevar.report.explanation import Explanation, explain, sentence
from splicevar.report.variant_figure import variant_figure
from splicevar.scoring.alleles import Alleles
from splicevar.scoring.scorer import Scorer
from splicevar.summary import Summary
from splicevar.variants import Variant
from splicevar.vcf.bcf import BcfRecords
from splicevar.vcf.reader import Source
from splicevar.vcf.text import TextRecords

MOST_ROWS = 20_000
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("splicevar.report"), autoescape=True, trim_blocks=True, lstrip_blocks=True
)


def page(template: str, scorer: Scorer, **values: Any) -> str:
    script = _TEMPLATES.get_template("sort.js").render()
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return _TEMPLATES.get_template(template).render(
        provenance=provenance(scorer, ""), script_hash=script_hash, **values
    )


def picture(shown: Explanation) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(variant_figure(shown, "svg")).decode()


def variant_page(scorer: Scorer, shown: Explanation) -> str:
    return page("variant.html", scorer, shown=shown, picture=picture(shown))


def vcf_page(scorer: Scorer, source: Source, name: str, threshold: float, pictures: int) -> tuple[str, Summary]:
    """The alleles that score at least `threshold`, worst first; the first few have pictures."""
    found: list[tuple[Result, Variant, Alleles]] = []
    total, header = Summary(), source.header
    for chunk in source.chunks:
        records = BcfRecords(chunk, header, header.annotated({}, True)) if source.is_bcf else TextRecords(chunk, header)
        alleles = alleles_of(records, scorer.reference.genome.contigs)
        scores = scorer.score(alleles)
        total.add(Summary.of(records, scores))
        passed = scores.score.round(4) >= threshold
        alleles, contigs = alleles[passed].packed(), records.contig[records.owners()[passed]]
        if len(found) + len(alleles) > MOST_ROWS:
            raise SplicevarError(
                f"over {MOST_ROWS:,} variants pass, which is the limit for a report; raise --threshold"
            )
        fields = zip(contigs, (alleles.position + 1).tolist(), alleles.ref.tolist(), alleles.alt.tolist(), strict=True)
        variants = [Variant(records.contig_names[contig], pos, ref, alt) for contig, pos, ref, alt in fields]
        results = results_of(variants, scorer.score(alleles), scorer)
        found += [(result, variants[i], alleles[i : i + 1]) for i, result in enumerate(results)]
    found.sort(key=lambda row: -(row[0].score or 0))
    rows = [
        (
            result,
            variant,
            sentence(result, "its gene"),
            picture(explain(scorer, variant, allele)) if rank < pictures else None,
        )
        for rank, (result, variant, allele) in enumerate(found)
    ]
    return page("vcf.html", scorer, name=name, rows=rows, threshold=threshold, summary=total.as_dict()), total
