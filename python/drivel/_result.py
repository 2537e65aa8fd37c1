"""What an audit came to."""

import html
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import pandas as pd
import pyarrow.dataset
import pyarrow.fs

from . import _command
from ._check import Check, CheckFailed
from ._errors import InvalidInput
from ._keywords import in_keywords

FINDING_COLUMNS = [
    *("rank", "severity", "cause", "headline", "kind", "subject", "label", "status", "value", "low", "high", "n"),
    *("key", "evidence", "examples", "terms", "harm", "advice", "command", "model", "model_digest"),
]
THRESHOLD_COLUMNS = [
    *("label", "aim", "wanted", "threshold", "recall", "recall_low", "recall_high", "precision"),
    *("false_positive_rate", "false_positive_rate_low", "false_positive_rate_high", "sure_threshold"),
]


@dataclass(frozen=True, repr=False)
class Report:
    """Is one HTML page that needs nothing else. A notebook shows it."""

    html: str
    summary: str
    """Says what changed, if it compares two audits. Otherwise it is the verdict."""

    @classmethod
    def read(cls, printed: dict[str, Any]) -> "Report":
        location = printed["report"]
        files, path = pyarrow.fs.FileSystem.from_uri(location) if "://" in location else (None, location)
        with files.open_input_stream(path) if files else open(path, "rb") as page:
            return cls(page.read().decode(), printed.get("changes") or printed["verdict"]["headline"])

    def save(self, path: str | os.PathLike[str]) -> None:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(self.html, encoding="utf-8")

    def __repr__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        # The frame keeps the page's styles, and the data's texts, away from the notebook.
        frame = 'sandbox="allow-scripts" title="drivel report" style="width: 100%; height: 44rem; border: 0"'
        return f'<div><iframe {frame} srcdoc="{html.escape(self.html)}"></iframe></div>'


class Result:
    """Is a finished audit, inspection or suite. A notebook shows its report."""

    def __init__(self, output: str, printed: dict[str, Any], report: Report, scratch: object) -> None:
        self.output = output
        """The audit's folder. If the call gave none, it lasts only as long as this object."""
        self.report = report
        self.decision: str = printed["verdict"]["decision"]
        """Says whether to ship, and what to do first."""
        self.verdict: str = printed["verdict"]["headline"]
        self.figures: list[str] = [in_keywords(each) for each in printed["verdict"].get("figures") or []]
        """Say how the model does as it runs."""
        self.untested: list[str] = [in_keywords(each) for each in printed["verdict"]["not_tested"] or []]
        self.warnings: list[str] = [in_keywords(each) for each in printed["warnings"]]
        self._printed = printed
        self._folders = {run["command"]: absolute(run["output"]) for run in printed["runs"]}
        self._scratch = scratch

    @cached_property
    def findings(self) -> pd.DataFrame:
        """Has the most harmful first."""
        rows = [each | {"evidence": in_keywords(each["evidence"])} for each in self._printed["findings"]]
        return pd.DataFrame(rows, columns=FINDING_COLUMNS)

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """Has the table summary of each job, with figures such as accuracy."""
        rows = [{"job": run["command"]} | row for run in self._printed["runs"] for row in run["summary"]]
        return pd.DataFrame(rows, columns=["job", "metric", "label", "value", "low", "high", "n"])

    @cached_property
    def thresholds(self) -> pd.DataFrame:
        """Has the threshold for each wanted recall or rate of false alarms, with what it would give."""
        rows = [(each["at"] or {}) | each for each in self._printed.get("thresholds") or []]
        return pd.DataFrame(rows, columns=THRESHOLD_COLUMNS)

    def table(self, name: str) -> pd.DataFrame:
        """Reads a table of one of its runs, such as predictions, confusions, thresholds, slices or variants."""
        if name == "summary":
            return self.metrics
        runs = {table: run for run in self._printed["runs"] for table in run["tables"] if table != "summary"}
        if name not in runs:
            raise InvalidInput(f"there is no table {name!r}; the tables are {', '.join(sorted(runs))}")
        folder = self._folders[runs[name]["command"]]
        is_arrow = runs[name]["tables"][name]["parts"][0].endswith(".arrow")
        parts = pyarrow.dataset.dataset(f"{folder}/{name}", format="arrow" if is_arrow else "parquet")
        frame: pd.DataFrame = parts.to_table().to_pandas()
        return frame

    def check(
        self,
        fail_on: Literal["high", "medium", "low"] | None = None,
        *,
        baseline: "Result | str | os.PathLike[str] | None" = None,
        accept: Sequence[str] | str = (),
        **options: Any,
    ) -> Check:
        """Holds it to the rules of drivel check, and raises CheckFailed on a miss.

        Any other flag is a keyword, as in min={"accuracy": 0.9}.
        """
        options = {"fail_on": fail_on, "baseline": folder_of(baseline), "accept": accept, **options}
        printed = _command.run("check", [self.output], options, quiet=options.pop("quiet", False))
        check = Check(printed["passed"], pd.DataFrame(printed["checks"]))
        if not check.passed:
            missed = [
                "\n  ".join([f"{each['check']}: {each['detail']}", *each.get("cases", [])])
                for each in printed["checks"]
                if not each["passed"]
            ]
            message = "\n".join([f"{len(missed)} of {len(check.checks)} checks missed", *missed])
            raise CheckFailed(in_keywords(message), check)
        return check

    def __repr__(self) -> str:
        faults = [each for each in self._printed["findings"] if each["severity"] != "info"]
        lines = [f"{each['rank']}. [{each['severity']}] {each['headline']}" for each in faults]
        fixed = [each["headline"] for each in self._printed["findings"] if each.get("status") == "fixed"]
        gaps = ["Not tested:", *(f"- {each}" for each in self.untested)] if self.untested else []
        return "\n".join([self.decision, self.verdict, *self.figures, *lines, *fixed, *gaps])

    def _repr_html_(self) -> str:
        return self.report._repr_html_()


def folder_of(audit: Result | str | os.PathLike[str] | None) -> str | None:
    if isinstance(audit, Result):
        return audit.output
    return None if audit is None else os.fspath(audit)


def absolute(location: str | os.PathLike[str]) -> str:
    path = os.fspath(location)
    return path if "://" in path else os.path.abspath(path)
