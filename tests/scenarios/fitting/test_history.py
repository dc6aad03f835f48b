"""`fit` recovers the parameters from which a history was generated."""

from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pytest

from supplylab.reports.fit import fit_history
from supplylab.scenarios import load
from supplylab.scenarios.distributions import parse
from supplylab.scenarios.serialization import to_csv

MONDAY = date(2026, 1, 5)


def is_within(interval, value):
    return interval.low <= value <= interval.high


def draw_stratified_sample(text, count):
    """Return `count` evenly spaced quantiles in random order, so that sampling error cannot decide a test."""
    return np.round(parse(text).quantile((np.random.default_rng(0).permutation(count) + 0.5) / count))


def test_fit_history_writes_loadable_tables(tmp_path):
    days = [day for offset in range(700) if (day := MONDAY + timedelta(offset)).weekday() < 5]
    sales = [
        ["ann", "007", f"{day:%d.%m.%Y}", day + timedelta(3), quantity]
        for day, quantity in zip(days, draw_stratified_sample("poisson(20)", 500), strict=True)
    ]
    lead_times = draw_stratified_sample("gamma(12, 3)", 80)
    weeks = [MONDAY + timedelta(7 * week) for week in range(100)]
    texts = {
        "orders": to_csv(
            ["Customer", "SKU", "Order Date", "Due Date", "Qty"], [*sales, ["ann", "007", MONDAY, "", -5]]
        ),
        "receipts": to_csv(
            ["Vendor", "Teil", "Plant", "PO Date", "GR Date"],
            [["acme", "007", "shop", MONDAY, MONDAY + timedelta(days)] for days in lead_times],
        ),
        "forecasts": to_csv(["Item", *map(str, weeks)], [["007", *[250] * 100]]),
    }
    for name, text in texts.items():
        (tmp_path / f"{name}.csv").write_bytes(text)
    result = fit_history(
        {name: tmp_path / f"{name}.csv" for name in texts}, out := tmp_path / "out", {"item": "Teil"}, {}
    )

    (demand,), (lead_time,), (forecast,) = result.tables.values()
    assert is_within(demand.estimates["mean"], 20)
    assert is_within(lead_time.estimates["mean"], 12)
    assert is_within(forecast.estimates["bias"], 100 / 250)
    assert is_within(forecast.estimates["error"], 100**0.5 / 100)
    assert "1 row (502) left out: a return" in "\n".join(result.notes)
    assert (out / "fit.png").read_bytes().startswith(b"\x89PNG")
    names = {"items": [{"id": "007"}], "customers": [{"id": "ann"}], "sites": [{"id": "shop"}]}
    tables = {"demand": out / "demand.csv", "calendars": out / "calendars.csv", "offers": out / "lead_times.csv"}
    scenario = load({"days": 7, "start": MONDAY} | names | tables)
    assert (scenario.demand[0].due_in, scenario.calendars[0].workdays) == (3, "Mon, Tue, Wed, Thu, Fri")
    assert scenario.is_ongoing


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Thing,Date,Qty\na,2027-01-01,1", 'specify it with --column "item=HEADER"'),
        ("Item,Date,Qty\na,soon,1", "cell B2: 'soon' must be a date"),
        ("Item,Date,Qty\na,2027-01-01,1\na,1927-01-01,1", "the limit is 20 years"),
        ("Item,Date,Qty\n", "has no usable rows"),
        ("", "is empty; export it again"),
    ],
)
def test_fit_rejects_unusable_history(command, text, message):
    Path("past.csv").write_text(text)
    result = command("fit", "--orders", "past.csv")
    assert (result.status, message in result.err, Path("fitted").exists()) == (2, True, False)


@pytest.mark.parametrize(
    ("header", "label", "every"),
    [("Week", "{n}", 7), ("Week", "2026-W{n:02}", 7), ("Month", "{year}-{month:02}", 30)],
)
def test_fit_history_trims_periods_before_launch_and_after_last_order(header, label, every, tmp_path):
    labels = [label.format(n=n + 1, year=2020 + n // 12, month=n % 12 + 1) for n in range(50)]
    rows = [["new" if n >= 25 else "old", label, 40] for n, label in enumerate(labels)]
    (tmp_path / "past.csv").write_bytes(to_csv(["Item", header, "Qty"], rows))
    fits = fit_history({"orders": tmp_path / "past.csv"}, tmp_path / "out", {}, {}).tables["demand"]
    assert [(fit.row["daily"], fit.row["every"], fit.pattern) for fit in fits] == [
        ("0", every, "stopped"),
        ("40", every, "constant"),
    ]


def test_fit_history_reports_similar_ids(tmp_path):
    rows = [[item, 5, MONDAY + timedelta(day)] for day in range(30) for item in ("PUMP", "pump", "hose")]
    (tmp_path / "past.csv").write_bytes(to_csv(["Item", "Quantity", "Order date"], rows))
    result = fit_history({"orders": tmp_path / "past.csv"}, tmp_path / "out", {}, {})
    assert "'PUMP' and 'pump' are different items. If they are one, spell it one way." in result.summary
