from datetime import date, datetime

import pytest

from supplylab.scenarios import load
from tests.builders import build_event, build_offer, build_order, build_scenario, build_stock, get_load_problems


@pytest.mark.parametrize(
    "due", [4, "4", "2027-03-03", "3 March 2027", "2027/03/03", date(2027, 3, 3), datetime(2027, 3, 3, 17)]
)
def test_day_column_accepts_dates(due):
    assert load(build_scenario(start="2027-02-27", orders=[build_order(1, due=due)])).orders[0].due == 4


@pytest.mark.parametrize(("start", "day"), [("2027-03-03", 2), ("2027-02-27", -2)])
def test_event_start_accepts_dates(start, day):
    scenario = load(build_scenario(start="2027-03-01", events=[build_event("shop", "closed", start)]))
    assert scenario.events[0].start.mean == day


@pytest.mark.parametrize(
    ("changes", "expected_message"),
    [
        ({"orders": [build_order(1, due="2027-03-03")]}, "needs the scenario's setting `start`"),
        ({"start": "2027-03-01", "orders": [build_order(1, due="03/04/2027")]}, "more than one date"),
        ({"start": "2027-03-01", "orders": [build_order(1, due="March 4")]}, "neither a day number nor a date"),
        ({"start": "someday", "orders": [build_order(1, due="2027-03-03")]}, "setting start: 'someday' is neither"),
        ({"orders": [build_order(1, due=1.5)]}, "1.5 must be a whole number"),
        ({"days": 0}, "0 must be 1 or more"),
        ({"days": 10**9}, "must be at most 100,000"),
        ({"stock": [build_stock(-1)]}, "-1 must be 0 or more"),
        ({"stock": [build_stock(1e13)]}, "must be at most 1,000,000,000,000"),
        ({"stock": [build_stock("many")]}, "'many' must be a number"),
        ({"offers": [build_offer(lead_time=10**6)]}, "at most 100,000 days"),
        ({"offers": [build_offer(pack_size=0)]}, "0 must be above 0"),
        ({"offers": [build_offer(lead_time=[1, 2])]}, "a distribution such as"),
    ],
)
def test_invalid_value_gives_one_problem(changes, expected_message):
    (problem,) = get_load_problems(build_scenario(**changes))
    assert expected_message in str(problem)
