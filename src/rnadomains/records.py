"""The JSON document's shape. docs/output.md says what the fields mean."""

from typing import Any, NotRequired

from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12


class Failure(TypedDict):
    file: str
    message: str


class PieceRecord(TypedDict):
    start: str
    end: str
    size: int


class DomainRecord(TypedDict):
    number: int
    ranges: str
    pieces: list[PieceRecord]
    size: int
    confidence: float | None
    radius_of_gyration: float
    spread: float
    plddt: float | None
    pae: float | None
    colour: str
    paired: float | None


class BoundaryRecord(TypedDict):
    position: int
    before: str
    after: str
    uncertainty: float | None


class AlternativeRecord(TypedDict):
    ranges: str
    probability: float
    labels: list[int]


class LevelRecord(TypedDict):
    ranges: str
    labels: list[int]
    confidences: list[float | None]


class PartnerRecord(TypedDict):
    chain: str
    pairs: int
    ranges: str


class ContactRecord(TypedDict):
    domains: list[int]
    count: int


class StepRecord(TypedDict):
    action: str
    parts: list[str]
    score: float


class Record(TypedDict):
    """One chain's result."""

    file: str
    model: int
    chain: str
    molecule: str
    method: str
    parameters: dict[str, Any]
    ranges: str
    domains: list[DomainRecord]
    linkers: str
    boundaries: list[BoundaryRecord]
    alternatives: list[AlternativeRecord]
    alternative: int | None
    edited: bool
    contacts: list[ContactRecord]
    atoms: dict[str, int]
    other_atoms: dict[str, str]
    breaks: list[list[str]]
    details: dict[str, Any]
    tree: list[StepRecord]
    notes: list[str]
    residues: list[str]
    labels: list[int]
    molecule_name: str
    assembly: str | None
    sequence: str
    base_pairs: list[list[int]]
    severed_pairs: list[list[int]]
    paired_chains: list[PartnerRecord]
    level: int
    levels: list[LevelRecord]
    silhouette: NotRequired[float | None]
    silhouettes: NotRequired[list[float | None]]


class Document(TypedDict):
    schema: int
    results: list[Record]
    errors: list[Failure]
