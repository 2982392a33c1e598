"""The local page of `splicevar serve`."""

import io
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

import numpy as np
from flask import Flask, Response, redirect, request
from werkzeug.exceptions import RequestEntityTooLarge

from splicevar.core.errors import SplicevarError
from splicevar.core.tables import write_rows
from splicevar.exons.table import LONGEST_PASTE
from splicevar.genome.windows import DONOR, N, has_core
from splicevar.report.explanation import explain
from splicevar.report.gene_table import gene_table, pasted_table
from splicevar.report.pages import explained, page
from splicevar.report.variant_figure import variant_figure
from splicevar.scoring.scorer import Scorer

LIMITS = {"variant": 5000, "gene": 100, "sequence": LONGEST_PASTE}
LONGEST_ADDRESS = 30_000
_HEADERS = {
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
_TYPES = {"svg": "image/svg+xml", "png": "image/png", "pdf": "application/pdf", "tsv": "text/tab-separated-values"}


def create_app(scorer: Scorer, hosts: list[str] | None) -> Flask:
    """It answers only to the names in `hosts`, so that another site cannot reach it by renaming this machine."""
    app, examples = Flask(__name__, static_folder=None), _examples(scorer)
    app.config.update(MAX_CONTENT_LENGTH=4 * LONGEST_PASTE, TRUSTED_HOSTS=hosts)

    def show(status: int = 200, **values: Any) -> Response:
        form = request.values if status != 413 else {}
        common = {"limits": LIMITS, "examples": examples, "form": form, "query": urlencode(request.args)}
        return Response(page("home.html", scorer, **common, **values), status, _HEADERS)

    def attachment(data: bytes | str, name: str, kind: str) -> Response:
        headers = _HEADERS | {"Content-Disposition": f"attachment; filename=splicevar-{name}.{kind}"}
        return Response(data, 200, headers, _TYPES[kind])

    @app.route("/", methods=["GET", "POST"])
    def home() -> Any:
        if request.form and len(query := urlencode(request.form)) <= LONGEST_ADDRESS:
            return redirect(f"/?{query}#result", 303)
        return show(**_answer(scorer, request.values))

    @app.get("/picture.<any(svg, png, pdf):kind>")
    def save_picture(kind: str) -> Response:
        return attachment(variant_figure(explain(scorer, _text(request.args, "variant")), kind), "picture", kind)

    @app.get("/<any(outcomes, sites, exons):name>.tsv")
    def save_table(name: str) -> Response:
        columns, rows = _answer(scorer, request.args).get("tables", {}).get(name, ([], []))
        write_rows(file := io.StringIO(), [columns, *rows])
        return attachment(file.getvalue(), name, "tsv")

    @app.errorhandler(SplicevarError)
    def refused(error: Exception) -> Response:
        return show(400, error=str(error), title="Not read")

    @app.errorhandler(RequestEntityTooLarge)
    def too_large(_: Exception) -> Response:
        return show(413, error=f"the input is longer than {LONGEST_PASTE:,} characters, the limit")

    return app


def _text(form: Mapping[str, str], name: str) -> str:
    if not 0 < len(value := form.get(name, "").strip()) <= LIMITS[name]:
        raise SplicevarError(f"enter a {name} of at most {LIMITS[name]:,} characters")
    return value


def _answer(scorer: Scorer, form: Mapping[str, str]) -> dict[str, Any]:
    if "variant" in form:
        return explained(explain(scorer, _text(form, "variant")))
    if "gene" in form:
        return {"tables": {"exons": gene_table(scorer, gene := _text(form, "gene"))}, "title": f"Exons of {gene}"}
    if "sequence" not in form:
        return {}
    lengths = [form.get(name, "").replace(",", "").strip() for name in ("before", "after")]
    if not all(length.isdecimal() and len(length) < 10 for length in lengths):
        raise SplicevarError("give the lengths of both introns as whole numbers")
    table = pasted_table(scorer, form["sequence"], *map(int, lengths))
    return {"tables": {"exons": table}, "title": f"A pasted exon of {table[1][0][5]} nt"}


def _examples(scorer: Scorer) -> dict[str, list[str]]:
    """A broken donor of an internal exon of this reference, and its gene."""
    genome, annotation = scorer.reference.genome, scorer.reference.annotation
    sites = annotation.sites
    rows = np.flatnonzero((sites.kind == DONOR) & (sites.usage == sites.usage.max()) & (sites.exon >= 0))
    own = annotation.transcripts[sites.transcript[rows]]
    sites = sites[
        rows[
            np.argsort(-(2 * (own.cds_end > 0) + (own.rank > 0) + annotation.genes.coding[own.gene]), kind="stable")[
                :2000
            ]
        ]
    ]
    windows = genome.windows(sites.junction, sites.strand, 300)
    if not len(sites := sites[has_core(windows, sites.kind) & (windows != N).all(1)][:1]):
        return {"variant": [], "gene": []}
    contig, forward = genome.contigs.at(sites.junction)[0], bool(sites.strand[0] > 0)
    pos = sites.junction[0] - genome.contigs.start[contig] + forward
    text = f"{genome.contigs.names[contig]}:{pos}:{'G:A' if forward else 'C:T'}"
    main = explain(scorer, text).main
    return {"variant": [text, *[f"{main.transcript}:{main.hgvs_c}"] * bool(main.hgvs_c)], "gene": [main.gene]}
