"""Parameters, declared once: validation, flags, the web form, tuning and the docs read these."""

from __future__ import annotations

import math
import numbers
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cache
from typing import Any, Self

import numpy as np

from ..errors import ParameterError

_SAME: Any = object()
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_LARGEST = 2**31 - 1


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: type  # bool, int, float, or str for one of `words` only
    default: Any  # None: optional, and `help` says what happens without it
    protein: Any
    help: str
    unit: str
    least: float | None
    above: float | None
    most: float | None
    words: tuple[str, ...]
    grid: tuple[Any, ...]
    protein_grid: tuple[Any, ...]

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    def default_for(self, molecule: str) -> Any:
        return self.protein if molecule == "protein" else self.default

    def grid_for(self, molecule: str) -> tuple[Any, ...]:
        return self.protein_grid if molecule == "protein" else self.grid

    @property
    def allowed(self) -> str:
        """The values that it takes, in words."""
        if self.kind is bool:
            return "true or false"
        bounds = [
            f"{word} {bound:g}"
            for word, bound in (
                ("at least", self.least),
                ("above", self.above),
                ("at most", self.most),
            )
            if bound is not None
        ]
        noun = "a whole number" if self.kind is int else "a number"
        number = (
            f"{noun} {'of ' if self.least is not None else ''}{' and '.join(bounds)} {self.unit}"
        )
        return " or ".join([*([] if self.kind is str else [number.strip()]), *self.words])

    def check(self, given: Any) -> Any:
        """The value in its own type. Text is read as a form or a command line would give it."""
        value = self._parse(given.strip().lower()) if isinstance(given, str) else given
        if value is None:
            if self.default is None:
                return None
        elif isinstance(value, str):
            if value in self.words:
                return value
        elif isinstance(value, bool | np.bool_):
            if self.kind is bool:
                return bool(value)
        elif isinstance(value, numbers.Real) and self._in_range(value):
            return self.kind(value)
        raise ParameterError(f"{self.name} must be {self.allowed}; got {given!r}", self.name)

    def _parse(self, text: str) -> Any:
        if self.kind is bool:
            return _TRUTH.get(text, text)
        if re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", text):
            return float(text)
        return None if text in ("", "none") else text

    def _in_range(self, value: Any) -> bool:
        return (
            self.kind in (int, float)
            and abs(value) <= _LARGEST
            and (self.kind is float or value == math.floor(value))
            and (self.least is None or value >= self.least)
            and (self.above is None or value > self.above)
            and (self.most is None or value <= self.most)
        )


def declare(
    default: Any,
    help: str,
    *,
    protein: Any = _SAME,
    kind: type | None = None,
    unit: str = "",
    least: float | None = None,
    above: float | None = None,
    most: float | None = None,
    words: tuple[str, ...] = (),
    grid: tuple[Any, ...] = (),
    protein_grid: tuple[Any, ...] = (),
) -> Any:
    """A field of a `Parameters` class. `grid` holds the values that `tune` tries by default."""
    protein = default if protein is _SAME else protein
    limits = (least, above, most, words)
    declared = Parameter(
        "", kind or type(default), default, protein, help, unit, *limits, grid, protein_grid or grid
    )
    return field(default=default, metadata={"declared": declared})


def steps(first: float, last: float, step: float) -> tuple[float, ...]:
    return tuple(round(first + i * step, 10) for i in range(round((last - first) / step) + 1))


def declare_seed() -> Any:
    return declare(0, "Seed of the random choices.", least=0)


def declare_cutoff() -> Any:
    help = "Residues closer than this are in contact. Higher gives fewer domains."
    return declare(15.0, help, protein=7.5, unit="Å", above=0, most=100)


@dataclass(frozen=True, kw_only=True)
class Parameters:
    """What every method takes."""

    min_length: int = declare(30, "A shorter chain is one domain.", unit="residues", least=0)
    min_plddt: float | None = declare(
        None,
        "Residues with a lower pLDDT are linkers. Higher leaves out more.",
        kind=float,
        least=0,
        most=100,
    )
    max_pae: float | None = declare(
        None,
        "Methods that use contacts ignore those with a higher PAE. Higher ignores fewer.",
        kind=float,
        unit="Å",
        above=0,
    )

    def __post_init__(self) -> None:
        for name, parameter in self.declared().items():
            object.__setattr__(self, name, parameter.check(getattr(self, name)))

    @classmethod
    @cache
    def declared(cls) -> dict[str, Parameter]:
        """The method's own parameters first, then the shared ones."""
        ordered = sorted(
            fields(cls), key=lambda f: (hasattr(Parameters, f.name), is_shared(f.name))
        )
        return {f.name: replace(f.metadata["declared"], name=f.name) for f in ordered}

    @classmethod
    def of(cls, molecule: str, given: Mapping[str, Any]) -> Self:
        defaults = {name: item.default_for(molecule) for name, item in cls.declared().items()}
        return cls(**{**defaults, **given})

    def as_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.declared()}


@dataclass(frozen=True, kw_only=True)
class Tidied(Parameters):
    """What every method takes that does not bound the sizes of its domains itself."""

    tidy: bool = declare(True, "Give slivers to the domains beside them.")
    min_domain: int = declare(
        30, "Tidying: the smallest domain. Higher gives fewer.", unit="residues", least=1
    )
    min_piece: int = declare(
        15,
        "Tidying: the shortest piece of a domain. Higher gives fewer pieces.",
        protein=20,
        unit="residues",
        least=1,
    )
    min_linker: int = declare(
        10, "Tidying: the shortest linker. Higher gives fewer.", unit="residues", least=1
    )


def is_shared(name: str) -> bool:
    return hasattr(Tidied, name)
