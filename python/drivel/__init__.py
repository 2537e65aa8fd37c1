"""Finds the faults of a text classifier. The work is all done by the drivel binary, which comes with this package."""

from ._audit import audit, compare, inspect, load, suite
from ._check import Check, CheckFailed
from ._errors import DrivelError, InvalidInput
from ._result import Report, Result

__all__ = [
    "Check",
    "CheckFailed",
    "DrivelError",
    "InvalidInput",
    "Report",
    "Result",
    "audit",
    "compare",
    "inspect",
    "load",
    "suite",
]
