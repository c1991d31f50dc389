"""The methods. Each is a frozen parameter class and a pure function from points to labels."""

from .base import Method, Outcome, Points, Reliability, Step
from .parameters import Parameter, Parameters, Tidied
from .registry import DEFAULT, METHODS, get_method, make_parameters

__all__ = [
    "DEFAULT",
    "METHODS",
    "Method",
    "Outcome",
    "Parameter",
    "Parameters",
    "Points",
    "Reliability",
    "Step",
    "Tidied",
    "get_method",
    "make_parameters",
]
