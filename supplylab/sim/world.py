"""One replication of a scenario: wires the engine's components together, and runs the phases of each day."""

from collections.abc import Callable, Generator
from itertools import islice

import simpy

from supplylab.scenarios.resolution import ResolvedScenario, resolve_scenario
from supplylab.scenarios.scenario import Scenario
from supplylab.sim.engine.allocation_queue import AllocationQueue
from supplylab.sim.engine.clock import Clock, Phase
from supplylab.sim.engine.demand import DemandStream
from supplylab.sim.engine.disruptions import Disruptions
from supplylab.sim.engine.fulfillment import Fulfillment
from supplylab.sim.engine.initial_state import InitialStateLoader
from supplylab.sim.engine.network import Network
from supplylab.sim.engine.order_book import OrderBook
from supplylab.sim.engine.period_costs import PeriodCosts
from supplylab.sim.engine.production import Production
from supplylab.sim.engine.purchasing import Purchasing
from supplylab.sim.engine.replan_trigger import ReplanTrigger
from supplylab.sim.engine.replenishment import Replenishment
from supplylab.sim.engine.review_queue import ReviewQueue
from supplylab.sim.engine.state import RunState
from supplylab.sim.engine.stock_counter import StockCounter
from supplylab.sim.engine.stock_losses import StockLosses
from supplylab.sim.engine.transfers import Transfers
from supplylab.sim.engine.transit import Transit
from supplylab.sim.events import Timeline
from supplylab.sim.ledger import Ledger
from supplylab.sim.random_streams import Sampler
from supplylab.sim.scores import Outcome, build_outcome


class World:
    """The simulation of `scenario`, with random values from `sampler`.

    With `journal`, the ledger keeps every entry, and also the end-of-day stock unless `stock_history` is false.
    Each component receives only the components that it calls, all of which are constructed before it.
    """

    def __init__(
        self,
        scenario: Scenario | ResolvedScenario,
        sampler: Sampler,
        *,
        journal: bool = False,
        stock_history: bool = True,
    ) -> None:
        resolved = resolve_scenario(scenario)
        self.scenario = scenario = resolved.scenario
        self.catalog, self.items = resolved.catalog, resolved.items
        self.state = state = RunState(scenario)
        self.end, self.is_finished = state.end, False
        self.timeline = Timeline(scenario, sampler)
        self.ledger = ledger = Ledger(state, state.scored_days, journal)
        self._clock = clock = Clock(state.day)
        self.network = network = Network(self.catalog, self.timeline, sampler, range(state.day, scenario.days))

        self.replan_trigger = trigger = ReplanTrigger(state, clock, scenario.failures)
        self.review_queue = reviews = ReviewQueue()
        allocations = AllocationQueue()
        self.stock_counter = counter = StockCounter(state, ledger, self.catalog, has_history=journal and stock_history)
        self.order_book = book = OrderBook(state, ledger, trigger, reviews, allocations, counter)
        self.stock_losses = losses = StockLosses(state, ledger, reviews, counter, book)
        self.transit = transit = Transit(state, ledger, clock, allocations, counter, book, losses)
        self.purchasing = Purchasing(state, ledger, losses, transit)
        self.production = Production(state, ledger, reviews, counter, losses, transit)
        self.transfers = Transfers(state, ledger, reviews, counter, losses, transit)
        self.fulfillment = Fulfillment(state, ledger, trigger, reviews, allocations, counter, book, transit)
        supply = self.purchasing, self.production, self.transfers
        self.replenishment = Replenishment(state, ledger, network, reviews, *supply, tuple(scenario.rules))
        self.demand_stream = demand = DemandStream(resolved, ledger, network, allocations)
        self.period_costs = PeriodCosts(state, ledger, network, book, transit)

        self.fulfillment.set_rule(scenario.shipping_rule)
        loader = InitialStateLoader(state, ledger, network, counter, book, transit)
        loader.load_stock(scenario, losses)
        loader.load_supply_orders(scenario, self.production, self.transfers)
        loader.load_customer_orders(scenario, islice(demand.lines, demand.initial_line_count))
        clock.call_at(max(state.day, scenario.warmup), Phase.DAY_START, self.period_costs.open_period)
        Disruptions(state, ledger, clock, network, trigger, losses, transit).schedule_events()
        self._process = clock.process(self._simulate_days())

    @property
    def day(self) -> int:
        """The current simulation day."""
        return self.state.day

    def run_simulation(self, decision_callback: Callable[[], None] | None = None) -> Outcome:
        """Simulate the remaining days, and return the outcome. Without `decision_callback`, only the rules act."""
        if decision_callback:
            self.replan_trigger.set_callback(decision_callback)
        self._clock.run(self._process)
        failed_steps = len(self.replan_trigger.failures) - len(self.scenario.failures)
        stock_values = self.period_costs.opening_value, self.period_costs.closing_value
        return build_outcome(self.ledger, self.stock_counter.stock_history, *stock_values, failed_steps)

    def run_to(self, day: int, phase: float = Phase.DECIDE) -> None:
        """Simulate up to the start of `phase` on `day`. Operations may be called at the start of Decide."""
        if self._clock.now < day + phase:
            self._clock.run(day + phase)

    def _simulate_days(self) -> Generator[simpy.Event]:
        """Run each day from the rule review to the close. Events, arrivals and decisions are earlier SimPy events."""
        state, clock, reviews, book = self.state, self._clock, self.review_queue, self.order_book
        production, transfers, demand, costs = self.production, self.transfers, self.demand_stream, self.period_costs
        replenishment, fulfillment = self.replenishment, self.fulfillment
        warmup, last_day = self.scenario.warmup, self.scenario.days - 1
        expiring, is_counting = self.stock_losses.expiring, self.stock_counter.is_enabled
        line_counts, lines, deadlines = demand.daily_line_counts, demand.lines, book.deadlines
        yield simpy.Timeout(clock, Phase.WORK)
        for day in range(state.day, state.end):
            if reviews.due_ranks:
                replenishment.review_rules()
            while production.queues or transfers.queues:
                state.has_stock_moved = False
                if production.queues:
                    production.process_queues()
                if transfers.queues:
                    transfers.process_queues()
                if not state.has_stock_moved:
                    break
            if line_count := line_counts[day]:
                book.receive_lines(islice(lines, line_count))
            fulfillment.ship_orders()
            if deadlines and day in deadlines:
                book.mark_lost(deadlines.pop(day))
            if expiring and day in expiring:
                self.stock_losses.expire_lots()
            if is_counting:
                self.stock_counter.count_stock()
            if day >= last_day:
                if day == last_day:
                    costs.close_period(self.stock_counter.overflow_cost)
                if day + 1 == state.end or not costs.has_backorders():
                    costs.close_run()
                    self.is_finished = True
                    return
                if day + 1 == len(line_counts):
                    demand.sample_until(state.end)
                    lines = demand.lines
            state.day = day + 1
            if day >= warmup:
                state.scored_days_remaining -= 1.0
            if production.released:
                production.enqueue_released()
            yield simpy.Timeout(clock, 1.0)
