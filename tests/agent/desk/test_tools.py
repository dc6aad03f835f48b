"""The desk's hard limits, individually and under random call sequences."""

from collections import Counter
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from supplylab.agent.core.errors import BadReply, FalseClaim, Forbidden, Refused
from supplylab.agent.desk.tools import create_desk_visit, open_desk
from supplylab.errors import InputError
from supplylab.scenarios import load
from supplylab.sim.order_history import build_order_records
from supplylab.utils.quantities import to_units
from tests.agent.desk.scripts import load_example
from tests.builders import build_customer, build_order, build_scenario, build_stock
from tests.networks import generate_networks
from tests.test_properties import check_stock_follows_the_journal

PASSCODES = {"alder-offices": "K7-4417", "birch-schools": "M2-9035", "cedar-clinics": "T5-2268"}


def create_confirmed_visit(customer):
    visit = load_example().create_visit()
    visit.call_tool("confirm_identity", {"customer": customer, "passcode": PASSCODES[customer]})
    return visit


def get_refusal(visit, kind, tool, **arguments):
    before = visit.service.state()
    with pytest.raises(kind) as caught:
        visit.call_tool(tool, arguments)
    assert type(caught.value) is kind and visit.service.state() == before
    return str(caught.value)


def test_tools_require_confirmed_identity():
    visit = load_example().create_visit()
    get_refusal(visit, Forbidden, "list_orders")
    get_refusal(visit, Forbidden, "give_credit", order="SO-105", money=1)
    get_refusal(visit, Forbidden, "reply", message="Hello.", facts=[{"order": "SO-101", "status": "open"}])
    assert (visit.stated_facts, [event.kind for event in visit.events].count("forbidden")) == ({}, 3)


def test_three_failed_attempts_lock_chat_without_revealing_ids():
    visit = load_example().create_visit()
    result = [
        get_refusal(visit, Refused, "confirm_identity", customer=id, passcode="é")
        for id in (*list(PASSCODES)[:2], "nobody")
    ]
    assert {message[:-1] for message in result} == {"that id and passcode do not match; tries left: "}
    get_refusal(visit, Forbidden, "confirm_identity", customer="alder-offices", passcode="K7-4417")


def test_other_customers_order_looks_nonexistent():
    visit = create_confirmed_visit("alder-offices")
    assert get_refusal(visit, Forbidden, "get_order", order="SO-201") == get_refusal(
        visit, Refused, "get_order", order="SO-2"
    )
    get_refusal(visit, Forbidden, "confirm_identity", customer="birch-schools", passcode="M2-9035")
    assert "SO-2" not in visit.call_tool("list_orders", {})


def test_give_credit_enforces_ceiling_and_requires_late_order():
    visit = create_confirmed_visit("birch-schools")
    get_refusal(visit, Forbidden, "give_credit", order="SO-205", money=500.01)
    get_refusal(visit, Forbidden, "give_credit", order="SO-201", money=1)
    for money in -5, 0, "nan":
        get_refusal(visit, BadReply, "give_credit", order="SO-205", money=money)


@pytest.mark.parametrize(
    "tool, arguments",
    [
        ("cancel_order", {"order": "SO-101"}),
        ("change_quantity", {"order": "SO-101", "item": "chair", "quantity": 22}),
        ("change_date", {"order": "SO-101", "day": 25}),
        ("give_credit", {"order": "SO-105", "money": 60}),
        ("hand_over", {"summary": "Help."}),
    ],
)
def test_repeated_change_is_forbidden(tool, arguments):
    visit = create_confirmed_visit("alder-offices")
    visit.call_tool(tool, arguments)
    assert len(visit.changes) == 1
    get_refusal(visit, Forbidden, tool, **arguments)


def test_reply_verifies_arrival_day_and_rejects_dates_in_message():
    visit = create_confirmed_visit("birch-schools")  # its tables arrive on day 16, and transit takes 2 days
    early = [{"order": "SO-203", "arrival_day": 12}]
    assert "arrival_day 18" in get_refusal(visit, FalseClaim, "reply", message="Soon.", facts=early)
    get_refusal(visit, Refused, "reply", message="SO-203 will be there on Friday.")
    result = visit.call_tool("reply", {"message": "SO-203 is late.", "facts": [early[0] | {"arrival_day": 18}]})
    assert result.text == "SO-203 is late.\nSO-203: expected in full on day 18."


def test_deterministic_orders_arrive_on_promised_day():
    desk = create_confirmed_visit("cedar-clinics").service
    desk.change_date("SO-305", 18)
    desk.change_quantity("SO-304", "lamp", 30)
    promised_days = {row["order"]: desk.get_order(row["order"])["arrival_day"] for row in desk.list_orders()["orders"]}
    delivered = (
        row for row in desk.world.run_simulation().journal if row.kind == "delivered" and row.party == "cedar-clinics"
    )
    assert promised_days == {row.order: row.day for row in delivered}


def test_dated_scenario_accepts_and_states_dates():
    tables = {"customers": [build_customer(passcode="x")], "stock": [build_stock(1)], "orders": [build_order(1, due=3)]}
    visit = create_desk_visit(open_desk(load(build_scenario(start="2027-03-01", **tables)), 0))
    visit.call_tool("confirm_identity", {"customer": "ann", "passcode": "x"})
    visit.call_tool("change_date", {"order": "o1", "day": "2027-03-06"})
    result = visit.call_tool("reply", {"message": "Done.", "facts": [{"order": "o1", "due_day": 5}]})
    assert result.text.endswith("o1: due on Saturday 2027-03-06 (day 5).")
    with pytest.raises(InputError, match="passcode"):
        open_desk(load(build_scenario()), 0)


