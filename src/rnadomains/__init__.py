"""Split RNA 3D structures into structural domains."""

from .errors import InputError, OutputError, ParameterError, RnaDomainsError
from .methods import METHODS
from .segmentation import Domain, Segmentation, split
from .structure import EXAMPLE, Chain, read

__all__ = [
    "EXAMPLE",
    "METHODS",
    "Chain",
    "Domain",
    "InputError",
    "OutputError",
    "ParameterError",
    "RnaDomainsError",
    "Segmentation",
    "read",
    "split",
]
