"""Files to chains."""

from .chain import Chain, shown_id
from .chemistry import MOLECULES
from .reading import EXAMPLE, Selection, Structure, load, read, read_chains

__all__ = [
    "EXAMPLE",
    "MOLECULES",
    "Chain",
    "Selection",
    "Structure",
    "load",
    "read",
    "read_chains",
    "shown_id",
]