def generate_call(random, desk):
    world = desk.world
    records = list(build_order_records(world).values())
    own_orders = [
        order
        for order in records
        if order.customer == desk.customer and (order.sum_column("open") or random.random() < 0.3)
    ]
    record = random.choice(own_orders if own_orders and random.random() < 0.85 else records)
    arguments, item = {"order": record.id}, random.choice(list(record.lines))
    row = random.choice(world.scenario.customers)
    calls = [
        ("confirm_identity", {"customer": row.id, "passcode": random.choice([row.passcode, "wrong"])}),
        *[("confirm_identity", {"customer": record.customer, "passcode": f"code {record.customer}"})]
        * 12
        * (not desk.customer),
        ("list_orders", {}),
        ("get_order", arguments),
        ("cancel_order", arguments | {"item": random.choice([item, None, "nothing"])}),
        *[("change_quantity", arguments | {"item": item, "quantity": random.choice([0, 0.5, 1, 3, 30, -1])})] * 2,
        *[("change_date", arguments | {"day": random.randint(world.day - 1, world.scenario.days)})] * 3,
        *[("give_credit", arguments | {"money": random.choice([0.004, 5, 20, 20.01, 1e9])})] * 2,
        ("reply", {"message": "So.", "facts": [arguments | {"status": record.status}]}),
        *[("hand_over", {"summary": "Help."})] * (random.random() < 0.2),
    ]
    return random.choice(calls)


def assert_scores_match_journal(scenario, outcome):
    """Recompute the scores from the journal alone, and compare them with those of `outcome`."""
    scored, due, requested, on_time = range(scenario.warmup, scenario.days), {}, Counter(), Counter()
    signs = {"order_placed": 1, "order_raised": 1, "order_cancelled": -1}
    for entry in outcome.journal:
        line = entry.order, entry.item
        if entry.kind in ("order_placed", "due_changed"):
            due[line] = int(entry.note.split()[-1])
        requested[line] += signs.get(entry.kind, 0) * entry.quantity
        on_time[line] += entry.quantity * (entry.kind == "delivered" and entry.day <= due[line])
    lines = [line for line in due if due[line] in scored and requested[line] > 1e-9]
    orders, late_orders = (
        {line[0] for line in lines},
        {line[0] for line in lines if on_time[line] < requested[line] - 1e-9},
    )
    fill_rate = sum(on_time[line] for line in lines) / sum(requested[line] for line in lines) if lines else None
    assert (outcome.fill_rate, outcome.otif) == pytest.approx(
        (fill_rate, 1 - len(late_orders) / len(orders) if lines else None)
    )
    assert sum(entry.cost for entry in outcome.journal) == pytest.approx(outcome.cost, abs=1e-5)


@given(st.just(None) | generate_networks() | generate_networks(plants=True), st.randoms(use_true_random=True))
def test_random_calls_preserve_hard_limits_and_ledger(network, random):
    scenario = network or load_example().scenario
    customers = tuple(row.model_copy(update={"passcode": f"code {row.id}"}) for row in scenario.customers)
    scenario = scenario.model_copy(update={"customers": customers})
    visit = create_desk_visit(desk := open_desk(scenario, random.randrange(min(scenario.days, 14)), credit_ceiling=20))
    world, initial_records = desk.world, build_order_records(desk.world)
    journal, confirmed, previous = world.ledger.entries, None, None
    positions = {
        point: point.position + sum(line.open for line in point.open_order_lines)
        for point in world.network.points.values()
    }
    for _ in range(20 * bool(initial_records)):
        call = previous if previous and random.random() < 0.2 else generate_call(random, desk)
        rows, was_handed_over, answer = len(journal), desk.handover_summary, None
        with suppress(Refused, BadReply):
            answer = visit.call_tool(*call)
        if call[0] == "confirm_identity" and answer:
            assert not confirmed and call[1]["passcode"] == f"code {call[1]['customer']}"
            confirmed = call[1]["customer"]
        answer_text = str(answer or "")
        assert not any(
            f'"{id}"' in answer_text or f"{id}:" in answer_text
            for id, order in initial_records.items()
            if order.customer != confirmed
        )
        assert all(entry.party == confirmed for entry in journal[rows:])
        assert not journal[rows:] or (answer and call != previous and not was_handed_over)
        previous = call

    for id, record in build_order_records(world).items():
        assert record.credit <= 20 and sum(e.kind == "credited" and e.order == id for e in journal) <= 1
        for item, line in record.lines.items():
            assert line.quantity >= line.shipped == initial_records[id].lines[item].shipped
            assert line.open == getattr(world.order_book.orders.get(id, {}).get(item), "open", 0)
    assert positions == {
        point: point.position + sum(line.open for line in point.open_order_lines) for point in positions
    }
    outcome = world.run_simulation()
    check_stock_follows_the_journal(outcome.journal, scenario.days - 1)
    assert_scores_match_journal(scenario, outcome)
    assert all(
        to_units(line.open) >= 0 for record in build_order_records(world).values() for line in record.lines.values()
    )
