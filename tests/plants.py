"""Functions that each add one production or freight feature to the `data` of a random network."""


def add_calendars(builder, data):
    data["start"] = "2027-01-07"
    data["calendars"] = [
        {"id": "office", "holidays": builder.choose_one(None, "4; 6")},
        {"id": "odd", "workdays": "Mon, Fri-Sat"},
    ]
    for table in ("offers", "lines", "lanes", "demand"):
        for row in builder.sample_subset(data[table], 0.5):
            row["calendar"] = builder.choose_one("office", "odd")


def add_price_breaks(builder, data):
    for row in builder.sample_subset(
        [row for row in data["offers"] if row["unit_cost"] and row["min_quantity"] < 12], 0.5
    ):
        key = {column: row[column] for column in ("supplier", "item", "site")}
        data["offers"].append(key | {"min_quantity": 12, "unit_cost": row["unit_cost"] / 2})


def list_base_offers(data):
    """Return the offers that are not price breaks."""
    return [row for row in data["offers"] if "lead_time" in row]


def add_shared_shipments(builder, data):
    for row in builder.sample_subset(list_base_offers(data), 0.7):
        row["shipment_cost"] = builder.choose_one(5, 20)


def add_steps(builder, data):
    for row in builder.sample_subset(data["routings"], 0.5):
        second_step = {
            "step": 20,
            "hours_per_unit": builder.choose_one(0, 0.5, 2),
            "unit_cost": 1,
            "lead_time": builder.choose_one(0, 0, 1),
        }
        if not any(other.get("step") and other["item"] == row["item"] for other in data["routings"]):
            last_line = builder.choose_one(*data["lines"])
            data["routings"].append({"item": row["item"], "line": last_line["id"]} | second_step)
            other_site_sources = [
                (row["item"], line["id"]) for line in data["lines"] if line["site"] != last_line["site"]
            ]
            data["rules"] = [rule for rule in data["rules"] if (rule["item"], rule["source"]) not in other_site_sources]


def add_crews(builder, data):
    data["lines"].append({"id": "fitters", "site": "plant", "hours": builder.choose_one(2, 6)})
    for row in builder.sample_subset(data["routings"], 0.6):
        row["crew"] = "fitters"


def add_lot_sizes(builder, data):
    for row in builder.sample_subset(data["routings"] + data["lanes"], 0.5):
        row |= {"min_quantity": builder.choose_one(0, 3), "pack_size": builder.choose_one(None, 2)}
    for row in builder.sample_subset(data["lanes"], 0.3):
        data["lanes"].append(row | {"item": builder.choose_one(*builder.items), "unit_cost": 1})


def add_overtime(builder, data):
    for row in data["lines"]:
        row |= {"overtime_hours": builder.choose_one(2, 4), "overtime_cost": builder.choose_one(0, 3)}
    for row in builder.sample_subset(data["runs"] + data["rules"], 0.5):
        row["overtime"] = True


def add_scrap(builder, data):
    for row in builder.sample_subset(list_base_offers(data) + data["routings"], 0.6):
        row["yield"] = builder.choose_one(0.5, 0.9)


def add_shelf_life(builder, data):
    for row in builder.sample_subset(data["items"], 0.6):
        row["shelf_life"] = builder.choose_one(0, 2, 5)
    for row in builder.sample_subset(data["stock"], 0.4):
        row["expires"] = builder.choose_one(0, 3)


def add_weights(builder, data):
    for row in data["items"]:
        row["weight"] = builder.choose_one(0, 0.3, 2)
    for row in builder.sample_subset(data["lanes"], 0.7):
        row |= {
            "weight_cost": builder.choose_one(0, 0.5),
            "min_charge": builder.choose_one(0, 6),
            "max_weight": builder.choose_one(None, 7),
        }


def add_storage(builder, data):
    data["items"][0]["volume"] = 2.5
    for row in builder.sample_subset(data["sites"], 0.7):
        row |= {"capacity": builder.choose_one(0, 15), "overflow_cost": 0.4}


def add_weekly_data(builder, data):
    for row in builder.sample_subset(data["demand"], 0.7):
        row["every"] = builder.choose_one(3, 7)
    for row in data.get("forecast", ()):
        row |= {"daily": 9, "every": 7, "error": 0.5}


def add_sales_forecast(builder, data):
    for row in data["demand"]:
        row["includes_orders"] = builder.choose_one(True, "all")


def add_service_targets(builder, data):
    data["holding_rate"] = 0.25
    del data["items"][0]["holding_cost"]
    for row in builder.sample_subset(data["customers"], 0.7):
        row |= {"fill_target": builder.choose_one(0.8, 0.98), "late_cost": None}


PLANT_FEATURES = {
    feature.__name__.removeprefix("add_"): feature
    for feature in (
        add_calendars,
        add_price_breaks,
        add_shared_shipments,
        add_steps,
        add_crews,
        add_lot_sizes,
        add_overtime,
        add_scrap,
        add_shelf_life,
        add_weights,
        add_storage,
        add_weekly_data,
        add_sales_forecast,
        add_service_targets,
    )
}
