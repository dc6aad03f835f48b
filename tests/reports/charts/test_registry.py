import itertools

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

import supplylab
from tests.builders import (
    build_demand,
    build_offer,
    build_rule,
    build_scenario,
    build_stock,
)
from tests.reports.shops import build_shop


def find_label_collisions(figure):
    """Return the labels that extend beyond `figure`, and the pairs that overlap."""
    drawn = []
    for text in figure.findobj(Text):  # only ticks within their axis are drawn
        text.draw = lambda renderer, text=text: (drawn.append(text), type(text).draw(text, renderer))
    FigureCanvasAgg(figure).draw()
    boxes = {text: text.get_window_extent() for text in drawn if text.get_visible() and text.get_text()}
    clipped = [
        text for text, box in boxes.items() if not all(figure.bbox.contains(*corner) for corner in box.corners())
    ]
    return clipped + [(a, b) for a, b in itertools.combinations(boxes, 2) if boxes[a].padded(-1).overlaps(boxes[b])]


def test_run_charts_with_500_items_show_few_and_labels_are_legible():
    ids = [f"an-item-with-quite-a-long-name-{number}" for number in range(500)]
    tables = {
        "items": [{"id": name, "holding_cost": 1} for name in ids],
        "stock": [build_stock(3 + number % 5, name) for number, name in enumerate(ids)],
        "offers": [build_offer(supplier=f"maker of {name}", item=name, lead_time=4, unit_cost=1) for name in ids],
        "demand": [build_demand(2, item=name) for name in ids],
        "rules": [build_rule(f"maker of {name}", item=name, order_up_to=4) for name in ids],
    }
    result = supplylab.run(build_scenario(days=7, **tables), "current")
    for name in result.charts:
        assert (name, find_label_collisions(figure := result.chart(name))) == (name, [])
        assert len(figure.findobj(lambda part: isinstance(part, Text) and "item" in part.get_text())) < 60


def test_sweep_and_stress_chart_labels_are_legible():
    vary, base = "rules.order_up_to=25..50", build_shop()
    for report in (supplylab.sweep(base, vary), supplylab.sweep(base, [vary, "days=20,28"]), supplylab.stress(base)):
        assert [find_label_collisions(report.chart(name)) for name in report.charts] == [[]] * len(report.charts)


def test_stress_chart_labels_cost_bars_with_values():
    report = supplylab.stress(build_shop(), days=5, start=10)
    values = [float(label.get_text().replace(",", "")) for label in report.chart("weak-points").axes[1].texts]
    assert values == pytest.approx([outage.cost.mean for outage in report.outages], rel=0.005)
