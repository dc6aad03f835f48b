import supplylab
from supplylab import Rule
from supplylab.reports.tuning import Tuning
from tests.builders import build_lane, build_offer, build_rule, build_scenario


def test_changes_table_pairs_current_and_tuned_rules():
    rules = [build_rule("depot", reorder_point=10, order_up_to=30), build_rule(order_up_to=40)]
    result = supplylab.run(
        build_scenario(lanes=[build_lane()], offers=[build_offer()], rules=rules), "current", journal=False
    )
    tuned = Rule(**build_rule("depot", mode="truck", reorder_point=15, order_up_to=35))
    columns = "source", "reorder_point_today", "new_reorder_point", "level_today", "new_level"
    rows = Tuning((tuned,), result, result).records("changes")
    assert [[row[name] for name in columns] for row in rows] == [
        ["depot", 10, 15, 30, 35],
        ["acme", 40, None, 40, None],
    ]
