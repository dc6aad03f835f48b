"""Small random scenarios that together cover every feature of the simulator."""

from itertools import combinations, permutations

from hypothesis import strategies as st

from supplylab.scenarios import Scenario
from tests.plants import PLANT_FEATURES


def generate_networks(is_deterministic=False, plants=False, ongoing=False):
    """Return a Hypothesis strategy for valid scenarios.

    With `is_deterministic`, no value is random, and every order and event is known on day 0. With `plants`, they also
    have calendars, routing steps, scrap, shelf lives and so on; a list of names selects from `PLANT_FEATURES`.
    Demand ends with the run, unless `ongoing` is true.
    """
    return st.randoms(use_true_random=True).map(
        lambda random: build_random_network(random, is_deterministic, plants, ongoing)
    )


def build_random_network(random, is_deterministic=False, plants=False, ongoing=False):
    """Return one scenario, which the seed of `random` (a `random.Random`) fully determines."""
    builder = _NetworkBuilder(random, is_deterministic)
    data = builder.build_data()
    for name in builder.sample_subset(PLANT_FEATURES, 0.5) if plants is True else plants or ():
        PLANT_FEATURES[name](builder, data)
    if ongoing:
        return Scenario(**data, ongoing=True)
    for row in (*data["demand"], *data.get("forecast", ())):
        row["days"] = min(row["days"] or builder.days, builder.days - row["start"])
    return Scenario(**data)


