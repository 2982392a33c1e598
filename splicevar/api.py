"""splicevar from Python."""

import warnings
from collections.abc import Iterable
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

from splicevar.annotate.results import Results, results_of
from splicevar.annotate.stream import Extras, annotate
from splicevar.core.errors import SplicevarError
from splicevar.genome.contigs import some_names
from splicevar.genome.store.registry import ReferenceChoice
from splicevar.genome.transcript_lists import transcript_list
from splicevar.scoring.models import Models
from splicevar.scoring.scorer import Scorer
from splicevar.variants.pasted import Variant, as_alleles
from splicevar.variants.resolving import read_variants
from splicevar.vcf.reader import ALLELES_PER_CHUNK, open_source
from splicevar.vcf.writer import Output

File = str | PathLike[str]


class Annotator:
    """Scores variants against one reference. The arguments are the command line's options."""

    def __init__(
        self,
        fasta: File | None = None,
        gtf: File | None = None,
        *,
        reference: str | None = None,
        transcripts: File | Iterable[str] | None = None,
        weights: File | None = None,
        window: int = 199,
        device: str = "auto",
    ) -> None:
        wanted = transcript_list(transcripts) if transcripts else None
        choice = ReferenceChoice(Path(fasta) if fasta else None, Path(gtf) if gtf else None, reference, wanted)
        models = Models.load(Path(weights) if weights else None, window, device)
        self._scorer = Scorer(choice.open(), models)

    def score(self, variants: Any) -> Results:
        """One result per variant: a text such as `chr20:123456:G:A` or `BRCA1:c.212+3A>G`, or (chrom, pos, ref, alt).

        A pandas or Polars frame gives them as those four columns, or as one named `variant` or `hgvs`.
        """
        given = (
            [variants] if isinstance(variants, str) else _rows(variants) if hasattr(variants, "columns") else variants
        )
        checked, found, reference = map(_variant, given), Results(), self._scorer.reference
        while batch := list(islice(checked, ALLELES_PER_CHUNK)):
            parsed, _, notes = read_variants(batch, reference)
            for note in notes:
                warnings.warn(note, stacklevel=2)
            assessment = self._scorer.assess(as_alleles(parsed, reference.genome.contigs))
            assessment.checks.refuse_other_assembly()
            found += results_of(parsed, assessment, reference)
        return found

    def annotate(
        self, source: File, target: File, threads: int = 1, *, phased: bool = False, spliceai_field: bool = False
    ) -> dict[str, Any]:
        """Do what `splicevar annotate SOURCE -o TARGET` does, and return its summary."""
        with open_source(Path(source)) as opened:
            extras = Extras(spliceai_field, phased)
            return annotate(opened, Output(Path(target)), self._scorer, threads, extras=extras).as_dict()


def _rows(frame: Any) -> Iterable[Any]:
    columns = {str(name).strip("# ").lower(): name for name in frame.columns}
    if all(name in columns for name in Variant._fields):
        return zip(*(frame[columns[name]].to_list() for name in Variant._fields), strict=True)
    if name := next((name for name in ("variant", "hgvs") if name in columns), None):
        return frame[columns[name]].to_list()
    raise SplicevarError(
        f"a frame needs the columns chrom, pos, ref and alt, or variant, or hgvs; this has {some_names(columns)}"
    )


def _variant(given: str | tuple[str, int, str, str]) -> Variant | str:
    if isinstance(given, str):
        return given
    try:
        chrom, pos, ref, alt = given
        if (
            int(pos) == float(pos)
            and abs(int(pos)) < 1 << 48
            and ref.isalpha()
            and alt.strip() == alt
            and "," not in alt
        ):
            return Variant(str(chrom), int(pos), ref, alt)
    except (TypeError, ValueError, AttributeError, OverflowError):
        pass
    raise SplicevarError(f"{given!r} is not (chrom, pos, ref, alt) with a whole position and one ALT")
