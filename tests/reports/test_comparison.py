import supplylab
from tests.reports.shops import OUTAGE, build_shop


def test_answer_says_that_permanent_outage_does_not_recover():
    assert "has not recovered" in supplylab.compare(build_shop(), "add events[acme, closed, 10]").answer[0]


def test_answer_starts_with_low_base_fill_rate_and_marks_assumed_penalties():
    report = supplylab.compare(build_shop(20, customers=[{"id": "ann", "site": "shop", "patience": 0}]), OUTAGE)
    assert report.answer[0].startswith("Before any change, shop already misses")
    assert "assumed penalties" in report.answer[2]


def test_answer_marks_insignificant_difference():
    # Both have a mean of 10, so their costs differ only by sampling error.
    report = supplylab.compare(build_shop("uniform(9, 11)"), "demand.daily=uniform(8, 12)", replications=10)
    assert report.differences[0].estimate_change("cost").is_zero_included
    assert report.answer[1].endswith("not significant).")


def test_title_and_method_notes_name_planner():
    report = supplylab.compare(build_shop(), OUTAGE)
    assert report.title == "A comparison of shop and what-if under current"
    assert "under the planner current," in report.method_notes[0]


def test_answer_calls_saved_plan_a_plan(tmp_path):
    supplylab.save_plan(supplylab.Plan(), path := tmp_path / "p2.yaml")
    answer = " ".join(supplylab.compare(build_shop(), plans=path).answer)
    assert f"The saved plan {path} " in answer
    assert "The planner" not in answer


def test_answer_names_origin_and_destination_of_shipments():
    answer = " ".join(supplylab.compare(build_shop(), plans=supplylab.Plan()).answer)
    assert "ships 240 fewer units of bike from shop to ann" in answer
    assert "fewer units of bike from acme to shop" in answer


def test_method_notes_name_case_only_if_note_is_not_common():
    notes = supplylab.compare(build_shop(), plans=supplylab.Plan()).method_notes
    assert "For plan: The scenario's reorder rules did not act: a plan replaces them, and this one has none." in notes
    notes = supplylab.compare(
        build_shop(customers=[{"id": "ann", "site": "shop"}]), "days=20", plans=[supplylab.Plan()] * 2
    ).method_notes
    assert sum(note.startswith("The scenario's reorder rules did not act") for note in notes) == 1
