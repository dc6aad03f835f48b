"""Any input gives a result or an `InputError` with a message. Distributions are fuzzed in their own tests."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from supplylab import run
from supplylab.agent.plan import Step
from supplylab.agent.tools import TOOLS
from supplylab.errors import InputError
from supplylab.scenarios import load
from supplylab.scenarios.changes import changed
from supplylab.scenarios.definition import ROWS, Settings
from supplylab.scenarios.serialization import to_yaml
from supplylab.scenarios.sheets.mapping import Mapping
from tests.builders import (
    build_demand,
    build_event,
    build_lane,
    build_line,
    build_offer,
    build_order,
    build_routing,
    build_rule,
    build_scenario,
    build_stock,
)

MORE_EXAMPLES = settings(max_examples=4 * settings().max_examples)
TABLES = build_scenario(
    start="2027-03-01",
    stock=[build_stock(5), build_stock(5, site="depot")],
    offers=[build_offer(lead_time="uniform(1, 3)", unit_cost=2)],
    lines=[build_line()],
    routings=[build_routing(item="wheel")],
    lanes=[build_lane()],
    orders=[build_order(3, due=4)],
    demand=[build_demand("gamma(2, 1)")],
    events=[build_event("acme", "delay", 2, 3, 1)],
    rules=[build_rule(order_up_to=9)],
)
SCENARIO = load(TABLES)
EXPORT = "No,Part,Qty,Due,Week,Mar 2027\n1,bike,3,2027-03-02,2027-W10,4\n2,oil,-0.5,2027-03-09,W9,\n"

NUMBERS = ["0", "1", "3", "-1", "0.5", "1e-300", "1e9", "1e12", "1e400", "nan", "-inf", "20%", "9" * 30, "²"]
IDS = ["bike", "wheel", "oil", "shop", "depot", "ann", "acme", "bench", "truck", "o1", "a", "b"]
EDGE_CASES = ["", " ", "true", "week", "poisson(3)", "normal(1,", "2027-03-04", "0001-01-01", "9999-12-31", "'", "\0"]
numbers = st.sampled_from(NUMBERS)
tokens = numbers | st.sampled_from(IDS) | st.sampled_from(EDGE_CASES) | st.text(max_size=3)
nested_values = st.recursive(
    tokens | st.none(),
    lambda children: st.lists(children, max_size=2) | st.dictionaries(tokens, children, max_size=2),
    max_leaves=3,
)


def generate_mutations(valid, names, values=tokens | nested_values):
    """Return a strategy for the `valid` record with up to two of `names` added or replaced."""
    return st.dictionaries(st.sampled_from(list(names)), values, max_size=2).map(lambda overrides: valid | overrides)


def succeeds_or_raises_input_error(action):
    try:
        return action() is not None
    except InputError as error:
        return bool(str(error).strip())


@st.composite
def generate_changes(draw):
    table = draw(st.sampled_from([name for name in ROWS if name in TABLES]) | st.sampled_from(["", *ROWS]))
    columns = st.sampled_from(list(ROWS.get(table, Settings).model_fields))
    if table in TABLES:
        columns |= st.sampled_from(list(TABLES[table][0]))
    cells = draw(st.just([]) | st.lists(tokens | st.tuples(columns, tokens).map("=".join), max_size=4))
    rows = f"{table}[{', '.join(cells)}]".removesuffix("[]")
    edit = f"{rows}.{draw(columns)}{draw(st.sampled_from(['=', '*=', '+=', '-=']))}{draw(numbers | tokens)}"
    return draw(st.sampled_from([edit.removeprefix(".")] * 3 + [f"add {rows}", f"remove {rows}"]))


@MORE_EXAMPLES
@given(st.lists(generate_changes() | st.text("ad remov[].,=*'()1_-"), min_size=1, max_size=2))
def test_changed_handles_any_change(texts):
    assert succeeds_or_raises_input_error(lambda: changed(SCENARIO, texts))


headers = st.sampled_from(["No", "Part", "Qty", "Due", "Week", "{No}-{Qty}", "{", "{Nothing}"])
derived_columns = st.recursive(
    headers | numbers,
    lambda children: headers.flatmap(
        lambda header: generate_mutations(
            {"from": header}, ["times", "plus", "minus", "default", "days_since", "values"], children
        )
    ),
    max_leaves=3,
)


@st.composite
def generate_mappings(draw):
    table, valid = draw(
        st.sampled_from(
            [
                ("orders", {"columns": {"id": "No", "item": "Part", "quantity": "Qty", "due": "Due"}}),
                ("demand", {"columns": {"item": "Part", "daily": "Qty", "start": "Week"}, "per": "week"}),
                ("demand", {"columns": {"item": "Part"}, "per": "month", "across": True}),
            ]
        )
    )
    columns = draw(generate_mutations(valid["columns"], ROWS[table].model_fields, derived_columns))
    constants = draw(st.just({"customer": "ann"}) | generate_mutations({"customer": "ann"}, ROWS[table].model_fields))
    mapping = valid | {"columns": columns, "constants": constants, "distinct": draw(st.booleans())}
    rows = draw(st.lists(generate_mutations(TABLES[table][0], ROWS[table].model_fields), max_size=1))
    values = tokens | nested_values | st.dictionaries(headers, nested_values, max_size=1)
    return table, draw(st.just(mapping) | generate_mutations(mapping, Mapping.model_fields, values)), rows


@pytest.fixture(scope="module")
def export_directory(tmp_path_factory):
    (export_directory := tmp_path_factory.mktemp("fuzzing")).joinpath("export.csv").write_text(EXPORT)
    return export_directory


@MORE_EXAMPLES
@given(generate_mappings())
@example(("demand", {"columns": {"item": "Part", "daily": "Qty"}, "constants": {"customer": []}}, []))
@example(("stock", {"columns": {"item": "Part"}, "constants": {"site": "shop"}, "distinct": True}, [{"item": []}]))
def test_load_handles_any_mapping(export_directory, case):
    table, mapping, rows = case
    tables = TABLES | {table: [{"file": "export.csv"} | mapping, *rows]}
    (path := export_directory / "company.yaml").write_text(to_yaml(tables), "utf-8")
    assert succeeds_or_raises_input_error(lambda: load(path))


CALLS = {
    "buy": {"supplier": "acme", "item": "bike", "site": "shop", "quantity": 2},
    "make": {"line": "bench", "item": "wheel", "quantity": 2},
    "move": {"origin": "depot", "destination": "shop", "item": "bike", "quantity": 2},
    "ship": {"order": "o1"},
    "reserve": {"order": "o1"},
    "set_rule": build_rule(order_up_to=4),
}
ARGUMENTS = sorted({"by", "day", "mode", "number"}.union(*CALLS.values()))


@st.composite
def generate_steps(draw, id):
    tool = draw(st.sampled_from(list(CALLS)) | st.sampled_from(list(TOOLS)))
    valid = CALLS.get(tool, {})
    step = {
        "id": id,
        "tool": tool,
        "arguments": draw(generate_mutations(valid, valid or ARGUMENTS, numbers | tokens | nested_values)),
    }
    return draw(st.just(step) | generate_mutations(step, Step.model_fields))


@st.composite
def generate_plans(draw, revised=True):
    plan = {"steps": [draw(generate_steps(id)) for id in draw(st.sampled_from(["", "a", "ab"]))]}
    plan["rules"] = draw(
        st.lists(generate_mutations(build_rule(order_up_to=4), ROWS["rules"].model_fields), max_size=1)
    )
    if revised and draw(st.booleans()):
        plan["revisions"] = [draw(generate_plans(revised=False)) | {"day": draw(numbers)}]
    names = ["steps", "rules", "revisions", "shipping_rule", "review_day", "replan_on", "format", "note", "day"]
    return draw(st.just(plan) | generate_mutations(plan, names))


@MORE_EXAMPLES
@given(generate_plans().map(to_yaml) | st.text("steps:[]{}-&*a, \n"))
def test_run_handles_any_plan_file(export_directory, text):
    (path := export_directory / "plan.yaml").write_text(text, "utf-8")
    assert succeeds_or_raises_input_error(lambda: run(SCENARIO, plan=path, replications=1))
