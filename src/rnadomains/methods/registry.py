"""Every method, by name. A new method is one module and one line here."""

from collections.abc import Mapping
from typing import Any

from ..errors import ParameterError
from . import arbor
from .base import Method
from .parameters import Parameters, Tidied
from .published import (
    agglomerative,
    bihc,
    cnm,
    dbscan,
    domgen,
    hypersphere,
    k_means,
    leiden,
    louvain,
    mean_shift,
    spectral,
    unidoc,
)

METHODS = {
    module.METHOD.name: module.METHOD
    for module in (
        arbor,
        bihc,
        unidoc,
        domgen,
        leiden,
        louvain,
        cnm,
        mean_shift,
        agglomerative,
        k_means,
        spectral,
        hypersphere,
        dbscan,
    )
}
DEFAULT = "arbor"


def get_method(name: str | None) -> Method:
    key = DEFAULT if name is None else str(name).strip().lower().replace("_", "-")
    if key not in METHODS:
        raise ParameterError(f"method must be one of {', '.join(METHODS)}; got {name!r}", "method")
    return METHODS[key]


def make_parameters(method: Method, molecule: str, given: Mapping[str, Any]) -> Parameters:
    """The method's defaults for this molecule, with the given values checked and put in."""
    declared = method.parameters.declared()
    given = dict(given)
    if "tidy" in given and "tidy" not in declared:  # it bounds sizes itself, so either is met
        Tidied.declared()["tidy"].check(given.pop("tidy"))
    for name in given:
        if name not in declared:
            raise ParameterError(
                f"{method.name} has no parameter {name!r}; it takes {', '.join(declared)}", name
            )
    return method.parameters.of(molecule, given)
