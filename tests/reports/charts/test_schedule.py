import supplylab
from tests.builders import build_line, build_routing, build_run, build_scenario


def test_plot_line_load_averages_over_working_days():
    week = {"start": "2027-03-01", "days": 7, "calendars": [{"id": "office", "workdays": "Mon-Fri"}]}
    scenario = build_scenario(
        **week, lines=[build_line(calendar="office")], routings=[build_routing()], runs=[build_run(35)]
    )
    assert (
        "works 7.0 of 8 hours a working day (88%)"
        in supplylab.run(scenario, "current").chart("line-load").get_suptitle()
    )
