"""The methods. Each is a frozen parameter class and a pure function from points to labels."""

from .base import Doubt, Method, Outcome, Points, Step
from .parameters import Parameter, Parameters, Tidied
from .registry import DEFAULT, METHODS, get_method, make_parameters

__all__ = [
    "DEFAULT",
    "METHODS",
    "Doubt",
    "Method",
    "Outcome",
    "Parameter",
    "Parameters",
    "Points",
    "Step",
    "Tidied",
    "get_method",
    "make_parameters",
]
