"""The result, how it is reached, and its notation."""

from .ranges import Numbering
from .result import Domain, Segmentation
from .splitting import Splitter, split

__all__ = ["Domain", "Numbering", "Segmentation", "Splitter", "split"]