class _NetworkBuilder:
    def __init__(self, random, is_deterministic):
        self.random, self.is_deterministic = random, is_deterministic
        self.days = random.randint(4, 16)
        self.sites = ["plant", "depot", "shop"][: random.randint(1, 3)]
        self.items = ["bike", "wheel", "spoke", "oil"][: random.randint(1, 4)]
        self.customers = ["ann", "bob", "cy"][: random.randint(1, 3)]
        self.fractional = {item for item in self.items if self.sample_bool(0.25)}
        self.site_items = [(site, item) for site in self.sites for item in self.items]
        self.data = {"days": self.days}

    def build_data(self):
        self.add_items()
        self.add_production()
        self.add_purchasing()
        self.add_distribution()
        self.add_demand()
        self.add_rules()
        self.data["events"] = self.build_events()
        if not self.is_deterministic:
            self.data["warmup"] = self.choose_one(0, 0, 2)
            if self.sample_bool(0.3):
                self.data["risks"] = [row | {"probability": 0.5} for row in self.build_events()]
        return self.data

    def choose_one(self, *choices):
        return self.random.choice(choices)

    def sample_bool(self, probability):
        return self.random.random() < probability

    def sample_subset(self, choices, probability):
        return [choice for choice in choices if self.sample_bool(probability)]

    def sample_value(self, numbers, distributions):
        return (
            self.choose_one(*distributions)
            if not self.is_deterministic and self.sample_bool(0.35)
            else self.choose_one(*numbers)
        )

    def sample_lead_time(self):
        return self.sample_value((0, 0, 1, 2, 4), ("uniform(0, 3)", "gamma(2, 1)", "triangular(1, 2, 5)", 1.5))

    def sample_quantity(self, item, maximum=12):
        return round(
            self.random.randint(1, maximum) * (self.choose_one(1, 0.7, 0.1) if item in self.fractional else 1), 6
        )

    def add_items(self):
        self.data["sites"] = [{"id": site} for site in self.sites]
        self.data["items"] = [
            {
                "id": item,
                "price": self.choose_one(None, 30),
                "cost": self.choose_one(None, 4),
                "holding_cost": self.choose_one(0, 0.1, 1),
                "fractional": item in self.fractional,
            }
            for item in self.items
        ]
        self.data["stock"] = [
            {
                "site": site,
                "item": item,
                "quantity": self.sample_quantity(item, 30),
                "holding_cost": self.choose_one(None, None, 0.3),
                "safety_stock": self.choose_one(None, None, None, 3),
            }
            for site, item in self.sample_subset(self.site_items, 0.6)
        ]

    def add_production(self):
        self.data["bom"] = [
            {
                "item": item,
                "component": component,
                "quantity": self.choose_one(1, 1, 2, 0.3 if component in self.fractional else 3),
            }
            for item, component in self.sample_subset(combinations(self.items, 2), 0.45)
        ]
        self.data["lines"] = [
            {
                "id": line,
                "site": self.choose_one(*self.sites[:2]),
                "hours": self.choose_one(8, 8, 3.5),
                "daily_setup": has_daily_setup,
            }
            for line in ["press", "bench"][: self.choose_one(0, 1, 1, 2)]
            for has_daily_setup in [self.sample_bool(0.3)]
        ]
        self.data["routings"] = [
            {
                "item": item,
                "line": line["id"],
                "hours_per_unit": self.choose_one(0, 0.4, 0.4, 1, 3, 11),
                "setup_hours": self.choose_one(0, 0, 1, 2.5, 9),
                "setup_cost": self.choose_one(0, 15),
                "unit_cost": self.choose_one(0, 1, 2.5),
                "lead_time": self.choose_one(0, self.sample_lead_time()),
            }
            for line in self.data["lines"]
            for item in self.sample_subset(self.items[:3], 0.6)
        ]
        self.data["runs"] = [
            {
                "line": row["line"],
                "item": row["item"],
                "quantity": self.sample_quantity(row["item"]),
                "day": self.choose_one(0, 3),
            }
            for row in self.sample_subset(self.data["routings"], 0.35)
        ]

    def add_purchasing(self):
        self.data["offers"] = [
            {
                "supplier": supplier,
                "item": item,
                "site": site,
                "lead_time": self.sample_lead_time(),
                "unit_cost": self.choose_one(0, 2, 3, 7.5),
                "order_cost": self.choose_one(0, 0, 10),
                "min_quantity": self.choose_one(0, 0, 7),
                "pack_size": self.choose_one(None, None, self.sample_quantity(item, 5)),
                "weekly_capacity": self.choose_one(None, None, 9, 25),
            }
            for supplier, probability in (("acme", 0.45), ("zenith", 0.2))
            for site, item in self.sample_subset(self.site_items, probability)
        ]
        suppliers = [row["supplier"] for row in self.data["offers"]]
        self.data["inbound"] = [
            {
                "site": site,
                "item": item,
                "quantity": self.sample_quantity(item),
                "day": self.random.randint(0, self.days + 1),
                "source": self.choose_one(None, *suppliers[:1]),
            }
            for site, item in self.sample_subset(self.site_items, 0.2)
        ]

    def add_distribution(self):
        self.data["customers"] = [
            {
                "id": customer,
                "site": self.choose_one(None, *self.sites),
                "late_cost": self.choose_one(None, 0, 1, 6),
                "shortage_cost": self.choose_one(None, 50),
                "patience": self.choose_one(None, None, 0, 2),
                "priority": self.choose_one(1, 2),
                "partial": self.sample_bool(0.7),
                "max_early": self.choose_one(None, 0, 2),
            }
            for customer in self.customers
        ]
        pairs = [*permutations(self.sites, 2), *((site, name) for site in self.sites for name in self.customers)]
        self.data["lanes"] = [
            {
                "origin": origin,
                "destination": destination,
                "mode": mode,
                "lead_time": self.sample_lead_time(),
                "unit_cost": self.choose_one(0, 0.5, 2),
                "shipment_cost": self.choose_one(0, 0, 8),
                "capacity": self.choose_one(None, None, 4, 10),
            }
            for mode, probability in (("truck", 0.5), ("air", 0.2))
            for origin, destination in self.sample_subset(pairs, probability)
        ]

    def add_demand(self):
        self.data["orders"] = [
            row for number in range(self.choose_one(0, 1, 3, 6)) for row in self.build_order(f"o{number}")
        ]
        pairs = [(customer, item) for customer in self.customers for item in self.items[:2]]
        self.data["demand"] = [self.build_demand(*pair) for pair in self.sample_subset(pairs, 0.4)]
        if not self.is_deterministic and self.sample_bool(0.3):
            self.data["forecast"] = [self.build_demand(*pair) for pair in self.sample_subset(pairs, 0.4)]

    def build_order(self, id):
        customer = self.choose_one(*self.customers)
        placed = None if self.is_deterministic else self.choose_one(None, self.random.randrange(self.days))
        due = self.random.randint(placed or 0, self.days + 1)
        return [
            {
                "id": id,
                "customer": customer,
                "item": item,
                "quantity": self.sample_quantity(item),
                "placed": placed,
                "due": due + self.choose_one(0, 0, 0, 2),
                "priority": self.choose_one(None, None, 1, 3),
                "late_cost": self.choose_one(None, None, 9),
                "shortage_cost": self.choose_one(None, None, 80),
            }
            for item in self.sample_subset(self.items, 0.4) or self.items[:1]
        ]

    def build_demand(self, customer, item):
        return {
            "customer": customer,
            "item": item,
            "daily": self.sample_value(
                [self.sample_quantity(item, 4)], ("poisson(3)", "normal(4, 1)", "gamma(2, 3)", 0.3)
            ),
            "due_in": self.choose_one(0, 0, 1, 4),
            "start": self.choose_one(0, 0, 2),
            "days": self.choose_one(None, None, 5),
        }

    def add_rules(self):
        site_by_line = {row["id"]: row["site"] for row in self.data["lines"]}
        sources = [(row["site"], row["item"], row["supplier"], None) for row in self.data["offers"]]
        sources += [(site_by_line[row["line"]], row["item"], row["line"], None) for row in self.data["routings"]]
        lanes = {(row["origin"], row["destination"]): row["mode"] for row in self.data["lanes"]}
        sources += [
            (destination, item, origin, self.choose_one(None, mode))
            for (origin, destination), mode in lanes.items()
            if destination in self.sites
            for item in self.sample_subset(self.items, 0.5)
        ]
        self.random.shuffle(sources)
        self.data["rules"] = [self.build_rule(*source) for source in self.sample_subset(sources, 0.6)]

    def build_rule(self, site, item, source, mode):
        quantity_columns = self.choose_one(
            {"order_up_to": self.choose_one(0, 8, 20)},
            {"reorder_point": self.choose_one(-1, 0, 5), "order_up_to": 15},
            {"reorder_point": self.choose_one(0, 6), "quantity": self.sample_quantity(item)},
        )
        return quantity_columns | {
            "site": site,
            "item": item,
            "source": source,
            "mode": mode,
            "max_order": self.choose_one(None, None, 6),
            "review_days": self.choose_one(1, 1, 3),
            "horizon": self.choose_one(None, None, None, 0, 3),
        }

    def build_events(self):
        """Return random events. All effects are equally likely, regardless of their number of targets."""
        rows = {}
        targets = {effect: candidates for effect, candidates in self.list_event_targets().items() if candidates}
        for _ in range(self.choose_one(0, 1, 2, 4)):
            effect = self.choose_one(*targets)
            row = self.build_event(effect, *self.choose_one(*targets[effect]))
            rows[row["target"], effect, row["item"], row["start"]] = row
        return list(rows.values())

    def list_event_targets(self):
        """Return, by effect, the pairs of a valid target and an item to which the event can be restricted."""
        offers, routings, lanes = self.data["offers"], self.data["routings"], self.data["lanes"]
        suppliers = [((row["supplier"], row["item"]), row) for row in offers]
        lines = [((row["line"], row["item"]), row) for row in routings]
        modes = [((row["mode"], self.items[0]), row) for row in lanes]
        sites = [(site, self.choose_one(*self.items)) for site in self.sites]
        return {
            "closed": [target for target, _ in suppliers + lines + modes] + sites,
            "delay": [target for target, _ in suppliers + modes],
            "cost": [target for target, row in suppliers + lines + modes if row["unit_cost"]],
            "capacity": [target for target, row in suppliers if row["weekly_capacity"]]
            + [(row["line"], None) for row in routings]
            + [(row["mode"], None) for row in lanes if row["capacity"]],
            "demand": [(row[column], row["item"]) for row in self.data["demand"] for column in ("customer", "item")],
            "loss": sites,
        }

    def build_event(self, effect, target, item):
        values = {
            "closed": [None],
            "delay": [1, 3],
            "loss": [0.5, 1],
            "demand": [0, 2, 3 if self.is_deterministic else 1.5],
        }
        return {
            "target": target,
            "effect": effect,
            "item": self.choose_one(None, None, item),
            "value": self.choose_one(*values.get(effect, [0, 0.5, 2])),
            "start": self.sample_value(range(self.days), ["uniform(1, 3)"]),
            "days": self.sample_value((None, 1, 3, 5), ["uniform(1, 6)"]),
            "notice": self.days if self.is_deterministic else self.choose_one(0, 0, 2),
            "probability": None if self.is_deterministic else self.choose_one(None, None, 0.5),
        }
