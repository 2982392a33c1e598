import pytest

from splicevar.genome.reference import read_reference
from tests.helpers import GTF, chr20, read_bytes

CUTS = {"a": (0, 450_000), "b": (450_000, 740_000), "c": (740_000, 1_000_000)}


@pytest.fixture(scope="session")
def split_files(tmp_path_factory):
    """The test megabase as three contigs, so that there is something to hold out."""
    folder, rows = tmp_path_factory.mktemp("split"), []
    (folder / "g.fa").write_text("".join(f">{name}\n{chr20()[start:end]}\n" for name, (start, end) in CUTS.items()))
    for line in read_bytes(GTF).decode().splitlines():
        c = line.split("\t")
        for name, (start, end) in CUTS.items():
            if start < int(c[3]) and int(c[4]) <= end:
                rows.append("\t".join([name, *c[1:3], str(int(c[3]) - start), str(int(c[4]) - start), *c[5:]]))
    (folder / "g.gtf").write_text("\n".join(rows))
    return ["-f", folder / "g.fa", "-g", folder / "g.gtf"]


@pytest.fixture(scope="session")
def split_reference(split_files):
    return read_reference(*split_files[1::2])
