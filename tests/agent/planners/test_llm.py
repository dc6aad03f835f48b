import json
from pathlib import Path

import pytest

import supplylab
from supplylab.agent.briefing import build_briefing
from supplylab.agent.models import Models
from supplylab.agent.planners.llm import Llm, demo
from supplylab.agent.replication import build_initial_view
from supplylab.errors import PlannerError
from tests.agent.scripting import (
    BUY,
    HUB,
    MAKE,
    SHIP,
    VALID_PLAN,
    build_choice_reply,
    build_plan_reply,
    build_step,
    filter_journal,
    in_turn,
)

# Components 6,100, production 1,500, express freight 1,500, 50 hubs from stock at 50, and holding 131.5.
HUB_COST = 6100 + 1500 + 1500 + 2500 + 131.5
SHOP = {
    "days": 21,
    "items": [{"id": "lamp"}],
    "sites": [{"id": "shop"}],
    "offers": [{"supplier": "acme", "item": "lamp", "site": "shop", "lead_time": 1, "unit_cost": 5}],
    "customers": [{"id": "ann", "site": "shop", "late_cost": 1, "shortage_cost": 20}],
}
RULE = "set_rule(site='shop', item='lamp', source='acme', order_up_to=30)"


def build_order(id, **fields):
    return {"id": id, "customer": "ann", "item": "lamp", "quantity": 1} | fields


def list_planning_days(result):
    return [entry.day for entry in result.trace if entry.kind == "plan"]


@pytest.mark.parametrize(
    ("worker_step_ids", "max_bytes"), [((), 24_000), (("reserve", "buy", "make", "ship", "tell"), 60_000)]
)
def test_hub_order_is_delivered_and_notified_within_byte_limit(serve, api, worker_step_ids, max_bytes):
    server = serve(demo.script(worker_step_ids))
    result = supplylab.run(HUB, Llm(Models(api=api)))
    assert (result.scores["fill_rate"].mean, result.scores["cost"].mean) == (1, HUB_COST)
    [notice] = result.agent_tables["notices"].rows
    assert notice.text.startswith("ORD3001: 200 X200 are booked to leave on day 8 and arrive on day 10.")
    assert (notice.promise, set(result.counts.values())) == ("kept", {0})
    assert {request.path for request in server.requests} == {
        "/v1/responses" if api != "chat" else "/v1/chat/completions"
    }
    assert "ORD3001,X200,200,'3 days late'" in [sent for sent in server.requests if not sent.tools][1].heard[1]
    assert sum(request.size for request in server.requests) <= max_bytes
    assert result.usage["planner"].calls == 3
    assert result.usage["worker"].calls == len(server.requests) - 3
    assert supplylab.run(HUB, plan=result.plan).journal == result.journal


def test_brief_allows_plan_above_minimum_cost(serve, api, command):
    brief = "ship what is in stock now, order the rest, and tell the customer"
    initial_steps = [
        build_step("now", "ship(order='ORD3001', quantity=50, mode='standard')"),
        build_step("buy", BUY),
        build_step("make", MAKE),
    ]
    remainder = build_step("rest", "ship(order='ORD3001', mode='express')", day=8)
    notification = build_step("tell", "notify(order='ORD3001')", after=["now"])
    server = serve([build_plan_reply(*initial_steps, remainder, notification), VALID_PLAN, build_choice_reply(1)])
    output = command("run", HUB, "--planner", "llm", "--api", api, "--brief", brief)
    assert server.requests[0].heard[0].startswith(f"Brief: {brief}\n")
    assert "50 left on day 0 by standard and 150 left on day 8 by express; 200 of 200 arrived" in output.out
    expected_notice = (
        "ORD3001: 50 X200 are booked to leave on day 0 and arrive on day 5; "
        "150 X200 are planned to leave on day 8 and arrive on day 10."
    )
    assert expected_notice in output.out
    assert "1 kept" in output.out


