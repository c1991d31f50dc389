"""Figures for a paper. They are matplotlib figures, so they can be changed before saving."""

import io
from collections.abc import Callable
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

from ...errors import InputError, ParameterError
from ...evaluation.documents import Comparison, Tuning
from ...segmentation import Segmentation
from . import of_evaluations, of_results
from .style import STYLE

RESULT_KINDS: dict[str, Callable[[Segmentation], Figure]] = {
    "strip": of_results.strip,
    "contacts": of_results.contact_map,
    "components": of_results.components,
    "silhouette": of_results.silhouette,
    "dendrogram": of_results.dendrogram,
}
_OF_DOCUMENTS: dict[str, Callable[[Any], Figure]] = {
    "comparison": of_evaluations.comparison,
    "tuning": of_evaluations.tuning,
}
Subject = Segmentation | Comparison | Tuning
_UNDATED: dict[str, dict[str, Any]] = {
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
    "png": {},
}


def figure(subject: Subject, kind: str | None = None) -> Figure:
    """Draw a result, or what `compare` or `tune` returned.

    kind, for a result: strip (the default), contacts, components, silhouette or dendrogram.
    """
    with rc_context(STYLE):
        if isinstance(subject, Segmentation):
            if (kind or "strip") not in RESULT_KINDS:
                raise ParameterError(f"kind must be one of {', '.join(RESULT_KINDS)}; got {kind!r}")
            return RESULT_KINDS[kind or "strip"](subject)
        if isinstance(subject, dict) and (draw := _OF_DOCUMENTS.get(subject.get("kind", ""))):
            return draw(subject)
    raise InputError("a figure is drawn of a result, a comparison or a tuning")


def render(drawn: Figure, form: str) -> bytes:
    image = io.BytesIO()
    with rc_context(STYLE):
        drawn.savefig(image, format=form, metadata=_UNDATED[form])
    return image.getvalue()


def kinds_for(result: Segmentation) -> list[str]:
    """A silhouette needs two domains, and a dendrogram a tree."""
    lacking = {"silhouette": len(result.domains) < 2, "dendrogram": not result.steps}
    return [kind for kind in RESULT_KINDS if not lacking.get(kind)]


def result_figures(result: Segmentation, form: str) -> dict[str, bytes]:
    return {kind: render(figure(result, kind), form) for kind in kinds_for(result)}
