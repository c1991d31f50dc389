"""The measures of a domain that tables show people, on a terminal, in a notebook or on a page."""

from typing import NamedTuple


class Column(NamedTuple):
    key: str
    title: str
    decimals: int
    meaning: str

    def text(self, value: float | None) -> str:
        return "-" if value is None else f"{value:.{self.decimals}f}"


COLUMNS = (
    Column("size", "Size", 0, "The number of residues."),
    Column(
        "confidence",
        "Confidence",
        2,
        "The chance that a published partition at this scale has the same domain (an overlap of "
        "80% or more). Domains are often ambiguous, so values near 0.5 are common.",
    ),
    Column("paired", "Paired", 2, "The share of its residues that base-pair within the domain."),
    Column("radius_of_gyration", "Rg (Å)", 1, "The radius of gyration: smaller is more compact."),
    Column("plddt", "pLDDT", 1, "The predictor's mean trust in the coordinates, from 0 to 100."),
    Column("pae", "PAE (Å)", 1, "The predictor's mean expected error between its residues."),
)
