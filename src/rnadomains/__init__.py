"""Split RNA 3D structures into structural domains."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import InputError, OutputError, ParameterError, RnaDomainsError
from .version import VERSION as __version__

if TYPE_CHECKING:
    from .batch import FileResult, split_many
    from .batch.assessing import assess
    from .batch.moving import motion
    from .evaluation.benchmarking import benchmark
    from .evaluation.comparison import compare
    from .evaluation.scoring import score
    from .evaluation.settings import load_parameters
    from .evaluation.tuning import tune
    from .export.document import to_record
    from .export.figures import figure
    from .methods import METHODS
    from .output.saving import save, save_figure
    from .segmentation import Domain, Segmentation, editing, split
    from .structure import EXAMPLE, Chain, read

# Imported on first use, so that a command loads only what it runs.
_HOMES = {
    "batch": ("FileResult", "split_many"),
    "batch.assessing": ("assess",),
    "batch.moving": ("motion",),
    "evaluation.benchmarking": ("benchmark",),
    "evaluation.comparison": ("compare",),
    "evaluation.scoring": ("score",),
    "evaluation.settings": ("load_parameters",),
    "evaluation.tuning": ("tune",),
    "export.document": ("to_record",),
    "output.saving": ("save", "save_figure"),
    "export.figures": ("figure",),
    "methods": ("METHODS",),
    "segmentation": ("Domain", "Segmentation", "editing", "split"),
    "structure": ("EXAMPLE", "Chain", "read"),
}

__all__ = [
    "EXAMPLE", "METHODS", "Chain", "Domain", "FileResult", "InputError", "OutputError",
    "ParameterError", "RnaDomainsError", "Segmentation", "__version__", "assess", "benchmark",
    "compare", "editing", "figure", "load_parameters", "motion", "read", "save", "save_figure",
    "score", "split", "split_many", "to_record", "tune",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f".{home}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
