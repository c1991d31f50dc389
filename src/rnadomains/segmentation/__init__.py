"""The result, how it is reached, and its notation."""

from . import editing
from .ranges import Numbering
from .result import Domain, Segmentation
from .splitting import Splitter, split, split_each

__all__ = ["Domain", "Numbering", "Segmentation", "Splitter", "editing", "split", "split_each"]
