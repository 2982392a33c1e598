"""What the decompressors raise for a truncated or damaged file."""

import gzip
import lzma
import zlib
from typing import Any

from isal import isal_zlib

DAMAGED: tuple[Any, ...] = (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error, isal_zlib.error)
