"""What `compare`, `benchmark` and `tune` return, which is also what `--format json` prints."""

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from ..records import Failure


class Scores(TypedDict):
    iou: float
    ndo: float
    csd: float
    dbd: float
    count: float


class ComparedRow(TypedDict):
    name: str
    method: str
    ranges: str
    labels: list[int]


class SharedBoundary(TypedDict):
    position: int
    before: str
    rows: list[str]


class Group(TypedDict):
    """Rows with nearly the same partition."""

    typical: int  # the index of a row
    rows: list[int]
    agreement: float  # of the typical row with that of the largest group


class Comparison(TypedDict):
    schema: int
    kind: Literal["comparison"]
    residues: list[str]
    rows: list[ComparedRow]
    agreement: list[list[float]]
    groups: list[Group]
    boundaries: list[SharedBoundary]
    errors: list[Failure]


class Means(Scores):
    chains: int
    intervals: dict[str, list[float]]
    groups: NotRequired[dict[str, "Means"]]


class Benchmark(TypedDict):
    schema: int
    methods: dict[str, Means]
    baseline: Means
    chains: list[dict[str, Any]]  # rows of a table
    errors: list[Failure]


class Tried(TypedDict):
    parameters: dict[str, Any]
    score: float


class Search(TypedDict):
    molecule: str
    score: str
    chains: int
    cross_validated: float
    interval: list[float]
    best_on_all: float
    defaults: float
    folds: list[Tried]
    grid: list[Tried]


class Tuning(TypedDict):
    schema: int
    kind: Literal["tuning"]
    method: str
    parameters: dict[str, Any]
    tuning: Search
    errors: list[Failure]
