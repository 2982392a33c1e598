"""Errors that the command line shows as one line. Each message says what to do next."""


class SplicevarError(Exception):
    """Bad input or a missing piece; never a bug."""


class VcfError(SplicevarError):
    """The variant file cannot be read or written."""


class GenomeError(SplicevarError):
    """The FASTA or the genes cannot be read, or do not belong to each other or to the VCF."""


class ModelError(SplicevarError):
    """The weights cannot be loaded, trained or run."""


class MissingExtraError(SplicevarError):
    """A library that comes with an optional extra is not installed."""

    def __init__(self, library: str, extra: str) -> None:
        super().__init__(
            f"this needs {library}; run: pip install 'splicevar[{extra}]' (in a clone: pip install '.[{extra}]')"
        )
