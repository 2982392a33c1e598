"""A folder of weights: its files' names, and the shipped files that stand in for missing ones."""

from dataclasses import dataclass
from pathlib import Path

from splicevar.core.files import replacing

EXONS_FILE, CONTEXT_FILE = "exons.safetensors", "context.safetensors"


def sites_file(window: int) -> str:
    return f"sites-{window}.safetensors"


def score_file(window: int) -> str:
    return f"score-{window}.json"


def shipped_folder() -> Path:
    """Inside the package once installed; beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / "weights" if (package / "weights").is_dir() else package.parent / "weights"


def shipped_file(name: str, with_context: bool) -> Path:
    plain = shipped_folder() / name.replace(".", "-no-context.")
    return plain if plain.is_file() and not with_context else shipped_folder() / name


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
        return self.path / name if self.has(name) else self.stand_in(name)

    def stand_in(self, name: str) -> Path:
        """The shipped file for a name. The context model is human and is never lent, nor is a file that needs it."""
        return shipped_file(name, self.has(CONTEXT_FILE))

    def adopt(self, name: str) -> None:
        """Make the shipped file the folder's own."""
        self.path.mkdir(parents=True, exist_ok=True)
        with replacing(self.path / name) as draft:
            draft.write_bytes(self.stand_in(name).read_bytes())
