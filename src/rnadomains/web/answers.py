"""What the API answers, beside the documents of the library."""

from typing_extensions import TypedDict

from ..export.method_reference import MethodDescription
from ..export.presentation import AssessmentPresentation, Presentation


class Refused(TypedDict):
    message: str
    parameter: str | None  # the field at fault; "edits.2" is the third edit


class Catalogue(TypedDict):
    default: str
    methods: list[MethodDescription]
    palette: list[str]
    upload_bytes: int


class ListedChain(TypedDict):
    name: str
    length: int


class Contents(TypedDict):
    """Of an upload's one structure, in one model and assembly."""

    id: str
    name: str
    checksum: str  # of that structure's file
    files: list[str]  # the structures
    extras: list[str]  # companions and trajectories
    models: list[int]
    assemblies: list[str]
    chains: dict[str, list[ListedChain]]  # by molecule
    paired: list[ListedChain]  # the sets of several base-paired strands


class Answer(Presentation):
    command: str


class AssessmentAnswer(AssessmentPresentation):
    command: str


class Silhouettes(TypedDict):
    silhouette: float | None
    silhouettes: list[float | None]
