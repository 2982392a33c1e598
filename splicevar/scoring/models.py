"""Everything in a weights folder that scoring at one window needs."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from splicevar.core.errors import ModelError
from splicevar.exons.model import ExonModel
from splicevar.models.engine import SiteEngine, load_engine
from splicevar.models.folder import EXONS_FILE, WeightsFolder, score_file, sites_file
from splicevar.models.weights import Weights
from splicevar.scoring.curves import ScoreModel

WINDOWS = (20, 199)
CORE_WINDOW = 20


@dataclass(frozen=True)
class Models:
    sites: SiteEngine
    core: SiteEngine
    """The ±20 models, which screen new sites; the same object as `sites` at that window."""
    exons: ExonModel
    score: ScoreModel
    digest: str
    """Of all the files in use; the next two are of one each."""
    site_digest: str
    exon_digest: str
    borrowed: list[str]
    """Files that the folder lacks, taken from the shipped weights."""

    @classmethod
    def load(cls, folder: Path | None = None, window: int = 199, device: str = "auto") -> "Models":
        own = WeightsFolder.at(folder)
        if not own.has(sites_file(window)):
            found = ", ".join(sorted(path.name for path in own.path.glob("sites-*.safetensors"))) or "no site models"
            raise ModelError(f"{own.path} has no {sites_file(window)}, which --window {window} needs; it has {found}")
        names = [sites_file(window), sites_file(CORE_WINDOW), EXONS_FILE, score_file(window)]
        borrowed = [name for name in names if not own.has(name)]
        sites, core, exons, score = paths = [own.find(name) for name in names]

        def engine(path: Path, half: int) -> SiteEngine:
            weights = Weights.load(path)
            if weights.record.get("window") != half or "motifs" not in weights.arrays:
                raise ModelError(
                    f"{path} holds a model for ±{weights.record.get('window')} nt, not a site model for ±{half}"
                )
            return load_engine(weights, device)

        full = engine(sites, window)
        digests = _digest(*dict.fromkeys(paths)), _digest(sites), _digest(exons)
        screen = full if window == CORE_WINDOW else engine(core, CORE_WINDOW)
        return cls(full, screen, ExonModel(Weights.load(exons)), ScoreModel.load(score), *digests, borrowed)


def _digest(*paths: Path) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:16]
