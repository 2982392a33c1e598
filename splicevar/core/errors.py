"""Errors that the command line shows as one line. Each message says what to do next."""


class SplicevarError(Exception):
    """Bad input or a missing piece; never a bug."""


class VcfError(SplicevarError):
    """The variant file cannot be read or written."""


class GenomeError(SplicevarError):
    """The FASTA or the genes cannot be read, or do not belong to each other or to the VCF."""


class ModelError(SplicevarError):
    """The weights cannot be loaded, trained or run."""
