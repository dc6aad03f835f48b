"""The two examples on published data, run on small files of the same format."""

import pytest

import supplylab
from examples import intel, willems
from tests.scenarios.sheets.helpers import write_sheets


def test_willems_chain_starts_with_full_pipelines_and_meets_demand(tmp_path):
    header = ["Stage Name", "stageCost", "avgDemand", "stdDevDemand", "maxServiceTime", "serviceLevel", "stageTime"]
    sheets = {
        "01_SD": [header, ["part", 5, "", "", "", "", 10], ["a", 1, 30, 0, 0, 0.9, 2], ["b", 1, 10, 0, 0, 0.98, 1]],
        "01_LL": [["sourceStage", "destinationStage"], ["part", "a"], ["part", "b"]],
    }
    write_sheets(tmp_path / "chains.xlsx", sheets)
    scenario = willems.build_chain(str(tmp_path / "chains.xlsx"), 1)
    assert sum(row.quantity for row in scenario.inbound if row.item == "part") == 10 * (30 + 10)
    assert willems.compute_service_level(scenario) == pytest.approx(0.92)
    assert supplylab.run(scenario, "mrp", replications=1, journal=False).mean("fill_rate") == 1


def test_intel_bias_correction_lowers_cost_of_inflated_forecast(tmp_path):
    rows = (f"ALPHA,chip,2,{week},300,100" for week in range(1, 31))
    header = "Distribution Center,SKU,ASP Group,Week,Forecasted Demand,Customer Orders"
    (tmp_path / "intel.csv").write_text("\n".join([header, *rows]))
    scenario = supplylab.load(intel.build_scenario_data(str(tmp_path / "intel.csv")) | {"days": 210})
    assert (scenario.orders[2].placed, scenario.offers[0].unit_cost) == (14, 100)
    corrected, uncorrected = (supplylab.run(scenario, planner, replications=1) for planner in ("mrp", intel.Trusting))
    assert corrected.mean("fill_rate") == 1
    assert corrected.mean("cost") < uncorrected.mean("cost")
