"""The methods' declarations as data and as the reference page."""

from collections.abc import Iterable
from typing import Any

from typing_extensions import TypedDict

from ..methods.base import Method
from ..methods.parameters import Parameter, Tidied, is_shared

_INTRODUCTION = """\
# Method reference

A chain is n residues in file order with one point each: C3′ for RNA, Cα for protein. In Python a
flag is a keyword: `--min-size` is `min_size`. `rnadomains methods --format markdown` writes this
page from the methods' declarations.
"""
_SHARED = """\
## Shared parameters

Every method takes `--min-length`, `--min-plddt` and `--max-pae`. Tidying follows every method that
does not bound the sizes of its domains itself. Shortest first, a run that is too short goes to the
domains beside it: half to each and the odd residue to the later one, or all of it where there is
only one. With none beside it, it becomes linker. RNA3DClust asks 30 residues of every piece, which
erases real ones such as the far strand of a closing helix; `--min-piece 30` does the same.
"""


class ParameterDescription(TypedDict):
    name: str
    kind: str
    default: Any
    protein: Any
    help: str
    unit: str
    least: float | None
    above: float | None
    most: float | None
    words: tuple[str, ...]
    grid: tuple[Any, ...]
    protein_grid: tuple[Any, ...]
    allowed: str
    shared: bool


class MethodDescription(TypedDict):
    name: str
    summary: str
    parameters: list[ParameterDescription]


def catalogue(methods: Iterable[Method]) -> list[MethodDescription]:
    def described(p: Parameter) -> Any:
        return vars(p) | {
            "kind": p.kind.__name__,
            "allowed": p.allowed,
            "shared": is_shared(p.name),
        }

    return [
        {
            "name": method.name,
            "summary": method.summary,
            "parameters": list(map(described, method.parameters.declared().values())),
        }
        for method in methods
    ]


def parameter_rows(parameters: Iterable[Parameter]) -> list[tuple[str, str, str, str, str]]:
    """Flag, default, allowed values, meaning and tuning grid."""
    return [
        (
            f"{p.flag} / --no-{p.flag[2:]}" if p.kind is bool else p.flag,
            _word(p.default) + (f"; protein {_word(p.protein)}" if p.protein != p.default else ""),
            p.allowed,
            p.help,
            ", ".join(map(_word, p.grid)),
        )
        for p in parameters
    ]


def reference_page(methods: Iterable[Method]) -> str:
    sections = [_INTRODUCTION]
    for method in methods:
        own = [p for name, p in method.parameters.declared().items() if not is_shared(name)]
        sections += [f"## {method.name}\n", method.description, _table(own)]
    return "\n".join([*sections, _SHARED, _table(Tidied.declared().values())])


def _table(parameters: Iterable[Parameter]) -> str:
    rows: list[tuple[str, ...]] = [
        ("Flag", "Default", "Takes", "Meaning", "Tuning grid"),
        ("---",) * 5,
    ]
    rows += [(f"`{flag}`", *rest) for flag, *rest in parameter_rows(parameters)]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _word(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value).lower()
