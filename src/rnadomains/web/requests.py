"""What a request may ask. Each carries all of its state, so any worker can answer it."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ..errors import ParameterError


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Move(Strict):
    """Let the run that begins at residue `start` begin at `to`."""

    action: Literal["move"]
    start: str
    to: str


class Merge(Strict):
    action: Literal["merge"]
    one: int
    other: int


class Join(Strict):
    """Merge the domains of these two residues, whatever numbers earlier edits have given them."""

    action: Literal["join"]
    one: str
    other: str


class Split(Strict):
    """Begin a new domain at residue `start`."""

    action: Literal["split"]
    start: str


class Ranges(Strict):
    action: Literal["ranges"]
    ranges: str


Edit = Annotated[Move | Merge | Join | Split | Ranges, Field(discriminator="action")]


class Place(Strict):
    file: int = Field(default=0, ge=0, description="Which of the upload's structures.")
    model: int | None = Field(default=None, ge=0)
    assembly: str | None = None


class ResultRequest(Place):
    """One chain's result: the method's, or one of its alternatives, after these edits."""

    chain: str = "longest"
    molecule: str = "rna"
    atom: str | None = None
    method: str | None = Field(None, description="A method, or motion.")
    parameters: dict[str, Any] = {}
    level: int = Field(1, ge=1)
    alternative: int = Field(0, ge=0)
    edits: list[Edit] = Field([], max_length=1000)


class Scoring(ResultRequest):
    reference: str = Field(description="Ranges, or the text of a result JSON.")


class Comparing(ResultRequest):
    methods: list[str] = Field(max_length=20)


class Superposing(ResultRequest):
    other: str = Field(description="The name of another of the upload's structures.")
    other_model: int | None = None
    domain: int | None = Field(None, ge=1)


class Download(ResultRequest):
    figures: Literal["svg", "png", "pdf"] | None = None
    report: bool = False
    ligands: bool = False
    assessment: bool = Field(False, description="What `assess --out` writes, instead.")
    domain_format: Literal["cif", "pdb"] = "cif"


class Moving(Strict):
    """The parameters of motion."""

    domains: int | None = Field(None, ge=1)
    stride: int = Field(1, ge=1)

    @classmethod
    def checked(cls, given: dict[str, Any]) -> "Moving":
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            name = str(error.errors()[0]["loc"][0])
            message = "motion takes domains and stride, whole numbers of at least 1"
            raise ParameterError(f"{message}; got {name} {given[name]!r}", name) from None


def method_parameters(given: dict[str, Any]) -> dict[str, Any]:
    if fields := sorted(given.keys() & {"method", "molecule", "level", "ranges", "cls"}):
        raise ParameterError(f"{fields[0]} is a field of its own, not a parameter", fields[0])
    return given
