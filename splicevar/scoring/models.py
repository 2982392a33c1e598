"""Everything in a weights folder that scoring at one window needs."""

import hashlib
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from splicevar.core.errors import ModelError
from splicevar.core.extras import naming_extras
from splicevar.exons.model import ExonModel
from splicevar.models.context import ContextEngine
from splicevar.models.cpu.context import CpuContext
from splicevar.models.cpu.gate import Gate
from splicevar.models.engine import SiteEngine, load_engine
from splicevar.models.folder import CONTEXT_FILE, EXONS_FILE, WeightsFolder, score_file, shipped_file, sites_file
from splicevar.models.weights import Weights
from splicevar.scoring.curves import ScoreModel

WINDOWS = (20, 199)
CORE_WINDOW, CONTEXT_WINDOW = WINDOWS
"""The narrow window is the quick one, and never uses the context model."""


@dataclass(frozen=True)
class Context:
    engine: ContextEngine
    gate: Gate
    """Always on the CPU, so that the device never decides which alleles are looked at."""
    digest: str

    @classmethod
    def load(cls, path: Path, device: str) -> "Context":
        weights = Weights.load(path)
        on_cpu = CpuContext(weights)
        if device != "gpu":
            return cls(on_cpu, Gate(on_cpu), _digest(path))
        with naming_extras("gpu"):
            from splicevar.models.keras_context import KerasContext
        return cls(KerasContext(weights, device), Gate(on_cpu), _digest(path))


@dataclass(frozen=True)
class Models:
    sites: SiteEngine
    core: SiteEngine
    """The ±20 models; the same object as `sites` at that window."""
    context: Context | None
    """Only if the score uses it."""
    exons: ExonModel
    score: ScoreModel
    digest: str
    """Of all the files in use; the next two are of one each."""
    site_digest: str
    exon_digest: str
    warnings: list[str]

    @classmethod
    def load(cls, folder: Path | None = None, window: int = 199, device: str = "auto", refit: bool = False) -> "Models":
        """With `refit` the folder's score is passed over for a shipped one that uses all its models."""
        own = WeightsFolder.at(folder)
        if not own.has(sites_file(window)):
            found = ", ".join(sorted(path.name for path in own.path.glob("sites-*.safetensors"))) or "no site models"
            raise ModelError(f"{own.path} has no {sites_file(window)}, which --window {window} needs; it has {found}")
        names = [sites_file(window), sites_file(CORE_WINDOW), EXONS_FILE, score_file(window)]
        borrowed = [name for name in names if not own.has(name)]
        warnings = [f"{own.path} lacks {', '.join(borrowed)}; using the shipped ones"] if borrowed else []
        sites, core, exons, score_path = paths = [own.find(name) for name in names]
        score_path = paths[-1] = own.stand_in(score_file(window)) if refit else score_path

        score, context = ScoreModel.load(score_path), None
        if not score.outcomes:
            like = shipped_file(score_file(window), score.uses_context)
            score = replace(score, outcomes=ScoreModel.load(like).outcomes)
        if score.uses_context:
            if not own.has(CONTEXT_FILE):
                raise ModelError(f"{score_path} needs the {CONTEXT_FILE} that it was fitted with; copy that there too")
            context = Context.load(own.path / CONTEXT_FILE, device)
            paths.append(own.path / CONTEXT_FILE)
        elif own.has(CONTEXT_FILE) and window == CONTEXT_WINDOW:
            warnings.append(
                f"{score_path} does not use the {CONTEXT_FILE} beside it; run 'splicevar train score' again"
            )

        @cache
        def engine(path: Path, half: int) -> SiteEngine:
            weights = Weights.load(path)
            if weights.record.get("window") != half or "motifs" not in weights.arrays:
                raise ModelError(
                    f"{path} holds a model for ±{weights.record.get('window')} nt, not a site model for ±{half}"
                )
            return load_engine(weights, device)

        engines = engine(sites, window), engine(core, CORE_WINDOW)
        digests = _digest(*dict.fromkeys(paths)), _digest(sites), _digest(exons)
        return cls(*engines, context, ExonModel(Weights.load(exons)), score, *digests, warnings)


def _digest(*paths: Path) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:16]
