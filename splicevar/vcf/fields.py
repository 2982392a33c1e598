"""The INFO fields that splicevar writes."""

from dataclasses import dataclass

from splicevar.arrays import Array
from splicevar.texts import Texts

DETAIL_COLUMNS = (
    "Allele", "Consequence", "Gene", "GeneID", "Transcript", "Strand", "Score", "Site", "Position", "Offset", "PRef",
    "PAlt", "Delta", "LogOddsDrop", "ExonClass", "PConstitutive", "PCassette", "PAlt3", "PAlt5", "SiteScore", "Usage",
    "LengthChange", "InFrame",
)  # fmt: skip


@dataclass(frozen=True)
class Field:
    id: str
    number: str
    type: str
    description: str
    digits: int = 0

    @property
    def header_line(self) -> str:
        return f'##INFO=<ID={self.id},Number={self.number},Type={self.type},Description="{self.description}">'


SCORE = Field(
    "SPLICEVAR_SCORE",
    "A",
    "Float",
    "0 to 1, higher where splicing is more likely disrupted; the maximum over genes. It ranks; it is not a probability",
    4,
)
DONOR = Field(
    "SPLICEVAR_DONOR", "A", "Float", "P(ref) - P(alt) at the most affected annotated donor; positive is a loss", 3
)
ACCEPTOR = Field(
    "SPLICEVAR_ACCEPTOR", "A", "Float", "P(ref) - P(alt) at the most affected annotated acceptor; positive is a loss", 3
)
GAIN = Field(
    "SPLICEVAR_GAIN",
    "A",
    "Float",
    "The largest P(alt) - P(ref) at an unannotated GT or AG whose motif the allele improves",
    3,
)
EXON = Field(
    "SPLICEVAR_EXON",
    "A",
    "String",
    "Predicted class of the reference exon at the most affected site (constitutive, cassette, alt3 or alt5); not "
    "the variant's effect",
)
SKIP = Field("SPLICEVAR_SKIP", "A", "String", "Why an allele that might matter has no score")
DETAIL = Field(
    "SPLICEVAR",
    ".",
    "String",
    f"Per allele and gene: the most affected donor and acceptor, and any notable gain; worst first. Format: "
    f"{'|'.join(DETAIL_COLUMNS)}",
)
FIELDS = (SCORE, DONOR, ACCEPTOR, GAIN, EXON, SKIP, DETAIL)
PROVENANCE = "##splicevar"
"""Our other header lines start with this."""


@dataclass(frozen=True)
class Values:
    """One field's values for a batch: `counts[i]` of `items` belong to record `i`, which gets the field if any do."""

    field: Field
    items: Array | Texts
    """Floats with NaN for missing, or texts."""
    counts: Array
