"""splicevar from Python."""

from collections.abc import Iterable
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

from splicevar.annotate.columns import Result
from splicevar.annotate.results import results_of
from splicevar.annotate.stream import annotate
from splicevar.core.errors import SplicevarError
from splicevar.genome.store.registry import ReferenceChoice
from splicevar.scoring.models import Models
from splicevar.scoring.scorer import Scorer
from splicevar.variants.pasted import Variant, as_alleles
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
        transcripts: Iterable[str] | None = None,
        weights: File | None = None,
        window: int = 199,
        device: str = "auto",
    ) -> None:
        wanted = [transcripts] if isinstance(transcripts, str) else list(transcripts or ())
        choice = ReferenceChoice(Path(fasta) if fasta else None, Path(gtf) if gtf else None, reference, wanted)
        models = Models.load(Path(weights) if weights else None, window, device)
        self._scorer = Scorer(choice.open(), models)

    def score(self, variants: Iterable[str | tuple[str, int, str, str]]) -> list[Result]:
        """One result per variant: a text such as `chr20:123456:G:A`, or (chrom, 1-based pos, ref, alt)."""
        parsed = map(_variant, [variants] if isinstance(variants, str) else variants)
        found: list[Result] = []
        while batch := list(islice(parsed, ALLELES_PER_CHUNK)):
            assessment = self._scorer.assess(as_alleles(batch, self._scorer.reference.genome.contigs))
            assessment.checks.refuse_other_assembly()
            found += results_of(batch, assessment, self._scorer.reference)
        return found

    def annotate(self, source: File, target: File, threads: int = 1) -> dict[str, Any]:
        """Do what `splicevar annotate SOURCE -o TARGET` does, and return its summary."""
        with open_source(Path(source)) as opened:
            return annotate(opened, Output(Path(target)), self._scorer, threads).as_dict()


def _variant(given: str | tuple[str, int, str, str]) -> Variant:
    if isinstance(given, str):
        return Variant.parse(given)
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
