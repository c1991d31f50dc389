"""What a page shows of a result, worded and tabulated here so that the page only lays it out."""

from typing_extensions import TypedDict

from ..ensembles.assessment import Assessment
from ..records import Record
from ..segmentation import Segmentation
from ..segmentation.constructs import Construct
from ..segmentation.measures import COLUMNS
from ..segmentation.palette import colour
from ..segmentation.result import MOTION
from ..text import file_name
from .chain_view import Overlay, conformations_overlay
from .document import to_record
from .sequences import unknown_gaps
from .superposed import by_rank
from .wording import (
    SCORE_COLUMNS,
    counted,
    facts,
    model_names,
    motion_rows,
    placement,
    score_cells,
    subject,
)


class Heading(TypedDict):
    title: str
    meaning: str


class Table(TypedDict):
    headings: list[Heading]
    rows: list[list[str]]


class Choice(TypedDict):
    """A partition that a click can take."""

    name: str
    note: str
    labels: list[int]


class Sequences(TypedDict):
    name: str
    sequence: str
    dot_bracket: str
    warning: str


class Presentation(TypedDict):
    result: Record
    headline: str
    subject: str
    origin: str
    facts: dict[str, str]
    table: Table
    motion: Table | None
    overlay: Overlay | None
    sequences: list[Sequences]
    levels: list[Choice]
    alternatives: list[Choice]
    palette: list[str]


class AssessmentPresentation(TypedDict):
    assessment: Assessment
    tables: dict[str, Table]  # by title: the whole, then each domain; rows best first
    order: list[list[int]]  # for each table, the model behind each row


def presented(
    result: Segmentation, unedited: Segmentation, silhouette: bool = False
) -> Presentation:
    """`unedited` is the method's answer, whose levels and alternatives stay on offer."""
    record, first = to_record(result, silhouette), unedited.all_levels[0]
    record["file"] = file_name(record["file"])
    count, moved = len(result.domains), motion_rows(record)
    shown = [c for c in COLUMNS if any(getattr(d, c.key) is not None for d in result.domains)]
    constructs = {"Whole chain": Construct.of(result.chain)}
    constructs |= {f"Domain {domain.number}": domain.construct for domain in result.domains}
    most = max(int(own.labels.max()) for own in (result, *first.all_levels, *first.alternatives))
    rigid = "One rigid body" if count == 1 else f"{count} rigid parts"
    return {
        "result": record,
        "headline": rigid
        if result.method == MOTION and not result.edited
        else counted(count, "domain"),
        "subject": " · ".join([record["file"], *subject(record)]),
        "origin": result.origin,
        "facts": facts(record),
        "table": {
            "headings": _headings(["Domain", "Residues"])
            + [{"title": c.title, "meaning": c.meaning} for c in shown],
            "rows": [
                [str(d.number), d.ranges, *(c.text(getattr(d, c.key)) for c in shown)]
                for d in result.domains
            ],
        },
        "motion": {"headings": _headings(moved[0]), "rows": moved[1:]} if moved else None,
        "overlay": conformations_overlay(result),
        "sequences": [
            {
                "name": name,
                "sequence": own.sequence,
                "dot_bracket": own.dot_bracket * (record["molecule"] == "rna"),
                "warning": unknown_gaps(result, own.strands),
            }
            for name, own in constructs.items()
        ],
        "levels": [
            {
                "name": f"Level {own.level}",
                "note": counted(len(own.confidences), "domain"),
                "labels": own.labels.tolist(),
            }
            for own in first.all_levels
        ],
        "alternatives": [
            {
                "name": f"Alternative {own.rank}",
                "note": f"{own.probability:.0%}" if (own.probability or 0) >= 0.005 else "<1%",
                "labels": own.labels.tolist(),
            }
            for own in first.alternatives
        ],
        "palette": [colour(label) for label in range(max(most + 1, 60))],
    }


def presented_assessment(document: Assessment) -> AssessmentPresentation:
    models, reference = document["models"], document["reference"]
    names = dict(zip(map(id, models), model_names(models)))
    place = {id(model): index for index, model in enumerate(models)}
    scores: list[Heading] = [{"title": c.title, "meaning": c.meaning} for c in SCORE_COLUMNS]
    tables: dict[str, Table] = {
        "Whole chain": {
            "headings": [
                *_headings(["Rank", "Model"]),
                *scores,
                *_headings(["Matched", "Verdict"]),
            ],
            "rows": [
                [
                    str(m["rank"]),
                    names[id(m)],
                    *score_cells(m),
                    f"{m['matched'] / reference['length']:.0%}",
                    m["verdict"],
                ]
                for m in by_rank(document)
            ],
        }
    }
    labels = range(len(reference["domains"]) * (len(reference["domains"]) > 1))
    for label in labels:
        tables[f"Domain {label + 1}"] = {
            "headings": [*_headings(["Rank", "Model"]), *scores, *_headings(["Turned, shifted"])],
            "rows": [
                [
                    str(m["rank"]),
                    names[id(m)],
                    *score_cells(m["domains"][label]),
                    placement(m, label + 1),
                ]
                for m in by_rank(document, label)
            ],
        }
    order = [[place[id(model)] for model in by_rank(document, label)] for label in (None, *labels)]
    document = document.copy()
    document["reference"] = {**reference, "file": file_name(reference["file"])}
    document["models"] = [{**model, "file": names[id(model)]} for model in models]
    document["errors"] = [
        {**error, "file": file_name(error["file"])} for error in document["errors"]
    ]
    return {"assessment": document, "tables": tables, "order": order}


def _headings(titles: list[str]) -> list[Heading]:
    return [{"title": title, "meaning": ""} for title in titles]
