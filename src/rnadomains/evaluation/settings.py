"""A method with its parameters, and the parameter file that stores one."""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import InputError, ParameterError
from ..methods import METHODS, get_method, make_parameters
from ..text import read_text
from ..version import SCHEMA

Named = str | os.PathLike[str] | Mapping[str, Any]


@dataclass(frozen=True)
class Setting:
    name: str  # what tables call it
    method: str
    parameters: dict[str, Any]


def load_parameters(path: str | os.PathLike[str]) -> dict[str, Any]:
    """A parameter file as keyword arguments: `split(chain, **load_parameters(path))`."""
    text = read_text(path)
    try:
        stored = json.loads(text)
        later = stored.get("schema", SCHEMA) > SCHEMA
        loaded = {"method": str(stored["method"]), **stored["parameters"]}
    except json.JSONDecodeError as error:
        raise InputError(f"{path} is not valid JSON ({error}); repair that line") from error
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(
            f'{path} is no parameter file; it needs JSON with "method" and "parameters"'
        ) from error
    if later:
        raise InputError(f"{path} comes from a later rnadomains; upgrade to read it")
    return loaded


def resolve(
    methods: Named | Iterable[Named] | None, molecule: str, shared: Mapping[str, Any]
) -> list[Setting]:
    """Settings from method names ("all" for every one), parameter files and mappings.

    Each of the `shared` parameters goes to those methods that have it.
    """
    if methods is None or isinstance(methods, str | os.PathLike | Mapping):
        methods = [methods or get_method(None).name]
    settings: dict[str, Setting] = {}
    unused = dict(shared)
    for item in (name for given in methods for name in _expand(given)):
        if isinstance(item, Mapping):
            label, values = None, dict(item)
        elif os.fspath(item).lower().endswith(".json"):
            label, values = Path(item).name, load_parameters(item)
        else:
            label, values = None, {"method": item}
        method = get_method(values.pop("method", None))
        for key in shared.keys() & method.parameters.declared().keys():
            values[key] = shared[key]
            unused.pop(key, None)
        label = label or method.name
        while label in settings:
            label += "′"
        settings[label] = Setting(
            label, method.name, make_parameters(method, molecule, values).as_dict()
        )
    if not settings:
        raise ParameterError("name at least one method", "method")
    make_parameters(method, molecule, unused)  # names the parameter that no method has
    return list(settings.values())


def _expand(given: Named) -> Iterable[Named]:
    if given == "all":
        return METHODS
    if isinstance(given, str) and not os.path.exists(given):
        return [name.strip() for name in given.split(",")]
    return [given]
