"""The regression gate as a pytest fixture. Every test run loads this file, so it imports nothing until it is used."""

import re
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from supplylab.reports.gate import GateReport


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--supplylab-update", action="store_true", help="Rewrite supplylab's baselines.")


@pytest.fixture
def supplylab_gate(request: pytest.FixtureRequest) -> Callable[..., GateReport]:
    """Provide `supplylab.gate` as an assertion. `baseline` defaults to baselines/MODULE/TEST.yaml beside the test."""
    from supplylab import api

    name = re.sub(r"[^\w.-]+", "-", request.node.nodeid.partition("::")[2]).strip("-")
    default_path = request.path.parent / "baselines" / request.path.stem / f"{name}.yaml"

    def run_gate(*arguments: Any, **options: Any) -> GateReport:
        options = {"baseline": default_path, "update": request.config.getoption("--supplylab-update")} | options
        try:
            report = api.gate(*arguments, **options)
        except api.SupplylabError as error:
            raise pytest.fail.Exception(_format_for_pytest(f"Not judged: {error}"), pytrace=False) from None
        if not report.passed:
            pytest.fail(_format_for_pytest(repr(report)), pytrace=False)
        if report.filter_verdicts("inconclusive"):
            pytest.skip(_format_for_pytest(repr(report)))
        if report.filter_verdicts("better"):
            warnings.warn(_format_for_pytest(repr(report)), stacklevel=2)
        return report

    return run_gate


def _format_for_pytest(text: str) -> str:
    from supplylab.interfaces.escaping import escape_controls

    return escape_controls(text).replace("--update", "--supplylab-update")
