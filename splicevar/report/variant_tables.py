"""The tables that go with one variant's explanation."""

from splicevar.report.explanation import Explanation

Table = tuple[list[str], list[list[object]]]
_OUTCOMES = {
    "Gene": "gene",
    "Transcript": "transcript",
    "Rank": "rank",
    "Outcome": "outcome",
    "Exon or intron": "exon",
    "Start": "start",
    "End": "end",
    "Length change": "length_change",
    "Protein": "protein",
    "NMD": "nmd",
    "Protein lost": "protein_lost",
    "Share": "share",
}
_SITES = {
    "Gene": "gene",
    "Transcript": "transcript",
    "Consequence": "consequence",
    "Site": "site",
    "Exon": "exon_number",
    "Position": "position",
    "Offset": "offset",
    "P(ref)": "p_ref",
    "P(alt)": "p_alt",
    "Score": "site_score",
}


def variant_tables(shown: Explanation) -> dict[str, Table]:
    """By name; none is empty."""
    outcomes = [outcome for finding in shown.findings for outcome in finding.outcomes]
    effects = [hit.effect for finding in shown.findings for hit in finding.hits]
    return {
        name: (list(columns), [[getattr(item, key) for key in columns.values()] for item in items])
        for name, columns, items in (("outcomes", _OUTCOMES, outcomes), ("sites", _SITES, effects))
        if items
    }
