"""Predicted outcomes against those that were seen in RNA."""

import re
from dataclasses import dataclass

import numpy as np

from splicevar.core.arrays import Array, Columns, expand, find_sorted, group_max
from splicevar.core.errors import VcfError
from splicevar.genome.annotation import Annotation
from splicevar.outcomes.candidates import Form
from splicevar.outcomes.ranking import Outcomes, likeliest
from splicevar.outcomes.rnas import Splicer
from splicevar.scoring.assessment import Assessment

_FORMS = {
    "exon_skipping": Form.skipping,
    "cryptic": Form.site,
    "pseudoexon": Form.pseudoexon,
    "intron_retention": Form.retention,
}


@dataclass(frozen=True)
class Observed(Columns):
    """Sorted by allele."""

    allele: Array
    form: Array
    length_change: Array
    """NaN where any will do."""

    @classmethod
    def parse(cls, values: list[str]) -> "Observed":
        """From each allele's INFO/OUTCOME."""
        rows = []
        for allele, value in enumerate(values):
            for word in value.lower().split(",") if value not in ("", ".") else ():
                if not (found := re.fullmatch(rf"({'|'.join(_FORMS)})(?::([-+]?\d+))?", word)):
                    raise VcfError(f"INFO/OUTCOME has '{word}'; it takes {', '.join(_FORMS)}, as in cryptic:-22")
                rows.append((allele, _FORMS[found[1]], float(found[2] or "nan")))
        allele_column, form, length = np.array(rows, float).reshape(-1, 3).T
        return cls(allele_column.astype(np.int64), form.astype(np.int64), length)

    def match(self, outcomes: Outcomes) -> Array:
        """Whether each outcome was seen."""
        allele = outcomes.splicings.allele
        row, seen = expand(*np.searchsorted(self.allele, [allele, allele + 1]))
        same = self.form[seen] == outcomes.splicings.form[row]
        same &= np.isnan(self.length_change[seen]) | (self.length_change[seen] == outcomes.length_change[row])
        return np.bincount(row[same], minlength=len(allele)) > 0


def observed_ranks(observed: Observed, assessment: Assessment, annotation: Annotation) -> Array:
    """Per allele, the best rank that a seen outcome has in the gene that scores highest; NaN if none is listed."""
    outcomes, rank, _ = likeliest(Splicer(assessment, annotation))
    allele, gene = outcomes.splicings.allele, annotation.transcripts.gene[outcomes.splicings.transcript]
    keys, scores = assessment.gene_scores
    found = observed.match(outcomes) & (scores[find_sorted(keys, allele << 32 | gene)] == assessment.score[allele])
    return -group_max(allele[found], -rank[found], len(assessment.alleles))


def agreement(observed: Observed, ranks: Array) -> dict[str, dict[str, float]]:
    """Of all alleles with a seen outcome, and of those for which only one kind was seen."""
    groups = {"any": np.unique(observed.allele)}
    for name, form in _FORMS.items():
        groups[f"only {name}"] = np.setdiff1d(groups["any"], observed.allele[observed.form != form])
    return {
        name: {
            "variants": len(rows),
            "first": float(np.mean(ranks[rows] == 1)),
            "among_three": float(np.mean(ranks[rows] > 0)),
        }
        for name, rows in groups.items()
        if len(rows)
    }
