"""What the gate came to."""

from dataclasses import dataclass

import pandas as pd

from ._errors import DrivelError


@dataclass(frozen=True)
class Check:
    """Has a row in checks for each rule that was applied."""

    passed: bool
    checks: pd.DataFrame

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"<{self.checks['passed'].sum()} of {len(self.checks)} checks passed>"


class CheckFailed(DrivelError, AssertionError):
    """Says which checks were missed. Its attribute check has them all."""

    def __init__(self, message: str, check: Check) -> None:
        super().__init__(message)
        self.check = check

    def __reduce__(self) -> tuple[object, ...]:
        """Lets it cross from a worker of a process pool."""
        return type(self), (str(self), self.check)
