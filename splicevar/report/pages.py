"""Self-contained HTML. Jinja escapes every value, and the pages load nothing."""

import base64
import hashlib
from typing import Any

import jinja2
import numpy as np

from splicevar.annotate.results import results_of
from splicevar.annotate.stream import each_chunk, provenance
from splicevar.annotate.summary import Summary
from splicevar.core.errors import SplicevarError
from splicevar.report.explanation import Explanation, explain
from splicevar.report.sentence import sentence
from splicevar.report.variant_figure import variant_figure
from splicevar.scoring.assessment import Assessment
from splicevar.scoring.curves import DIGITS
from splicevar.scoring.scorer import Scorer
from splicevar.variants.pasted import Variant
from splicevar.vcf.reader import Source
from splicevar.vcf.records import Records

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


def vcf_page(
    scorer: Scorer, source: Source, name: str, threshold: float, pictures: int, threads: int = 1
) -> tuple[str, Summary]:
    """The alleles that score at least `threshold`, worst first; the first few have pictures."""

    def passing(records: Records, assessment: Assessment) -> tuple[list[Variant], Assessment]:
        rows = np.flatnonzero(assessment.score.round(DIGITS) >= threshold)
        passed, contigs = assessment.only(rows), records.contig[records.owners()[rows]]
        alleles = passed.alleles
        fields = zip(contigs, (alleles.position + 1).tolist(), alleles.ref.tolist(), alleles.alt.tolist(), strict=True)
        return [Variant(records.contig_names[contig], pos, ref, alt) for contig, pos, ref, alt in fields], passed

    total, found = Summary(), []
    for variants, passed in each_chunk(source, scorer, passing, total, threads):
        results = results_of(variants, passed, scorer.reference)
        found += [(result, variants[row], passed, row) for row, result in enumerate(results)]
        if len(found) > MOST_ROWS:
            raise SplicevarError(
                f"over {MOST_ROWS:,} variants pass, which is the limit for a report; raise --threshold"
            )
    found.sort(key=lambda each: -(each[0].score or 0))
    rows = [
        (
            result,
            variant,
            sentence(result, "its gene"),
            picture(explain(scorer, variant, passed.only(np.array([row])))) if rank < pictures else None,
        )
        for rank, (result, variant, passed, row) in enumerate(found)
    ]
    return page("vcf.html", scorer, name=name, rows=rows, threshold=threshold, summary=total.as_dict()), total
