"""Reviews the reorder rules in the review queue, and creates their orders. Quantities are in microunits."""

from collections.abc import Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from heapq import heapify, heappop, heappush

from supplylab.inventory.lot_sizing import compute_gross_quantity
from supplylab.scenarios import tables
from supplylab.scenarios.routing_steps import build_pull_rules
from supplylab.sim.engine.entities import OfferSource, ReorderRule, StockPoint, TransferOrder, WorkOrder
from supplylab.sim.engine.network import Network
from supplylab.sim.engine.production import Production
from supplylab.sim.engine.purchasing import Purchasing
from supplylab.sim.engine.review_queue import ReviewQueue
from supplylab.sim.engine.sources import LaneSource
from supplylab.sim.engine.state import RunState
from supplylab.sim.engine.transfers import Transfers
from supplylab.sim.ledger import EntryDetail, Ledger
from supplylab.utils.grouping import group_by
from supplylab.utils.quantities import UNLIMITED


@dataclass(eq=False)
class Replenishment:
    """Applies the rule `rows` in force, and the implicit pull rules between the steps of a routing."""

    _state: RunState
    _ledger: Ledger
    _network: Network
    _review_queue: ReviewQueue
    _purchasing: Purchasing
    _production: Production
    _transfers: Transfers
    rows: tuple[tables.Rule, ...]

    def __post_init__(self) -> None:
        self._ranked_rules: list[ReorderRule] = []
        self._pull_rules = build_pull_rules(self._network.catalog)
        self._has_changed, self._review_queue.due_ranks = True, [0]  # a placeholder rank forces a review

    def replace_rules(self, rows: Sequence[tables.Rule]) -> None:
        """Put `rows` in force. They are installed at the next review, so that repeated calls are cheap."""
        if tuple(rows) != self.rows:
            self.rows, self._has_changed, self._review_queue.due_ranks = tuple(rows), True, [0]

    def _install_rules(self) -> None:
        for rule in self._ranked_rules:
            rule.point.rules, rule.point.trigger = (), -UNLIMITED
        site_items = {(row.site, row.item) for row in self.rows}
        rows = *self.rows, *(row for row in self._pull_rules if (row.site, row.item) not in site_items)
        self._ranked_rules = _sort_downstream_first([self._build_rule(row) for row in rows])
        for rank, rule in enumerate(self._ranked_rules):
            rule.rank, rule.is_scheduled = rank, True
            rule.point.rules += (rule,)
            rule.point.trigger = max(rule.point.trigger, rule.trigger if rule.horizon is None else UNLIMITED)
        self._has_changed, self._review_queue.due_ranks = False, list(range(len(self._ranked_rules)))

    def _build_rule(self, row: tables.Rule) -> ReorderRule:
        network = self._network
        supply, point = network.catalog.find_supply(row), network.get_point(row.site, row.item)
        if isinstance(supply, tables.Offer):
            return ReorderRule(row, point, network.get_offer(row.source, row.item, row.site), [])
        if isinstance(supply, tables.Lane):
            return ReorderRule(row, point, network.get_lane(supply), [network.get_point(row.source, row.item)])
        routing = network.get_routing(supply)
        return ReorderRule(row, point, routing, [component for component, *_ in routing.components])

    def review_rules(self) -> None:
        """Review each queued rule once, downstream first, and keep those queued that may order again."""
        if self._has_changed:
            self._install_rules()
        day, due_ranks, rules = self._state.day, self._review_queue.due_ranks, self._ranked_rules
        retained_ranks, last_rank = [], -1
        while due_ranks:
            rule = rules[heappop(due_ranks)]
            point, horizon = rule.point, rule.horizon
            if rule.rank > last_rank:  # in a supply cycle, a rule can be queued again after its review
                last_rank = rule.rank
                position = point.position if horizon is None else _compute_horizon_position(point, day, day + horizon)
                if position <= rule.trigger and (not day % rule.review_days or rule.is_deferred_to(day)):
                    self._create_order(rule, position)
            # Open supply can slip beyond a horizon, so a rule with a horizon stays queued while there is any.
            if point.position <= rule.trigger or (horizon is not None and (point.inbound or point.pending_orders)):
                retained_ranks.append(rule.rank)
            else:
                rule.is_scheduled = False
        if retained_ranks:
            heapify(retained_ranks)
            self._review_queue.due_ranks = retained_ranks

    def _create_order(self, rule: ReorderRule, position: int) -> None:
        state, source, point, lot_size = self._state, rule.source, rule.point, rule.lot_size
        quantity = ((rule.trigger - position) // lot_size + 1) * lot_size if lot_size else rule.order_up_to - position
        quantity += -quantity % point.increment
        if not rule.is_unadjusted:
            quantity = compute_gross_quantity(quantity, source.yield_rate, point.increment)
        if quantity > rule.max_quantity:
            quantity = rule.max_quantity
        if not quantity:
            return
        if isinstance(source, OfferSource):
            quantity = source.minimum if quantity < source.minimum else quantity + -quantity % source.pack_size
            if source.is_irregular or source.capacity is not None:
                if self._ledger.is_journaling and (closure := source.events.find_closure(state.day, point.item)):
                    columns = point.site, point.item, quantity, 0, source.name
                    self._ledger.add_entry("turned_away", *columns, detail=EntryDetail(event=closure.row.label))
                quantity = min(quantity, source.get_remaining_capacity(state.day))
            if quantity and quantity >= source.minimum:
                self._purchasing.add_order(source, quantity)
            return
        state.last_number = number = state.last_number + 1  # `allocate_number`, inlined
        if not rule.is_unadjusted:
            quantity = source.round_up_to_lot(quantity, point.increment)
        if isinstance(source, LaneSource):
            self._transfers.add_order(TransferOrder(number, source, rule.input_points[0], point, quantity))
        else:
            self._production.add_order(WorkOrder(number, source, quantity, state.day, rule.overtime))


def _compute_horizon_position(point: StockPoint, today: int, last_day: int) -> int:
    """Return the inventory position of `point` without the demand due and the supply expected after `last_day`."""
    position = point.position
    for shipment in point.inbound:
        if shipment.estimate_arrival(today) > last_day:
            position -= shipment.quantity
    for line in point.open_order_lines:
        if line.due > last_day:
            position += line.open
    for order in point.pending_orders:
        if isinstance(order, WorkOrder):
            routing, closures = order.routing, order.routing.line.events.filter_known(today)
            start = routing.find_start_day(closures, max(today, order.day), routing.product)
            position -= order.net_quantity if routing.estimate_arrival(start, point.item, today) > last_day else 0
        else:
            start = order.lane.find_start_day(order.lane.blocking_events.filter_known(today), today, point.item)
            position -= order.remaining if order.lane.estimate_arrival(start, point.item, today) > last_day else 0
    for order in point.future_work_orders:
        if order.day > last_day:
            requirements = order.routing.list_requirements(order.remaining)
            position += sum(quantity for component, quantity in requirements if component is point)
    return position


def _sort_downstream_first(rules: list[ReorderRule]) -> list[ReorderRule]:
    """Return `rules` with each before the rules of its input points, and otherwise in table order."""
    indices_by_point = group_by(range(len(rules)), lambda index: rules[index].point)
    predecessors: dict[int, set[int]] = {index: set() for index in range(len(rules))}
    for index, rule in enumerate(rules):
        for upstream in (other for point in rule.input_points for other in indices_by_point.get(point, ())):
            predecessors[upstream].add(index)
    while True:
        sorter = TopologicalSorter(predecessors)
        try:
            sorter.prepare()
            break
        except CycleError as error:  # sites supply each other: the first rule in the table goes first
            predecessors[min(error.args[1])] -= set(error.args[1])
    ready: list[int] = []
    indices = []
    while sorter.is_active():
        for index in sorter.get_ready():
            heappush(ready, index)
        indices.append(heappop(ready))
        sorter.done(indices[-1])
    return [rules[index] for index in indices]
