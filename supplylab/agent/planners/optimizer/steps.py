"""Conversion of a solution to plan steps, and the treatment of work that an earlier plan queued."""

from collections import defaultdict
from collections.abc import Iterator

from supplylab.agent.plan import Step
from supplylab.agent.planners.common.supply_network import SupplyNetwork, assign_step_ids
from supplylab.agent.planners.common.supply_option import SupplyOption
from supplylab.agent.planners.optimizer.formulation import Formulation
from supplylab.agent.planners.optimizer.highs import TOLERANCE
from supplylab.agent.planners.optimizer.multi_day_work import has_lots, is_multi_day
from supplylab.scenarios.scenario import Scenario
from supplylab.scenarios.tables import Offer
from supplylab.scenarios.tables.work_in_progress import NumberedRow
from supplylab.utils.arrays import Floats


def partition_queued_work(
    view: Scenario, network: SupplyNetwork, keep_lots: bool
) -> tuple[dict[SupplyOption, float], list[NumberedRow]]:
    """Return the firm units by option, which belong to a lot or span days, and the rows to cancel.

    Lots are firm only with `keep_lots`, or if a line has a unit in progress.
    """
    firm_quantities = defaultdict[SupplyOption, float](float)
    cancelled: list[NumberedRow] = [*view.reservations, *view.shipments]
    for job in view.runs + view.transfers:
        option = network.get_job_option(job)
        if (has_lots(option) or is_multi_day(option)) and (keep_lots or any(line.progress for line in view.lines)):
            firm_quantities[option] += job.quantity
        else:
            cancelled.append(job)
    return dict(firm_quantities), cancelled


def build_steps(model: Formulation, values: Floats, cancelled: list[NumberedRow]) -> tuple[Step, ...]:
    """Return the steps for the solution `values`: cancellations, supply on the exact days, and all shipments.

    Later shipments are included because a booking keeps the shipping rule from using its quantity.
    """
    today = model.network.view.today
    cancels = [
        Step(id="cancel", day=today, tool="cancel", arguments={"number": job.number}, description="planned afresh")
        for job in cancelled
    ]
    return assign_step_ids([*cancels, *_iter_supply_steps(model, values), *_iter_shipment_steps(model, values)])


def _iter_supply_steps(model: Formulation, values: Floats) -> Iterator[Step]:
    starts = []
    ordered = defaultdict[object, float](float)
    for flow in (flow.slice_before(model.flows.exact_days) for flow in model.starts):
        for day, size in zip(flow.days.tolist(), flow.get_quantities(values).tolist(), strict=True):
            if size > TOLERANCE:
                starts.append((day, model.lines.get_queue_rank(flow.option, day, values), flow.option, size))
    for day, _, option, size in sorted(starts, key=lambda start: start[:2]):
        if quantity := _round_to_feasible(option, day, size, ordered):
            step = option.build_step(model.network.view.today, day, quantity)
            if model.lines.has_overtime(option, day, values):
                step = step.model_copy(update={"arguments": step.arguments | {"overtime": True}})
            yield step


def _round_to_feasible(option: SupplyOption, day: int, size: float, ordered: defaultdict[object, float]) -> float:
    """Round `size` to a valid quantity. Purchases and long units favor rounding up, as later runs depend on them."""
    round_up_fraction = 0.8 if isinstance(option.row, Offer) else 0.5  # of a pack
    if is_multi_day(option):
        round_up_fraction = 0.99
    quantity = option.round_down(size + option.pack_size * round_up_fraction)
    if quantity:
        quantity = max(quantity, option.min_quantity)
    if isinstance(option.row, Offer) and option.capacity:
        week = option.capacity, option.capacity.periods[day]
        quantity = min(quantity, option.round_down(max(0, option.get_remaining_capacity(day) - ordered[week])))
        if quantity < option.min_quantity:
            return 0
        ordered[week] += quantity
    return quantity


def _iter_shipment_steps(model: Formulation, values: Floats) -> Iterator[Step]:
    """Yield the shipment steps. Each line's cumulative quantity is rounded, so that its shipments sum exactly."""
    customers = model.network.catalog.customers
    shipped = defaultdict[object, float](float)
    for line, option, day, size in sorted(model.fulfillment.iter_dispatches(values), key=lambda row: row.day):
        if customers[line.order.customer].partial or model.flows.is_exact:
            totals = shipped[line.order.key], shipped[line.order.key] + size
            before, after = (min(round(total / option.increment) * option.increment, line.quantity) for total in totals)
            shipped[line.order.key] += size
            if (quantity := option.round_down(after - before)) >= max(option.min_quantity, option.pack_size):
                yield option.build_step(model.network.view.today, day, quantity, line.order)
