import pytest

import supplylab
from supplylab import Plan, SupplylabError

SHOP = {
    "days": 8,
    "start": "2027-03-01",
    "items": [{"id": "lamp"}],
    "sites": [{"id": "shop"}],
    "offers": [{"supplier": "acme", "item": "lamp", "site": "shop", "lead_time": 2, "unit_cost": 5, "min_quantity": 4}],
    "customers": [{"id": "ann", "site": "shop", "late_cost": 1, "shortage_cost": 20}],
    "orders": [{"id": "o1", "customer": "ann", "item": "lamp", "quantity": 4, "due": 3}],
}
BUY = "tool: buy, arguments: {item: lamp, quantity: 4}"


def run_plan_file(directory, text):
    (directory / "plan.yaml").write_text(text)
    return supplylab.run(SHOP, plan=directory / "plan.yaml")


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        (f"{{id: a, after: b, {BUY}}}, {{id: b, after: a, {BUY}}}", "wait for each other: 'a' after 'b'"),
        (f"{{id: a, {BUY}}}, {{id: a, {BUY}}}", "'a' is used 2 times"),
        (f"{{id: a, after: [z], {BUY}}}", "'a' comes after 'z', which does not exist"),
        ("{id: a, tool: bye}", "unknown tool 'bye'; did you mean 'buy'"),
        ("{id: a, tool: buy, arguments: {item: lamp, quantiti: 4}}", "unknown argument 'quantiti'"),
        (f"{{id: a, day: 9, {BUY}}}", "after the last day"),
    ],
)
def test_invalid_plan_error_names_cause(tmp_path, steps, message):
    with pytest.raises(SupplylabError, match=message):
        run_plan_file(tmp_path, f"steps: [{steps}]")


def test_step_runs_on_its_date(tmp_path):
    result = run_plan_file(tmp_path, f"steps: [{{id: a, day: 2027-03-03, {BUY}}}]")
    assert (result.scores["lateness"].mean, result.costs["purchase"]) == (1, 20)


def test_refused_step_skips_only_dependents(tmp_path):
    below_minimum = "{id: a, tool: buy, arguments: {item: lamp, quantity: 1}}"
    result = run_plan_file(tmp_path, f"steps: [{below_minimum}, {{id: b, after: a, day: 1, {BUY}}}, {{id: c, {BUY}}}]")
    assert [entry.kind for entry in result.journal if entry.kind in ("refused", "skipped", "purchased")] == [
        "refused",
        "purchased",
        "skipped",
    ]
    assert "2 steps" in result.notes[0]
    assert "4 would work" in result.notes[0]


def test_new_plan_replaces_pending_steps():
    def revise_plan(view):
        buy = {"id": "buy", "day": 3 - view.today, "tool": "buy", "arguments": {"item": "lamp", "quantity": 4}}
        return Plan(steps=[buy], review_day=None if view.today else 1)

    journal = supplylab.run(SHOP, revise_plan).journal
    assert [entry.day for entry in journal if entry.kind == "purchased"] == [2]


def test_preview_reports_shortage_and_cause():
    preview = supplylab.plan(SHOP | {"orders": [SHOP["orders"][0] | {"due": 1}]})
    assert [(entry.day, entry.kind) for entry in preview.actions] == [(0, "purchased"), (2, "shipped")]
    [shortage] = preview.shortages
    assert (shortage.late, shortage.days_late, shortage.cause.kind, shortage.cause.source) == (
        4,
        1,
        "lead time",
        "acme",
    )
    assert preview.cost_by_specialist == {"purchasing": 20, "production": 0, "logistics": 0, "customer service": 4}
