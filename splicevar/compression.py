"""What the decompressors raise for a truncated or damaged file."""

import gzip
import lzma
import zlib

from isal import isal_zlib

DAMAGED = (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error, isal_zlib.error)
