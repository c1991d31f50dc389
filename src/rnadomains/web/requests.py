"""What a request may ask. Each carries all of its state, so any worker can answer it."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field


class Move(BaseModel):
    """Let the run that begins at residue `start` begin at `to`."""

    action: Literal["move"]
    start: str
    to: str


class Merge(BaseModel):
    action: Literal["merge"]
    one: int
    other: int


class Split(BaseModel):
    """Begin a new domain at residue `start`."""

    action: Literal["split"]
    start: str


class Ranges(BaseModel):
    action: Literal["ranges"]
    ranges: str


Edit = Annotated[Move | Merge | Split | Ranges, Field(discriminator="action")]


class ResultRequest(BaseModel):
    """One chain's result: the method's, or one of its alternatives, after these edits."""

    chain: str = "longest"
    model: int | None = None
    molecule: str = "rna"
    atom: str | None = None
    method: str | None = None
    parameters: dict[str, Any] = {}
    alternative: int = Field(0, ge=0)
    edits: list[Edit] = Field([], max_length=1000)


class Scoring(ResultRequest):
    reference: str = Field(description="Ranges, or the text of a result JSON.")


class Comparing(ResultRequest):
    methods: list[str] = Field(max_length=20)


class Download(ResultRequest):
    figures: Literal["svg", "png", "pdf"] | None = None
    report: bool = False
    domain_format: Literal["cif", "pdb"] = "cif"
