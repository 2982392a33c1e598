"""splicevar finds the variants in a VCF that break RNA splicing."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from splicevar.core.errors import SplicevarError

__version__ = "0.2.0"
__all__ = ["Annotator", "Effect", "Outcome", "Result", "Results", "SplicevarError", "__version__"]

if TYPE_CHECKING:
    from splicevar.annotate.columns import Effect, Outcome, Result
    from splicevar.annotate.results import Results
    from splicevar.api import Annotator


def __getattr__(name: str) -> Any:
    """NumPy is imported on first use, after the command line has set the number of threads."""
    if name in __all__:
        return getattr(import_module(f"splicevar.{'api' if name == 'Annotator' else 'annotate.results'}"), name)
    raise AttributeError(f"module 'splicevar' has no attribute {name!r}")