@pytest.mark.parametrize(
    ("invalid_reply", "message"),
    [
        (build_plan_reply(build_step("a", "bye(item='X200')")), "unknown tool 'bye'; did you mean 'buy'"),
        (build_plan_reply(build_step("a", "buy(item='X200', quantiti=1)")), "unknown argument 'quantiti'"),
        (build_plan_reply(build_step("a", "buy(item=open('x'))")), "is not a call like"),
        (build_plan_reply(build_step("a", BUY, after=["b"]), build_step("b", BUY, after=["a"])), "wait for each other"),
        (build_plan_reply(build_step("a", BUY, day=21)), "after the last day"),
        (build_plan_reply(build_step("a", BUY, day=-1)), "day -1 has passed"),
        (build_plan_reply(build_step("a", tools=["teleport"])), "unknown tool 'teleport'"),
        (build_plan_reply(rules=[RULE]), "unknown item 'lamp'"),
        (build_plan_reply(amends=3), "no plan 3 to amend"),
        (build_choice_reply(1), "give a plan first"),
        ({}, "give queries, a plan or a choice"),
    ],
)
def test_invalid_plan_is_returned_with_errors(serve, invalid_reply, message):
    server = serve([invalid_reply, VALID_PLAN, build_choice_reply(1)])
    assert supplylab.run(HUB, Llm()).scores["cost"].mean == HUB_COST
    assert message in server.requests[1].heard[-1]


def test_proposal_amends_previous_plan(serve):
    slow = build_plan_reply(
        build_step("buy", BUY),
        build_step("make", MAKE),
        build_step("ship", SHIP.replace("express", "standard")),
        build_step("x", BUY),
    )
    serve([slow, build_plan_reply(build_step("ship", SHIP), amends=1, drop=["x"]), build_choice_reply(2)])
    assert supplylab.run(HUB, Llm()).scores["cost"].mean == HUB_COST


def test_spend_limit_uses_simulated_cost_not_estimates(serve):
    cheap = build_plan_reply(
        build_step("buy", BUY), build_step("make", MAKE), build_step("ship", SHIP.replace("express", "standard"))
    )
    server = serve([VALID_PLAN, build_choice_reply(1), cheap, build_choice_reply(2)])
    result = supplylab.run(HUB, Llm(spend_limit=9000))
    assert "it spends 9,100, over the limit of 9,000" in server.requests[1].heard[-1]
    assert result.costs["transport"] == 1000
    serve([VALID_PLAN])
    with pytest.raises(PlannerError, match="every plan was over the spending limit"):
        supplylab.run(HUB, Llm(spend_limit=9000))


def test_failure_triggers_replanning_with_remaining_budget(serve):
    first = in_turn(
        build_plan_reply(
            build_step("buy", BUY), build_step("make", MAKE[:-1] + ", by=3)"), build_step("ship", SHIP, day=8)
        ),
        build_choice_reply(1),
    )
    subsequent = in_turn(build_plan_reply(amends=0), build_choice_reply(1))
    server = serve(lambda request: (first if "Today is day 0" in request.heard[0] else subsequent)(request))
    result = supplylab.run(HUB, Llm(spend_limit=10_000))
    prompt = server.requests[2].heard[0]
    assert "assembly cannot finish 150 by day 3" in server.requests[1].heard[-1]
    assert "assembly cannot finish 150 by day 3" in prompt
    assert "at most 3,900 from today" in prompt
    assert "ship, day 8: ship(order='ORD3001'" in prompt
    assert (list_planning_days(result)[:2], result.counts["refused_steps"]) == ([0, 1], 1)


def test_event_triggers_replanning_and_is_hidden_until_announced(serve):
    server = serve(
        in_turn({"queries": ["get_events()", "get_orders()"]}, build_plan_reply(rules=[RULE]), build_choice_reply(1))
    )
    strike = {"name": "strike", "target": "acme", "effect": "closed", "start": 9, "days": 2, "notice": 2}
    result = supplylab.run(SHOP | {"events": [strike], "orders": [build_order("late-comer", placed=14, due=30)]}, Llm())
    assert list_planning_days(result) == [0, 7, 15]
    prompts = [" ".join(request.heard) for request in server.requests[2::3]]
    assert [("strike" in text, "late-comer" in text) for text in prompts] == [(0, 0), (1, 0), (1, 1)]


