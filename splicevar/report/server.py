"""The local page of `splicevar serve`."""

from typing import Any

from flask import Flask, Response, request
from werkzeug.exceptions import RequestEntityTooLarge

from splicevar.core.errors import SplicevarError
from splicevar.exons import table as exon_table
from splicevar.report.explanation import explain
from splicevar.report.pages import page, picture
from splicevar.scoring.scorer import Scorer
from splicevar.variants.pasted import Variant

LONGEST_VARIANT, LONGEST_GENE = 5000, 100


def create_app(scorer: Scorer, hosts: list[str] | None) -> Flask:
    """It answers only to the names in `hosts`, so that another site cannot reach it by renaming this machine."""
    app = Flask(__name__, static_folder=None)
    app.config.update(MAX_CONTENT_LENGTH=4 * exon_table.LONGEST_PASTE, TRUSTED_HOSTS=hosts)

    def show(status: int = 200, **values: Any) -> Response:
        limits = {"variant": LONGEST_VARIANT, "gene": LONGEST_GENE, "sequence": exon_table.LONGEST_PASTE}
        headers = {"Cache-Control": "no-store", "X-Frame-Options": "DENY", "X-Content-Type-Options": "nosniff"}
        return Response(page("home.html", scorer, limits=limits, **values), status, headers)

    @app.get("/")
    def home() -> Response:
        return show(form={})

    # Forms are posted, so that variants stay out of logs and browser history.
    @app.post("/")
    def answer() -> Response:
        form = request.form.to_dict()
        try:
            return show(form=form, **_answer(scorer, form))
        except SplicevarError as error:
            return show(400, form=form, error=str(error))

    @app.errorhandler(RequestEntityTooLarge)
    def too_large(_: Exception) -> Response:
        return show(413, form={}, error=f"the input is longer than {exon_table.LONGEST_PASTE:,} characters, the limit")

    return app


def _answer(scorer: Scorer, form: dict[str, str]) -> dict[str, Any]:
    def text(name: str, limit: int) -> str:
        if not 0 < len(value := form[name].strip()) <= limit:
            raise SplicevarError(f"enter a {name} of at most {limit:,} characters")
        return value

    if "variant" in form:
        shown = explain(scorer, Variant.parse(text("variant", LONGEST_VARIANT)))
        return {"shown": shown, "picture": picture(shown)}
    if "gene" in form:
        exons = exon_table.exons_of_genes(scorer.reference, [text("gene", LONGEST_GENE)])
        if not len(exons):
            raise SplicevarError("that gene has no internal exon, and only those have a class")
        rows = list(exon_table.exon_rows(exons, scorer.reference, scorer.models.exons))
        return {"columns": exon_table.PLACE_COLUMNS + exon_table.CLASS_COLUMNS, "rows": rows}
    lengths = [form.get(name, "").replace(",", "").strip() for name in ("before", "after")]
    if not all(length.isdecimal() and len(length) < 10 for length in lengths):
        raise SplicevarError("give the lengths of both introns as whole numbers")
    inputs = exon_table.pasted_exon(form.get("sequence", ""), *map(int, lengths))
    return {"columns": exon_table.CLASS_COLUMNS, "rows": exon_table.class_rows(inputs, scorer.models.exons)}
