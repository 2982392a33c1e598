"""The syntax of HGVS names of DNA: `NM_007294.4:c.212+3A>G`, and the ways in which people vary it."""

import re
from typing import NamedTuple

from splicevar.core.errors import SplicevarError

_ID = r"[^\s:()]{1,200}"
_NAME = re.compile(
    rf"(?P<outer>{_ID}?)(?: ?\((?P<inner>{_ID})\))?(?: ?: ?| )(?P<letter>[cngm])\. ?(?P<changes>[^p(]*(?:dup[^p(]*)*?)"
    r"(?:[ ,;]*(?:\(p\.[^\s:]*\)|p\.[^\s:]*))?",
    re.IGNORECASE,
)
_POSITION = r"([-*]?\d{1,12})([-+]\d{1,12})?"
_CHANGE = re.compile(
    rf"{_POSITION}(?:_{_POSITION})?(?:(?P<old>[ACGT])>(?P<one>[ACGT])"
    r"|(?P<verb>DEL|DUP|INV)?(?P<stated>(?<=[LPV])(?:[ACGT]+|\d{1,12}))?(?:INS(?P<new>[ACGT]+))?)",
    re.ASCII,
)
_NOT_READ = {
    r"^rs\d+$": "rsIDs are not read, since that needs dbSNP; give the variant's position or its c. name",
    r"=$": "it describes no change",
    r"^(NG_|LRG_)[^(]*$": "genomic records of genes are not read; name the transcript or the chromosome",
    r"^[cn]\.": "put its transcript or gene first, as in NM_007294.4:c.212+3A>G",
    r"[cng]\..*(\?|\(\D?\d)": "uncertain positions are not read",
    r"[cng]\.\S*\d": "substitutions, del, dup, ins, delins and inv are read, with any inserted bases spelled out",
    r"\b[pr]\.|IVS\d": "names of proteins and RNA, and IVS names, are not read; give the c. name",
    "": "give it as in a VCF, such as chr20:123456:GTC:G, or by its name, such as NM_007294.4:c.212+3A>G",
}


class Position(NamedTuple):
    """As `genome.numbering.Positions`."""

    number: int
    past_end: bool
    into_intron: int


class Change(NamedTuple):
    first: Position
    last: Position
    verb: str
    """DEL (which may also insert), INS, DUP or INV."""
    stated: str
    """What the name says of the reference there: its bases, their number, or nothing."""
    new: str


class Name(NamedTuple):
    text: str
    sequences: tuple[str, ...]
    """The one or two that it names, such as a transcript and its gene."""
    letter: str
    changes: list[Change]


def parse_name(text: str) -> Name:
    if found := _NAME.fullmatch(text):
        body = re.sub("[ ,]", "", found["changes"]).upper().replace("->", ">")
        parts = body[1:-1].split(";") if body.startswith("[") and body.endswith("]") else [body]
        changes = [change for part in parts if (change := _change(part))]
        if len(changes) == len(parts):
            return Name(text, tuple(filter(None, found.group("outer", "inner"))), found["letter"].lower(), changes)
    raise refusal(
        text, next(why for pattern, why in _NOT_READ.items() if re.search(pattern, text[:300], re.IGNORECASE))
    )


def refusal(text: str, why: str) -> SplicevarError:
    return SplicevarError(f"cannot read '{text[:80]}' as a variant: {why}")


def _change(text: str) -> Change | None:
    if not (found := _CHANGE.fullmatch(text)):
        return None
    first, verb, new = _position(found[1], found[2]), found["verb"], found["new"] or ""
    last = _position(found[3], found[4]) if found[3] else first
    if found["old"]:
        return Change(first, last, "DEL", found["old"], found["one"])
    if not (verb or new) or (new and verb in ("DUP", "INV")):
        return None
    return Change(first, last, verb or "INS", found["stated"] or "", new)


def _position(number: str, into_intron: str | None) -> Position:
    return Position(int(number.lstrip("*")), number[0] == "*", int(into_intron or 0))
