import pytest
from hypothesis import given
from hypothesis import strategies as st

from supplylab.errors import InputError
from supplylab.scenarios import load
from supplylab.scenarios.change_syntax import Cell, Change, parse_change, split_whatif_name
from supplylab.scenarios.changes import changed
from tests.builders import build_demand, build_event, build_offer, build_order, build_scenario, build_stock

OFFERS = [
    build_offer(lead_time=5, unit_cost=10),
    build_offer(supplier="bolt", lead_time=2, unit_cost=12, weekly_capacity=50),
]
SCENARIO = load(
    build_scenario(
        start="2027-03-01",
        offers=OFFERS,
        stock=[build_stock(5), build_stock(2), build_stock(1.5, item="oil")],
        demand=[build_demand("poisson(5)")],
        events=[build_event("acme", "closed", 3, 2)],
    )
)


@pytest.mark.parametrize(
    ("change", "column", "expected_values"),
    [
        ("offers.unit_cost=7", "unit_cost", [7, 7]),
        ("offers[supplier=bolt].unit_cost=7", "unit_cost", [10, 7]),
        ("Offers[ bolt, item=bike ].Unit Cost = 7", "unit_cost", [10, 7]),
        ("offers[unit_cost=10].unit_cost*=1.5", "unit_cost", [15, 12]),
        ("offers.unit_cost+=25%", "unit_cost", [12.5, 15]),
        ("offers.unit_cost-=1", "unit_cost", [9, 11]),
        ("offers.weekly_capacity*=0.5", "weekly_capacity", [None, 25]),
        ("offers.weekly_capacity=", "weekly_capacity", [None, None]),
        ("remove offers[bolt]", "supplier", ["acme"]),
        ("add offers[cog, bike, shop, lead_time=uniform(1, 3)]", "supplier", ["acme", "bolt", "cog"]),
    ],
)
def test_changed_updates_matching_rows(change, column, expected_values):
    assert [getattr(row, column) for row in changed(SCENARIO, [change]).offers] == expected_values
    assert SCENARIO.offers == load(build_scenario(offers=OFFERS)).offers


def test_changed_accepts_dates_as_filters_and_values():
    after = changed(SCENARIO, ["events[start=2027-03-04].days=4", "add events[bolt, closed, 2027-03-08]", "days+=5"])
    assert [(row.start.mean, row.days and row.days.mean) for row in after.events] == [(3, 4), (7, None)]
    assert after.days == 15


def test_changed_rounds_counts_and_sets_total_of_additive_rows():
    assert [row.quantity for row in changed(SCENARIO, ["stock.quantity*=0.7"]).stock] == [4, 1, 1.05]
    assert [row.quantity for row in changed(SCENARIO, ["stock[bike].quantity=9"]).stock] == [9, 0, 1.5]


def test_changed_copies_missing_forecast_from_demand():
    after = changed(SCENARIO, ["forecast.daily*=2"])
    assert (after.forecast[0].daily.mean, after.demand[0].daily.mean) == (10, 5)


@given(
    st.sampled_from(
        [
            "7",
            "poisson(5)",
            "normal(9, 1)",
            "gamma(5, 8)",
            "lognormal(5, 2)",
            "negative_binomial(5, 4)",
            "uniform(2, 6)",
            "triangular(1, 2, 6)",
            "empirical(1: 3, 4: 1)",
        ]
    ),
    st.integers(0, 40),
)
def test_changed_scales_and_shifts_distribution_mean(daily, tenths):
    before, number = load(build_scenario(demand=[build_demand(daily)])), tenths / 10
    scaled, shifted = (changed(before, [f"demand.daily{sign}={number}"]).demand[0].daily.mean for sign in "*+")
    assert scaled == pytest.approx(before.demand[0].daily.mean * number)
    if "negative" not in daily:
        assert shifted == pytest.approx(before.demand[0].daily.mean + number)


@given(st.text(min_size=1).filter(lambda text: text == text.strip()), st.sampled_from([None, "item"]))
def test_parse_change_round_trips_any_id(id, column):
    cells = Cell(column=column, value=id), Cell(column=None, value="x")
    change = Change(action="multiply", table="offers", cells=cells, column="unit_cost", value="2")
    assert parse_change(str(change)) == change
    assert split_whatif_name(f"a name: {change}") == ("a name", str(change))
    assert split_whatif_name(str(change)) == (None, str(change))


@pytest.mark.parametrize(
    ("change", "expected_message"),
    [
        ("offers[acne].lead_time=3", "matches no row of offers: unknown id 'acne'; did you mean 'acme'"),
        ("offers[acme, item=oil].lead_time=3", "matches no row"),
        ("remove lanes", "has no rows"),
        ("ofers.lead_time=3", "did you mean 'offers'"),
        ("offers.leadtime=3", "did you mean 'lead_time'"),
        ("lead_time=3", "table.column"),
        ("offers.lead_time=soon", "must be a number"),
        ("offers.lead_time*=nan", "must be a number"),
        ("offers.lead_time-=9", "after `offers.lead_time-=9`"),
        ("offers[acme].weekly_capacity*=2", "nothing to work on"),
        ("offers.supplier*=2", "not a number"),
        ("add events[acme, closed, 3, 4]", "which column '4' is for"),
        ("remove offers[acme]", "unknown target 'acme'"),
        ("close acme", "cannot be read"),
    ],
)
def test_changed_rejects_invalid_change(change, expected_message):
    with pytest.raises(InputError) as error:
        changed(SCENARIO, [change])
    assert expected_message in str(error.value)


@pytest.mark.parametrize(("factor", "expected_total"), [(1.2, 12), (1.5, 15), (0.6, 6)])
def test_changed_preserves_item_total_when_scaling_counts(factor, expected_total):
    orders = [build_order(1, f"o{index}", item=item) for index in range(10) for item in ("bike", "wheel")]
    scaled = changed(load(build_scenario(orders=orders)), [f"orders.quantity*={factor}"])
    for item in ("bike", "wheel"):
        assert sum(row.quantity for row in scaled.orders if row.item == item) == expected_total
