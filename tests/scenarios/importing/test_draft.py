"""Drafting scenarios from ERP exports. The expected values are calculated by hand."""

from operator import attrgetter
from pathlib import Path

import pytest

import supplylab
from supplylab.scenarios.importing.draft import draft_scenario
from supplylab.scenarios.loading import load
from tests.scenarios.sheets.helpers import write_sheets

STOCK = "Item No,Whse,Qty On Hand\nchair,East,5\nchair,West,1"
VENDORS = "Vendor,Item No,Whse,Lead Time (weeks),Price\nAcme,tube,East,2,4\nAcme,seat,East,1,9\nBolt,seat,East,1,8"
ROUTINGS = "Item No,Work Center,Whse,Run Hrs,Setup Hrs,Hours per day\nchair,Weld,East,0.25,1,16"


class ImportedDraft:
    def __init__(self, directory: Path, files: dict[str, str]) -> None:
        for name, text in files.items():
            (directory / f"{name}.csv").write_text(text)
        self.path = directory / "company.yaml"
        draft = draft_scenario([directory], self.path, {"start": "2027-01-04", "days": 28})
        self.unmapped, self.required_inputs = "\n".join(draft.unmapped), "\n".join(draft.required_inputs)

    def get_rows(self, table, columns):
        return list(map(attrgetter(*columns.split()), getattr(load(self.path), table)))


@pytest.fixture
def import_files(tmp_path):
    return lambda **files: ImportedDraft(tmp_path, files)


def test_draft_creates_lines_from_routings(import_files):
    draft = import_files(a=ROUTINGS)
    assert draft.get_rows("routings", "item line hours_per_unit setup_hours") == [("chair", "Weld", 0.25, 1)]
    assert draft.get_rows("lines", "id site hours") == [("Weld", "East", 16)]


def test_draft_fills_unique_rule_source_or_requests_input(import_files):
    rules = "Item,Whse,Min,Max,Reorder Qty\nchair,East,2,9,\ntube,East,5,0,50\nseat,East,1,3,\nglue,East,4,,"
    draft = import_files(stock=STOCK, vendors=VENDORS, routings=ROUTINGS, levels=rules)
    assert draft.get_rows("rules", "item source reorder_point order_up_to quantity") == [
        ("chair", "Weld", 2, 9, None),
        ("tube", "Acme", 5, None, 50),
    ]
    assert "1 row (4) left out: no `source`" in draft.required_inputs
    assert "1 row (5) left out: no maximum" in draft.required_inputs
    assert draft.get_rows("offers", "lead_time.mean") == [14, 7, 7]


def test_draft_adds_lane_for_rule_sourced_from_a_site(import_files):
    draft = import_files(stock=STOCK, min_max="Item No,Whse,Source,Reorder Point,Max\nchair,West,East,2,9")
    assert draft.get_rows("lanes", "origin destination") == [("East", "West")]
    assert "from East to West" in draft.required_inputs
    truck = {"origin": "East", "destination": "West", "mode": "truck", "lead_time": 4}
    assert "nothing will go by truck" in supplylab.check({"extends": str(draft.path), "lanes": [truck]}).warnings[0]


def test_draft_reports_its_load_errors(import_files):
    draft = import_files(min_max="Item No,Whse,Source,Reorder Point,Max\nchair,West,Nobody,2,9")
    assert "a source must sell, make or send chair" in draft.required_inputs


@pytest.mark.parametrize(
    "text",
    ["Item No,Description,Allergen,Checked By\nx,y,z,w", "Item,Site,Qty\nx,East,3", "Item,Customer,Price\nx,a,1"],
)
def test_draft_skips_file_that_matches_no_table(import_files, text):
    draft = import_files(stock=STOCK, other=text)
    assert "other.csv: the whole table" in draft.unmapped
    assert draft.get_rows("items", "id") == ["chair"]


@pytest.mark.parametrize(
    ("table", "party", "header", "cell", "expected"),
    [
        ("inbound", "Vendor", "Qty Rcvd", 4, 6),
        ("inbound", "Vendor", "Received", 4, 6),
        ("inbound", "Vendor", "Received", "2026-12-30", 10),
        ("inbound", "Vendor", "Qty Remaining", 4, 4),
        ("orders", "Customer", "Shipped To Date", 4, 6),
        ("orders", "Customer", "Qty Shipped,Qty Cancelled", ",3", 7),
        ("orders", "Customer", "Confirmed Qty", 4, 10),
        ("orders", "Customer", "Status", "Incomplete", 10),
        ("runs", "WO", "Confirmed Qty", 4, 6),
        ("runs", "WO", "Qty Complete", 4, 6),
    ],
)
def test_draft_uses_open_quantity(import_files, table, party, header, cell, expected):
    draft = import_files(a=f"{party},Item,Qty Ordered,Due Date,{header}\nA,chair,10,2027-01-08,{cell}")
    assert draft.get_rows(table, "quantity") == [expected]


