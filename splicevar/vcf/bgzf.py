"""BGZF blocks (SAM specification, section 4.1), made by libdeflate in whichever thread has the data."""

import struct

import deflate

BLOCK = 0xFF00
DEFAULT_LEVEL = 4
"""Files come out a few percent larger than at htslib's 6, in under half the time."""
_HEAD = b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0"
END = _HEAD + b"\x1b\0\x03\0" + bytes(8)


def is_bgzf(head: bytes) -> bool:
    return head[:4] == _HEAD[:4] and head[12:14] == b"BC"


def compress(data: memoryview, level: int) -> bytes:
    parts: list[bytes | bytearray] = []
    for start in range(0, len(data), BLOCK):
        block = data[start : start + BLOCK]
        packed = deflate.deflate_compress(block, level)
        parts += [
            _HEAD,
            struct.pack("<H", len(packed) + 25),
            packed,
            struct.pack("<II", deflate.crc32(block), len(block)),
        ]
    return b"".join(parts)
