"""The row types of a scenario: network, demand, events and rules."""

from supplylab.scenarios.tables.events import TARGET_KINDS, Effect, Event
from supplylab.scenarios.tables.network import BomLine, Calendar, Item, Lane, Line, Offer, Routing, Site, Stock, Supply
from supplylab.scenarios.tables.rows import Record, Row
from supplylab.scenarios.tables.rules import Rule, WhatIf
from supplylab.scenarios.tables.sales import Customer, Demand, Order

__all__ = [
    "TARGET_KINDS",
    "BomLine",
    "Calendar",
    "Customer",
    "Demand",
    "Effect",
    "Event",
    "Item",
    "Lane",
    "Line",
    "Offer",
    "Order",
    "Record",
    "Routing",
    "Row",
    "Rule",
    "Site",
    "Stock",
    "Supply",
    "WhatIf",
]
