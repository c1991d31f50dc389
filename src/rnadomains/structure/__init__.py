"""Files to chains."""

from .chain import Chain
from .chemistry import MOLECULES
from .reading import EXAMPLE, Selection, Structure, load, read

__all__ = ["EXAMPLE", "MOLECULES", "Chain", "Selection", "Structure", "load", "read"]
