"""The result, how it is reached, and its notation."""

from . import editing
from .ranges import Numbering
from .result import Domain, Segmentation
from .splitting import Recipe, Splitter, split

__all__ = ["Domain", "Numbering", "Recipe", "Segmentation", "Splitter", "editing", "split"]
