"""BGZF blocks (SAM specification, section 4.1), made by libdeflate in whichever thread has the data."""

import struct

import deflate

from splicevar.core.compression import BGZF_HEAD

BLOCK = 0xFF00
DEFAULT_LEVEL = 4
"""Files come out a few percent larger than at htslib's 6, in under half the time."""


def compress(data: memoryview, level: int) -> bytes:
    parts: list[bytes | bytearray] = []
    for start in range(0, len(data), BLOCK):
        block = data[start : start + BLOCK]
        packed = deflate.deflate_compress(block, level)
        parts += [
            BGZF_HEAD,
            struct.pack("<H", len(packed) + 25),
            packed,
            struct.pack("<II", deflate.crc32(block), len(block)),
        ]
    return b"".join(parts)
