"""The files of a report, with ids that a page, a chart or a spreadsheet might execute."""

import csv
import shutil
from xml.etree import ElementTree

import pytest
from python_calamine import CalamineWorkbook

import supplylab
from tests.builders import (
    build_customer,
    build_demand,
    build_event,
    build_line,
    build_offer,
    build_routing,
    build_rule,
    build_scenario,
    build_stock,
)

IDS = BIKE, WHEEL, ANN = "<script>alert(1)</script>", "=1+1", "$x^$"


LONG = "a-supplier-with-a-very-long-name-" * 4


@pytest.fixture(scope="module")
def report():
    base = build_scenario(
        name=BIKE,
        days=21,
        start="2027-03-01",
        items=[{"id": BIKE, "price": 9}, {"id": WHEEL}],
        customers=[build_customer(ANN, patience=2)],
        stock=[build_stock(20, BIKE), build_stock(10, WHEEL)],
        bom=[{"item": BIKE, "component": WHEEL}],
        offers=[build_offer(supplier=LONG, item=WHEEL, lead_time=1, unit_cost=2)],
        lines=[build_line(id=ANN)],
        routings=[build_routing(0.5, item=BIKE, line=ANN)],
        demand=[build_demand("poisson(6)", customer=ANN, item=BIKE)],
        rules=[build_rule(ANN, item=BIKE, order_up_to=20), build_rule(LONG, item=WHEEL, order_up_to=10)],
    )
    outage = base | {"name": WHEEL, "events": [build_event(LONG, "closed", 5, 9, name=ANN)]}
    return supplylab.compare([base, outage], replications=3)


@pytest.fixture(scope="module")
def output_directory(report, tmp_path_factory):
    report.save(path := tmp_path_factory.mktemp("report"))
    return path


def test_page_loads_offline_without_messages_and_fits_phone(output_directory):
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("the report is not opened in a browser, as Chromium is not installed")
    playwright = pytest.importorskip("playwright.sync_api")
    url, messages, requests = (output_directory / "report.html").as_uri(), [], []
    with playwright.sync_playwright() as driver, driver.chromium.launch(executable_path=chromium) as browser:
        page = browser.new_page(viewport={"width": 360, "height": 740})
        for kind in ("console", "pageerror", "dialog"):
            page.on(kind, lambda message: messages.append(message))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(url)
        assert (messages, [request for request in requests if not request.startswith("data:")]) == ([], [url])
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 8
        assert page.locator("script").count() == 0
        assert all(name in page.inner_text("body") for name in IDS)


def test_ids_stay_text_in_charts_tables_and_workbook(output_directory):
    drawn = " ".join(
        " ".join(ElementTree.parse(path).getroot().itertext()) for path in output_directory.glob("charts/*.svg")
    )
    assert all(name in drawn for name in IDS)
    rows = (
        row
        for path in output_directory.glob("tables/*.csv")
        for row in csv.reader(path.read_text("utf-8").splitlines())
    )
    cells = {cell for row in rows for cell in row}
    assert {BIKE, f"'{WHEEL}", ANN} <= cells
    assert not any(cell.startswith("=") for cell in cells)
    with CalamineWorkbook.from_path(output_directory / "results.xlsx") as workbook:
        plan = workbook.get_sheet_by_name("plan", load_merged_cells=False).to_python()
    assert {BIKE, WHEEL} <= {cell for row in plan for cell in row}


def test_report_renders_in_notebook(report):
    assert "&lt;script&gt;" in report._repr_html_()
    assert report.chart("network")._repr_png_().startswith(b"\x89PNG")
    assert all(
        isinstance(value, str | int | float | None)
        for name in report.tables
        for record in report.records(name)
        for value in record.values()
    )
