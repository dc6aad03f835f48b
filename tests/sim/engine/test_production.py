from collections import Counter

import pytest

from tests.builders import TWO_WHEEL_BOM, build_inbound, build_line, build_routing, build_run, build_stock
from tests.sim.helpers import get_journal_rows, simulate_scenario


@pytest.mark.parametrize(
    ("routing", "quantity", "made"),
    [
        (build_routing(0.4), 30, [(0, 20), (1, 10)]),
        (build_routing(3), 5, [(0, 2), (1, 2), (2, 1)]),
        (build_routing(1, setup_hours=3), 14, [(0, 5), (1, 8), (2, 1)]),
        (build_routing(20), 2, [(2, 1), (4, 1)]),
        (build_routing(1, setup_hours=19), 6, [(2, 5), (3, 1)]),
        (build_routing(0), 500, [(0, 500)]),
    ],
)
def test_daily_output_is_limited_by_line_hours(routing, quantity, made):
    by_day = Counter()
    for day, units in get_journal_rows(
        simulate_scenario(lines=[build_line()], routings=[routing], runs=[build_run(quantity)]), "made"
    ):
        by_day[day] += units
    assert list(by_day.items()) == made


@pytest.mark.parametrize(("daily_setup", "setup_days"), [(False, [0, 0, 0]), (True, [0, 0, 1])])
def test_setup_is_charged_per_changeover_or_per_item_and_day(daily_setup, setup_days):
    outcome = simulate_scenario(
        lines=[build_line(daily_setup=daily_setup)],
        routings=[build_routing(setup_cost=10), build_routing(item="wheel", setup_cost=10)],
        runs=[build_run(2), build_run(2, "wheel"), build_run(9)],
    )
    assert [day for (day,) in get_journal_rows(outcome, "setup", "day")] == setup_days
    assert outcome.costs["setup"] == 30


def test_setup_is_skipped_unless_a_unit_fits():
    outcome = simulate_scenario(
        lines=[build_line()],
        routings=[build_routing(), build_routing(item="wheel", setup_hours=2, setup_cost=10)],
        runs=[build_run(6), build_run(1, "wheel")],
    )
    assert get_journal_rows(outcome, "setup", "day cost") == [(1, 10)]


def test_work_order_without_components_does_not_block_others():
    outcome = simulate_scenario(
        bom=TWO_WHEEL_BOM,
        stock=[build_stock(3, "wheel")],
        inbound=[build_inbound(3, 4, item="wheel")],
        lines=[build_line()],
        routings=[build_routing(), build_routing(item="oil")],
        runs=[build_run(3), build_run(2.5, "oil")],
    )
    assert get_journal_rows(outcome, "made", "day item quantity") == [(0, "bike", 1), (0, "oil", 2.5), (4, "bike", 2)]
    assert get_journal_rows(outcome, "consumed") == [(0, 2), (4, 4)]


def test_released_work_order_starts_on_its_day_and_arrives_after_the_lead_time():
    outcome = simulate_scenario(lines=[build_line()], routings=[build_routing(lead_time=2)], runs=[build_run(3, day=4)])
    assert (get_journal_rows(outcome, "made"), get_journal_rows(outcome, "received")) == ([(4, 3)], [(6, 3)])


def test_later_work_order_consumes_components_made_after_an_earlier_one_was_tried():
    outcome = simulate_scenario(
        bom=[{"item": "bike", "component": "wheel"}],
        lines=[build_line(hours=4)],
        routings=[build_routing(hours_per_unit=1), build_routing(item="wheel", hours_per_unit=1)],
        runs=[build_run(2), build_run(2, item="wheel", day=1), build_run(3, day=1)],
    )
    assert get_journal_rows(outcome, "made", "day item number quantity") == [(1, "wheel", 2, 2), (1, "bike", 3, 2)]
