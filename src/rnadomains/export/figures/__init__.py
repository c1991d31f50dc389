"""Figures for a paper. They are matplotlib figures, so they can be changed before saving."""

import io
from collections.abc import Callable
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

from ...ensembles.assessment import Assessment
from ...errors import InputError, ParameterError
from ...evaluation.documents import Comparison, Tuning
from ...segmentation import Segmentation
from ..secondary import is_drawable
from . import of_evaluations, of_results, of_secondary
from .style import STYLE

RESULT_KINDS: dict[str, Callable[[Segmentation], Figure]] = {
    "strip": of_results.strip,
    "secondary": of_secondary.secondary,
    "levels": of_secondary.levels,
    "contacts": of_results.contact_map,
    "components": of_results.components,
    "silhouette": of_results.silhouette,
    "dendrogram": of_results.dendrogram,
}
_OF_DOCUMENTS: dict[str, Callable[[Any], Figure]] = {
    "comparison": of_evaluations.comparison,
    "assessment": of_evaluations.assessment,
    "tuning": of_evaluations.tuning,
}
Subject = Segmentation | Comparison | Tuning | Assessment
_UNDATED: dict[str, dict[str, Any]] = {
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
    "png": {},
}


def figure(subject: Subject, kind: str | None = None) -> Figure:
    """Draw a result, or what `compare`, `tune` or `assess` returned.

    kind, for a result: strip (the default), secondary, levels, contacts,
    components, silhouette or dendrogram.
    """
    with rc_context(STYLE):
        if isinstance(subject, Segmentation):
            if (kind or "strip") not in RESULT_KINDS:
                raise ParameterError(f"kind must be one of {', '.join(RESULT_KINDS)}; got {kind!r}")
            return RESULT_KINDS[kind or "strip"](subject)
        if isinstance(subject, dict) and (draw := _OF_DOCUMENTS.get(subject.get("kind", ""))):
            return draw(subject)
    raise InputError("a figure is drawn of a result, a comparison, a tuning or an assessment")


def render(drawn: Figure, form: str) -> bytes:
    image = io.BytesIO()
    with rc_context(STYLE):
        drawn.savefig(image, format=form, metadata=_UNDATED[form])
    return image.getvalue()


def kinds_for(result: Segmentation) -> list[str]:
    """A silhouette needs two domains, and a dendrogram a tree."""
    lacking = {"silhouette": len(result.domains) < 2, "dendrogram": not result.steps}
    lacking["secondary"] = not is_drawable(result.chain)
    lacking["levels"] = lacking["secondary"] or not result.hierarchy
    return [kind for kind in RESULT_KINDS if not lacking.get(kind)]


def result_figures(result: Segmentation, form: str) -> dict[str, bytes]:
    return {kind: render(figure(result, kind), form) for kind in kinds_for(result)}