def test_draft_reports_unmapped_numeric_column(import_files):
    draft = import_files(a="Vendor,Item,Qty Ordered,Due Date,Booked In\nA,chair,10,2027-01-08,4")
    assert "all of Qty Ordered counts as open. If Booked In" in draft.required_inputs


def test_draft_splits_forecast_by_site(import_files):
    draft = import_files(forecast="Item,Whse,Jan-27,Feb-27\nchair,East,310,\nchair,West,62,")
    assert draft.get_rows("customers", "id site") == [("others at East", "East"), ("others at West", "West")]
    assert draft.get_rows("demand", "customer daily.mean") == [("others at East", 310), ("others at West", 62)]


@pytest.mark.parametrize(("periods", "per"), [("1/4/2027,1/11/2027", "week"), ("1/1/2027,1/2/2027", "month")])
def test_draft_detects_period_unit_of_ambiguous_dates(import_files, periods, per):
    draft = import_files(forecast=f"Item,{periods}\nchair,70,70")
    assert f"per: {per}" in draft.path.read_text()


def test_draft_maps_sap_exports(import_files):
    draft = import_files(
        MARC="Material;Plnt;Reorder Point;Fixed lot size;Maximum stock level;Safety stock;Standard price;Price unit\n"
        "pump;1000;0;0;0;20;4.250,00;100\nseal;1000;500;1.000;0;100;35,00;100",
        ME2M="Purchasing Document;Item;Document Date;Supplier/Supplying Plant;Material;Plant;Order Quantity;Order Unit;"
        "Net Price;Price Unit;Still to be delivered (qty);Deletion Indicator;Delivery Date\n"
        "45;10;21.12.2026;Dicht;seal;1000;2.000;BOX;35,00;100;1.500;;18.01.2027\n"
        "45;20;21.12.2026;Dicht;seal;1000;700;BOX;35,00;100;700;L;25.01.2027",
        VA05="Sales Document;Item;Sold-To Party;Material;Plant;Order Quantity;Delivered Qty;Req.dlv.dt\n"
        "9;10;C1;pump;1000;100;30;15.01.2027\n9;20;C1;pump;2000;20;0;15.01.2027",
        COOIS="Order;Material;Plant;Target quantity;Confirmed qty;Basic start date;System Status\n"
        "1;pump;1000;200;50;04.01.2027;REL PDLV\n2;pump;1000;90;80;14.12.2026;TECO CNF",
        CA03="Material;Plant;Operation;Work Center;Base Quantity;Setup;Machine time;Unit\n"
        "pump;1000;0010;MILL;100;30;300;MIN\npump;1000;0020;ASSY;10;0,5;2;H",
        CS12="Material;Item;Component;Component quantity;Base quantity;Component unit\npump;0010;seal;200;100;PC",
        MD63="Material;Plant;M 01/2027;M 02/2027\npump;1000;310;280",
    )
    scenario = load(draft.path)
    assert {row.id: row.cost for row in scenario.items} == {"pump": 42.5, "seal": 0.35}
    assert [(row.hours_per_unit, row.setup_hours) for row in scenario.routings] == [(0.05, 0.5), (0.2, 0.5)]
    assert [(row.lead_time.mean, row.unit_cost) for row in scenario.offers] == [(28, 0.35)]
    assert [(row.customer, row.quantity) for row in scenario.orders] == [("C1 at 1000", 70), ("C1 at 2000", 20)]
    assert [(row.source, row.quantity) for row in scenario.rules] == [("Dicht", 1000)]
    assert [(row.line, row.quantity) for row in scenario.runs] == [("MILL", 150)]
    assert [row.quantity for row in (*scenario.bom, *scenario.inbound)] == [2, 1500]
    assert [row.safety_stock for row in scenario.stock] == [20, 100]
    assert [row.daily.mean for row in scenario.demand] == [310, 280]
    assert "Units differ for seal (BOX, PC)" in draft.required_inputs


