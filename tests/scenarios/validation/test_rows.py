import pickle

import pytest

from supplylab.scenarios import Scenario, ScenarioError, load
from supplylab.scenarios.tables import Site
from tests.builders import (
    build_lane,
    build_offer,
    build_order,
    build_rule,
    build_scenario,
    build_stock,
    get_load_problems,
)


def test_load_reports_all_errors_with_location_and_value(tmp_path):
    path = tmp_path / "shop.yaml"
    path.write_text(
        "days: 5\n"
        "items: [{id: bike}, {id: wheel, price: -3}]\n"
        "sites: [{id: shop}]\n"
        "stock: [{site: shop, item: bike, quantty: 1}, {site: shpo, item: bike}, {item: bike}]\n"
    )
    problems = get_load_problems(path)
    assert {problem.file for problem in problems} == {str(path)}
    assert {(problem.table, problem.row, problem.column): problem.message for problem in problems} == {
        ("items", 2, "price"): "'-3' must be 0 or more",
        ("stock", 1, "quantty"): "unknown column 'quantty'; did you mean 'quantity'?",
        ("stock", 2, "site"): "unknown site 'shpo'; did you mean 'shop'?",
        ("stock", 3, "site"): "is required",
    }
    assert str(problems[0]) == f"{path}: items, row 2 (wheel), column price: '-3' must be 0 or more"


def test_invalid_site_causes_no_errors_in_its_rules():
    sites = [{"id": "shop", "city": "Bern"}, {"id": "depot"}]
    (problem,) = get_load_problems(
        build_scenario(sites=sites, lanes=[build_lane()], rules=[build_rule("depot", order_up_to=5)])
    )
    assert problem.column == "city"


def test_invalid_row_still_defines_its_id():
    (problem,) = get_load_problems(
        build_scenario(items=[{"id": "bike", "price": "high"}], stock=[build_stock(1)], orders=[build_order(1)])
    )
    assert problem.column == "price"


@pytest.mark.parametrize(
    ("changes", "expected_message"),
    [
        ({"ofers": []}, "unknown table 'ofers'; did you mean 'offers'?"),
        ({"warmpu": 1}, "did you mean 'warmup'?"),
        ({"days": None}, "setting days: is required"),
        ({"stock": {"site": "shop"}}, "must be a list of rows"),
        ({"stock": ["shop"]}, "must be names with values"),
        ({"format": 2}, "upgrade supplylab"),
    ],
)
def test_load_rejects_invalid_structure(changes, expected_message):
    (problem,) = get_load_problems(build_scenario(**changes))
    assert expected_message in str(problem)


def test_load_normalizes_column_names_and_defaults_blanks():
    (row,) = load(build_scenario(offers=[build_offer(**{"Lead Time": "3", "unit-cost": " "})])).offers
    assert (row.lead_time.mean, row.unit_cost) == (3, 0)


def test_scenario_constructor_validates_row_objects():
    assert Scenario(days=1, sites=[Site(id="shop"), {"id": 7}]).sites == (Site(id="shop"), Site(id="7"))
    with pytest.raises(ScenarioError, match="repeats an earlier row's id"):
        Scenario(days=1, sites=[Site(id="shop"), Site(id="shop")])


def test_scenario_error_truncates_problems_and_pickles():
    error = ScenarioError(get_load_problems(build_scenario(stock=[build_stock(-1)] * 60)))
    lines = str(pickle.loads(pickle.dumps(error))).splitlines()
    assert (lines[0], lines[-1], len(lines)) == ("60 problems:", "  and 10 more", 52)
