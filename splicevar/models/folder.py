"""A folder of weights: its files' names, and the shipped files that stand in for missing ones."""

from dataclasses import dataclass
from pathlib import Path

from splicevar.core.files import replacing

EXONS_FILE = "exons.safetensors"


def sites_file(window: int) -> str:
    return f"sites-{window}.safetensors"


def score_file(window: int) -> str:
    return f"score-{window}.json"


def shipped_folder() -> Path:
    """Inside the package once installed; beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / "weights" if (package / "weights").is_dir() else package.parent / "weights"


@dataclass(frozen=True)
class WeightsFolder:
    path: Path

    @classmethod
    def at(cls, path: Path | None) -> "WeightsFolder":
        return cls(path or shipped_folder())

    def has(self, name: str) -> bool:
        return (self.path / name).is_file()

    def find(self, name: str) -> Path:
        """The folder's own file, or else the shipped one."""
        return (self.path if self.has(name) else shipped_folder()) / name

    def adopt(self, name: str) -> None:
        """Make the shipped file the folder's own."""
        self.path.mkdir(parents=True, exist_ok=True)
        with replacing(self.path / name) as draft:
            draft.write_bytes((shipped_folder() / name).read_bytes())