def test_draft_maps_netsuite_exports(import_files):
    draft = import_files(
        Items="Name,Base Price,Purchase Price,Preferred Vendor,Purchase Lead Time,On Hand,Reorder Point,"
        "Preferred Stock Level\ndesk,400,,,,30,10,40\nleg,,12,Legs,21,0,100,400",
        Inventory="Item,Inventory Location,Location On Hand,Location Available\ndesk,East,20,5\ndesk,West,10,10",
        SalesOrders="Date,Document Number,Name,Item,Location,Quantity,Quantity Fulfilled/Received,Back Ordered,"
        "Ship Date\n12/22/2026,S1,Ann,desk,East,25,5,5,1/14/2027\n12/22/2026,S2,Zed,desk,West,4,0,4,1/19/2027",
        WorkOrders="Document Number,Assembly,Location,Quantity,Built,Status\nW1,desk,East,30,12,Partially Completed",
        BillOfMaterials="Assembly,Item,BOM Quantity\ndesk,leg,4",
        Routing="Item,Location,Manufacturing Work Center,Setup Time (Min),Run Rate (Min/Unit)\ndesk,East,Saw,30,45",
        Customers="Name,Priority\nAnn,2\nZed,1",
        Lanes="From,To,Ship Method,Transit Days,Freight per Unit\nEast,West,truck,3,9\nWest,Zed,parcel,1,20",
        DemandPlan="Item,Location,Start Date,Quantity\ndesk,East,1/11/2027,14\ndesk,East,1/18/2027,28",
    )
    scenario = load(draft.path)
    assert {row.id: row.price for row in scenario.items} == {"desk": 400, "leg": 0}
    assert [row.quantity for row in scenario.stock] == [20, 10]
    assert [(row.customer, row.quantity, row.due) for row in scenario.orders] == [("Ann", 20, 10), ("Zed", 4, 15)]
    assert [(row.item, row.quantity) for row in (*scenario.runs, *scenario.bom)] == [("desk", 18), ("desk", 4)]
    assert [(row.hours_per_unit, row.setup_hours) for row in scenario.routings] == [(0.75, 0.5)]
    assert [(row.source, row.order_up_to) for row in scenario.rules] == [("Saw", 40), ("Legs", 400)]
    assert [(row.lead_time.mean, row.unit_cost) for row in scenario.lanes] == [(3, 9), (1, 20)]
    assert [(row.site, row.priority) for row in scenario.customers[:2]] == [("East", 2), (None, 1)]
    assert [(row.start, row.every, row.daily.mean) for row in scenario.demand] == [(7, 7, 14), (14, 7, 28)]


def test_import_drafts_runnable_scenario_from_workbook(command):
    sheets = {
        "Inventory": [["Part No.", "Warehouse", "Qty On Hand"], [1001, "North", 5], ["tube", "North", 90]],
        "BOM": [["Parent Item", "Component", "Qty Per"], [1001, "tube", 2]],
        "Open WOs": [["WO #", "Item", "Work Center", "Order Qty", "Qty Completed"], ["W1", 1001, "weld", 30, 10]],
        "Backlog": [["Order No", "Customer", "SKU", "Quantity", "Due Date"], ["S1", "ann", 1001, 20, "2027-03-03"]],
        "Plan": [["Item", "2027-W09", "2027-W10"], [1001, 27, 14]],
        "Staff": [["Surname", "Shift"], ["x", 1]],
    }
    write_sheets("erp.xlsx", sheets)
    result = command("import", "erp.xlsx", "--start", "2027-03-01", "--days", 14, "--out", "sub/c.yaml")
    assert "sheet Staff: the whole table" in result.out
    assert "`routings`: `hours_per_unit`" in result.out
    scenario = load("sub/c.yaml")
    assert [(run.line, run.item, run.quantity) for run in scenario.runs] == [("weld", "1001", 20)]
    assert [week[1:] for week in supplylab.check("sub/c.yaml").weeks] == [(20, 7, 27), (0, 14, 14)]
    assert supplylab.run(scenario, "mrp", replications=1).mean("fill_rate") == 1
    assert "already exists" in command("import", "erp.xlsx", "--out", "sub/c.yaml").err


def test_import_fails_when_no_export_is_recognized(command):
    Path("a.csv").write_text("Foo,Bar\n1,2")
    result = command("import", "a.csv")
    assert (result.status, "Foo, Bar" in result.err, Path("company.yaml").exists()) == (2, True, False)
