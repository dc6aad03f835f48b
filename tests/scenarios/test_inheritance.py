from supplylab.scenarios import load
from tests.builders import build_event, build_offer, build_scenario, build_stock, get_load_problems


def test_extends_overrides_only_given_columns_and_settings():
    base = build_scenario(currency="EUR", offers=[build_offer(lead_time=2, unit_cost=3)])
    scenario = load({"extends": base, "days": 20, "offers": [build_offer(lead_time=5), build_offer(supplier="zenith")]})
    assert (scenario.days, scenario.currency) == (20, "EUR")
    terms = [(row.supplier, row.lead_time.mean, row.unit_cost) for row in scenario.offers]
    assert terms == [("acme", 5, 3), ("zenith", 0, 0)]


def test_extends_does_not_modify_loaded_base():
    base = load(build_scenario(stock=[build_stock(3, holding_cost=2)]))
    (row,) = load({"extends": base, "stock": [build_stock(8)]}).stock
    assert (row.quantity, row.holding_cost, base.stock[0].quantity) == (8, 2, 3)


def test_extends_sets_total_of_additive_rows():
    scenario = load({"extends": build_scenario(stock=[build_stock(3), build_stock(4)]), "stock": [build_stock(10)]})
    assert sum(row.quantity for row in scenario.stock) == 10


def test_extends_matches_offer_without_min_quantity():
    base = build_scenario(offers=[build_offer(min_quantity=10, unit_cost=3)])
    (row,) = load({"extends": base, "offers": [build_offer(lead_time=4)]}).offers
    assert (row.min_quantity, row.unit_cost, row.lead_time.mean) == (10, 3, 4)


def test_extends_adds_price_break_for_new_min_quantity_with_cost():
    scenario = load(
        {
            "extends": build_scenario(offers=[build_offer(unit_cost=3)]),
            "offers": [build_offer(min_quantity=10, unit_cost=2)],
        }
    )
    assert [(row.min_quantity, row.unit_cost) for row in scenario.offers] == [(0, 3), (10, 2)]


def test_extends_matches_date_to_day_number():
    base = build_scenario(start="2027-03-01", events=[build_event("shop", "closed", 2, days=1)])
    (row,) = load({"extends": base, "events": [build_event("shop", "closed", "2027-03-03", days=4)]}).events
    assert (row.start.mean, row.days.mean) == (2, 4)


def test_extends_reports_error_in_its_source_file(tmp_path):
    (tmp_path / "base.yaml").write_text("days: 5\nitems: [{id: bike}, {id: wheel, price: -1}]")
    (tmp_path / "top.yaml").write_text("extends: base.yaml\nitems: [{id: oil, price: -2}]")
    locations = [(problem.file, problem.row) for problem in get_load_problems(tmp_path / "top.yaml")]
    assert locations == [(str(tmp_path / "base.yaml"), 2), (str(tmp_path / "top.yaml"), 1)]