def test_replanning_is_throttled(serve):
    serve(in_turn(build_plan_reply(rules=[RULE]), build_choice_reply(1)))
    result = supplylab.run(SHOP | {"orders": [build_order(day, placed=day) for day in range(20)]}, Llm())
    assert list_planning_days(result) == [0, 1, 2, 7, 8, 9, 14, 15, 16]


def test_briefing_length_is_independent_of_order_count():
    def build_prompt(count):
        return build_briefing(
            build_initial_view(supplylab.load(SHOP | {"orders": [build_order(n, due=5) for n in range(count)]}))
        )

    assert len(build_prompt(2000)) - len(build_prompt(20)) == 3 * len("00")
    assert "lamp,2000,0,0,0" in build_prompt(2000)


def test_query_cannot_change_state(serve):
    server = serve([{"queries": [BUY, "get_stock(item=X200)"]}, build_plan_reply(), build_choice_reply(1)])
    result = supplylab.run(HUB, Llm())
    assert "Refused: unknown tool 'buy'" in server.requests[1].heard[-1]
    assert "plant,X200,50,0,0,-150" in server.requests[1].heard[-1]
    assert (filter_journal(result, "purchased"), result.counts["units_shipped_by_rule"]) == ([], 50)


def test_draft_is_opt_in_and_recorded(serve):
    server = serve([build_choice_reply(1)])
    shop = SHOP | {"orders": [build_order("o", due=4)]}
    result = supplylab.run(shop, Llm(draft=True))
    assert "buy(item='lamp'" in server.requests[0].heard[0]
    assert (result.scores["fill_rate"].mean, result.to_dict()["agent"]["draft"]) == (1, True)
    assert "started from a draft by auto, and kept" in result.notes[0]
    with pytest.raises(PlannerError, match="give a plan first"):
        supplylab.run(shop, Llm())
    serve(["nonsense"])
    with pytest.raises(PlannerError, match="no usable plan"):
        supplylab.run(shop, Llm(draft=True))


def test_samples_send_new_requests_and_replications_do_not(serve):
    server = serve([VALID_PLAN, build_choice_reply(1), build_plan_reply(), build_choice_reply(1)])
    result = supplylab.run(HUB, Llm(), replications=3, samples=2, jobs=1)
    assert [outcome.fill_rate for outcome in result.outcomes] == [1, 1, 1, 0.25, 0.25, 0.25]
    assert (len(server.requests), result.usage["planner"].calls) == (4, 4)
    first, second = (outcome.cost for outcome in result.outcomes[::3])
    # Two samples are two observations, regardless of replications. Student's t for 1 degree of freedom is 12.706.
    assert result.scores["cost"].margin == pytest.approx(12.706 * abs(first - second) / 2, rel=1e-4)


def test_demo_requires_no_key_and_is_labeled_scripted(command, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    output = command("demo", "--agents")
    assert output.status == 0
    expected_parts = [
        "are scripted",
        "1. [logistics]",
        "buy calls buy(",
        "-> 150 COMP_X200 bought",
        "200 of 200 arrived",
    ]
    assert [output.out.index(message) for message in expected_parts] == sorted(
        output.out.index(message) for message in expected_parts
    )
    report = Path("supplylab-demo/report.html").read_text(encoding="utf-8")
    assert all(message in report for message in ("1. [logistics]", "150 COMP_X200 bought", "Use of models", ">kept<"))
    exchanges = Path("supplylab-demo/transcript.jsonl").read_text(encoding="utf-8").splitlines()
    assert [json.loads(line)["role"] for line in exchanges].count("planner") == 3
