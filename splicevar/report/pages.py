"""Self-contained HTML. Jinja escapes every value, and the pages load nothing."""

import base64
import hashlib
from typing import Any

import jinja2
import numpy as np

from splicevar.annotate.stream import provenance
from splicevar.core.tables import printable
from splicevar.report.explanation import Explanation, explain_all
from splicevar.report.sentence import WHY_NOT_ASSESSED
from splicevar.report.shortlist import Row, Shortlist, refuse_more_than
from splicevar.report.variant_figure import variant_figure
from splicevar.report.variant_tables import variant_tables
from splicevar.scoring.scorer import Scorer

MOST_ROWS, MOST_NOT_ASSESSED = 20_000, 5_000
_HEADINGS = {
    "gene": "Gene",
    "hgvs_c": "c. name",
    "score": "Score",
    "band": "Effect",
    "exon": "Place",
    "rna": "Likeliest RNA",
    "protein": "Protein",
    "nmd": "NMD",
    "protein_lost": "Protein lost",
    "transcript": "Transcript",
    "id": "ID",
    "filter": "FILTER",
    "carriers": "Carriers",
}
"""Of the shortlist's columns. The sentence tells the others."""


def _shown(value: Any) -> Any:
    return (
        "" if value is None else value if hasattr(value, "__html__") or not isinstance(value, str) else printable(value)
    )


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("splicevar.report"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    finalize=_shown,
)


def page(template: str, scorer: Scorer, **values: Any) -> str:
    script = _TEMPLATES.get_template("page.js").render()
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return _TEMPLATES.get_template(template).render(
        provenance=provenance(scorer, ""), assembly=scorer.reference.assembly, script_hash=script_hash, **values
    )


def picture(shown: Explanation) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(variant_figure(shown, "svg")).decode()


def explained(shown: Explanation) -> dict[str, Any]:
    """What the templates need of one variant."""
    return {"shown": shown, "picture": picture(shown), "tables": variant_tables(shown), "title": shown.main.name[:100]}


def variant_page(scorer: Scorer, shown: Explanation) -> str:
    return page("variant.html", scorer, **explained(shown))


def vcf_page(shortlist: Shortlist, name: str, pictures: int, threads: int = 1) -> str:
    """The highest score first; the first few have pictures."""
    hits: list[Row] = []
    others: list[Row] = []
    for row in shortlist.rows(threads):
        if row.finding or len(others) < MOST_NOT_ASSESSED:
            (hits if row.finding else others).append(row)
        refuse_more_than(MOST_ROWS, len(hits))
    hits.sort(key=lambda row: -row.score)
    drawn = [
        (row.variant, row.assessment[0].only(np.array(row.assessment[1:])), row.finding.transcript_row)
        for row in hits[:pictures]
        if row.assessment and row.finding
    ]

    def named(rows: list[Row]) -> list[dict[str, Any]]:
        return [
            dict(zip(shortlist.columns, row.cells(), strict=True), variant=row.variant, info=row.info) for row in rows
        ]

    return page(
        "vcf.html",
        shortlist.scorer,
        title=name,
        headings={key: text for key, text in _HEADINGS.items() if key != "carriers" or shortlist.source.header.samples},
        hits=named(hits),
        others=named(others),
        pictures=list(map(picture, explain_all(shortlist.scorer, drawn))),  # type: ignore[arg-type]
        shortlist=shortlist,
        summary=shortlist.summary.as_dict(),
        reasons=WHY_NOT_ASSESSED,
    )
