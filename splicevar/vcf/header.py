"""A VCF header, kept byte for byte but for splicevar's own lines."""

import re
from dataclasses import dataclass
from functools import cached_property

from splicevar.core.errors import VcfError
from splicevar.vcf.fields import PROVENANCE, Field

_ATTRIBUTE = re.compile(r'(\w+)=("(?:[^"\\]|\\.)*"|[^,>]*)')
_RECORDED = ("Version", "Weights", "Window", "Reference", "Command")
_KEY_LINES = ("##INFO=<", "##FILTER=<", "##FORMAT=<")


def attributes(line: str) -> dict[str, str]:
    return dict(_ATTRIBUTE.findall(line.partition("<")[2]))


@dataclass(frozen=True)
class Header:
    lines: list[str]
    """Each with its line end. The last is #CHROM."""

    @classmethod
    def parse(cls, data: bytes) -> "Header":
        lines = re.findall(r"[^\n]*\n|[^\n]+", data.decode("utf-8-sig", "surrogateescape"))
        if not lines or not lines[-1].startswith("#CHROM"):
            raise VcfError("the header has no #CHROM line")
        if not lines[-1].startswith("#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO"):
            raise VcfError(f"line {len(lines)}: the #CHROM line must name the 8 fixed columns, separated by tabs")
        return cls([*lines[:-1], lines[-1].removesuffix("\n") + "\n"])

    def __bytes__(self) -> bytes:
        return "".join(self.lines).encode(errors="surrogateescape")

    @cached_property
    def columns(self) -> int:
        return self.lines[-1].rstrip().count("\t") + 1

    @cached_property
    def samples(self) -> list[str]:
        return self.lines[-1].rstrip().split("\t")[9:]

    @cached_property
    def contigs(self) -> dict[str, int | None]:
        """Declared names and lengths."""
        declared = [attributes(line) for line in self.lines if line.startswith("##contig=<")]
        return {c["ID"]: int(c["length"]) if c.get("length", "").isdecimal() else None for c in declared if "ID" in c}

    @cached_property
    def contig_names(self) -> dict[int, str]:
        """By the numbers that BCF records call them."""
        return {number: name for name, number in self._dictionary(("##contig=<",), {}).items()}

    @cached_property
    def key_numbers(self) -> dict[str, int]:
        """What BCF records call INFO, FILTER and FORMAT keys."""
        return self._dictionary(_KEY_LINES, {"PASS": 0})

    def _dictionary(self, prefixes: tuple[str, ...], numbers: dict[str, int]) -> dict[str, int]:
        following = len(numbers)
        for line in self.lines:
            if line.startswith(prefixes) and "ID" in (found := attributes(line)) and found["ID"] not in numbers:
                numbers[found["ID"]] = int(found["IDX"]) if found.get("IDX", "").isdecimal() else following
                following = max(following, numbers[found["ID"]] + 1)
        return numbers

    def annotated(
        self, fields: tuple[Field, ...], provenance: dict[str, str], bcf: bool = False, dropped: tuple[Field, ...] = ()
    ) -> "Header":
        """With our lines in place of any earlier ones. For BCF, every key keeps the number that records know it by."""
        ending = "\r\n" if self.lines[-1].endswith("\r\n") else "\n"
        ours = [field.header_line for field in fields]
        ours += [f"{PROVENANCE}{name}={_one_line(text)}" for name, text in provenance.items()]
        stale = (
            *(f"##INFO=<ID={field.id}," for field in fields + dropped),
            *(f"{PROVENANCE}{name}=" for name in _RECORDED),
        )
        lines = [line for line in self.lines[:-1] if not line.startswith(stale)] + [line + ending for line in ours]
        if bcf:
            numbers = dict(self.key_numbers)
            for field in fields:
                numbers.setdefault(field.id, max(numbers.values()) + 1)
            lines = [_numbered(line, numbers) if line.startswith(_KEY_LINES) else line for line in lines]
        return Header([*lines, self.lines[-1]])


def _numbered(line: str, numbers: dict[str, int]) -> str:
    found = attributes(line)
    if "IDX" in found or "ID" not in found:
        return line
    before, _, after = line.rpartition(">")
    return f"{before},IDX={numbers[found['ID']]}>{after}"


def _one_line(text: str) -> str:
    """A value with a line break would add header lines, and one that starts with `<` would be read as a structure."""
    return re.sub(
        r"^<|[\x00-\x1f\x7f\x85\u2028\u2029\udc80-\udcff]", lambda match: f"%{ord(match[0]) & 0xFF:02X}", text
    )
