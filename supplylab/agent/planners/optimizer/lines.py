"""Line hours and setups in the formulation."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from supplylab.agent.planners.common.supply_option import SupplyOption
from supplylab.agent.planners.optimizer.flows import TIE_BREAK_COST, Flow, Flows
from supplylab.agent.planners.optimizer.highs import TOLERANCE, Ints, VariableKind
from supplylab.agent.planners.optimizer.multi_day_work import WorkQueue, is_multi_day
from supplylab.scenarios.tables import Line, Routing
from supplylab.utils.arrays import Floats
from supplylab.utils.grouping import group_by

_MIN_NONZERO = 1e-3  # the smallest quantity or time that the solver distinguishes from 0


def _get_routing(option: SupplyOption) -> Routing:
    assert isinstance(option.row, Routing)
    return option.row


def _get_line_ids(option: SupplyOption) -> list[str]:
    routing = _get_routing(option)
    return [routing.line, routing.crew] if routing.crew else [routing.line]


class LineConstraints:
    """Hours, setups and queue order for `runs`. After the exact days, setup hours are prorated over `lots`."""

    def __init__(self, flows: Flows, runs: list[Flow], queues: list[WorkQueue], lots: Mapping[object, float]) -> None:
        self._flows, self._program = flows, flows.program
        lines = flows.network.catalog.lines
        self._hours: dict[str, Ints] = {}
        self._idle: dict[str, Ints] = {}
        self._overtime: dict[str, Ints] = {}
        self._limits: dict[str, Floats] = {}
        self._setups: dict[Routing, Ints] = {}
        # These have one column for the start of each day, and one for the end of the last day.
        self._states: dict[Routing, Ints] = {}  # whether the line is set up for the routing
        self._progress: dict[Routing, Ints] = {}  # hours worked on an unfinished unit, plus setup hours
        self._unfinished: dict[Routing, Ints] = {}  # whether a run is unfinished
        for line in dict.fromkeys(line for run in runs for line in _get_line_ids(run.option)):
            self._add_hours(lines[line])
        for run in runs:
            option, line_ids = run.option, _get_line_ids(run.option)
            usage = option.usage + option.setup_usage / lots.get(option.row, math.inf) * (run.days >= flows.exact_days)
            for line in line_ids:
                self._program.add_entries(self._hours[line][run.days], run.columns, usage * run.scale)
            if is_multi_day(option) or lines[line_ids[0]].progress is not None:
                self._add_progress(lines[line_ids[0]], option)
        for line, line_runs in group_by(runs, lambda run: _get_routing(run.option).line).items():
            if any(run.option.fixed_cost or run.option.setup_usage for run in line_runs):
                self._add_setups(lines[line], line_runs)
            for queue in queues:
                if queue.is_order_enforced and _get_routing(queue.option).line == line:
                    self._enforce_queue_order(lines[line], queue, [run for run in line_runs if run is not queue.work])

    def get_queue_rank(self, option: SupplyOption, day: int, values: Floats) -> int:
        """Return a run's sort key on `day`: first if it continues the previous day, last if it continues the next."""
        if not isinstance(row := option.row, Routing):
            return 0
        if row in self._unfinished and values[self._unfinished[row][day + 1]] > 0.5:
            return 2
        if row not in self._states:
            return 0
        is_carried_in, is_carried_out = values[self._states[row][day : day + 2]] > 0.5
        return -1 if is_carried_in and values[self._setups[row][day]] < 0.5 else int(is_carried_out)

    def has_overtime(self, option: SupplyOption, day: int, values: Floats) -> bool:
        """Return whether the line or crew of `option` works overtime on `day` in the solution `values`."""
        lines = _get_line_ids(option) if isinstance(option.row, Routing) else ()
        return any(values[self._overtime[line][day]] > TOLERANCE for line in lines if line in self._overtime)

    def _add_hours(self, line: Line) -> None:
        flows, program = self._flows, self._program
        regular, overtime_hours = (flows.network.get_line_capacity(line, overtime).limits for overtime in (False, True))
        self._hours[line.id] = rows = program.add_rows(flows.day_count, regular, regular)
        self._idle[line.id] = program.add_columns(np.zeros(flows.day_count))
        self._limits[line.id] = regular + overtime_hours
        program.add_entries(rows, self._idle[line.id])
        if line.overtime_hours:
            costs = line.overtime_cost * flows.scored_mask
            self._overtime[line.id] = program.add_columns(costs, overtime_hours, aux_cost=TIE_BREAK_COST)
            program.add_entries(rows, self._overtime[line.id], -1)

    def _add_progress(self, line: Line, option: SupplyOption) -> None:
        """Track the hours worked on an unfinished unit or setup, so that either can span days."""
        program, day_count = self._program, self._flows.day_count
        opening_hours = option.setup_usage
        if line.progress and line.set_up_for == option.item:
            opening_hours += line.progress
        max_hours = max(opening_hours, option.setup_usage + option.usage * option.increment)
        progress = program.add_columns(np.zeros(day_count + 1), [opening_hours] + [max_hours] * day_count)
        self._progress[_get_routing(option)] = progress
        if not self._flows.is_lower_bound:
            program.add_inequality(-opening_hours, (progress[:1], -1))
            program.add_inequality(0, (progress[1:][~option.is_open], 1), (progress[:-1][~option.is_open], -1))
        for line_id in _get_line_ids(option):
            program.add_entries(self._hours[line_id], progress[1:])
            program.add_entries(self._hours[line_id], progress[:-1], -1)

    def _add_setups(self, line: Line, runs: list[Flow]) -> None:
        flows, program = self._flows, self._program
        days = np.arange(flows.exact_days)
        carries_over = not line.daily_setup or any(run.option.row in self._progress for run in runs)
        runs = [run for run in runs if carries_over or run.option.fixed_cost or run.option.setup_usage]
        for run in (run.slice_before(len(days)) for run in runs):
            option, routing = run.option, _get_routing(run.option)
            setups = flows.add_indicators(option.fixed_cost * flows.scored_mask[days], option.is_open[days])
            self._setups[routing] = setups
            for line_id in _get_line_ids(option):
                program.add_entries(self._hours[line_id][days], setups, option.setup_usage)
            hours = self._limits[line.id][run.days]
            if not carries_over:
                hours = hours - option.setup_usage
            if routing in self._progress:
                hours = hours + (option.setup_usage + option.usage * option.increment)
            limits = np.minimum(run.upper_bounds, hours.clip(0) / option.usage) if option.usage else run.upper_bounds
            indicators = [setups, self._add_setup_carryover(line, routing)] if carries_over else [setups]
            flows.link_indicators(replace(run, upper_bounds=limits), *(columns[run.days] for columns in indicators))
            if carries_over and not (routing in self._progress or flows.is_lower_bound):
                # A setup requires some output.
                output_rows = program.add_inequality(0, (setups, max(option.increment, _MIN_NONZERO)))
                program.add_entries(output_rows[run.days], run.columns, -run.scale)
        if carries_over:
            self._limit_setup_carryover([_get_routing(run.option) for run in runs])

    def _add_setup_carryover(self, line: Line, routing: Routing) -> Ints:
        program, day_count = self._program, self._flows.exact_days
        can_carry_over = not line.daily_setup or routing in self._progress
        kind = VariableKind.BINARY if day_count > 1 else VariableKind.REAL
        carryovers = program.add_columns(np.zeros(day_count), can_carry_over, kind)
        states = np.append(program.add_columns([0], line.set_up_for == routing.item), carryovers)
        self._states[routing] = states
        program.add_inequality(0, (states[1:], 1), (states[:-1], -1), (self._setups[routing], -1))
        return states

    def _limit_setup_carryover(self, routings: list[Routing]) -> None:
        program = self._program
        program.add_inequality(1, *((self._states[routing][1:], 1) for routing in routings))
        has_setup = program.add_columns(np.zeros(self._flows.exact_days), 1)
        for routing in routings:
            states, setups = self._states[routing], self._setups[routing]
            program.add_inequality(0, (setups, 1), (has_setup, -1))
            # To start and end a day on one item, the line must make nothing else or repeat that setup.
            program.add_inequality(2, (states[:-1], 1), (states[1:], 1), (setups, -1), (has_setup, 1))

    def _enforce_queue_order(self, line: Line, queue: WorkQueue, other_runs: list[Flow]) -> None:
        """Let a run stay unfinished only if it exhausted the day's hours, and put it first on the next day."""
        program, day_count = self._program, self._flows.day_count
        option, routing = queue.option, _get_routing(queue.option)
        limit = self._limits[line.id]
        setup_hours, unit_hours = option.setup_usage, option.usage * option.increment
        initial = program.add_columns([0], 0)
        ends_open = program.add_columns(np.zeros(day_count), 1, VariableKind.BINARY)
        self._unfinished[routing] = np.append(initial, ends_open)
        starts_open = self._unfinished[routing][:-1]
        has_output = program.add_columns(np.zeros(day_count), option.is_open, VariableKind.BINARY)
        self._flows.link_indicators(queue.work, has_output[queue.work.days])
        output_rows = program.add_inequality(0, (has_output, max(option.increment, _MIN_NONZERO)))
        program.add_entries(output_rows[queue.work.days], queue.work.columns, -queue.work.scale)
        max_queued = queue.work.upper_bounds.max(initial=0) + option.min_quantity
        program.add_inequality(0, (queue.queued_columns, 1), (ends_open, -max_queued))
        program.add_inequality(0, (queue.queued_columns, -1), (ends_open, max(option.increment, _MIN_NONZERO)))
        for site_item, quantity_per in option.inputs:
            stock = ((layer, -1) for layer in self._flows.stock[site_item])
            program.add_inequality(0, (ends_open, quantity_per * option.increment), *stock)
        # Hours that are too few for another unit are idle, unless a unit takes longer than the day.
        unit_fits = unit_hours <= limit
        idle, wasted = self._idle[line.id], unit_fits * max(0, unit_hours - _MIN_NONZERO)
        program.add_inequality(limit, (idle, 1), (ends_open, limit * option.is_open), (has_output, -wasted))
        for run in other_runs:
            rows = program.add_inequality(2 * run.upper_bounds, (run.columns, run.scale))
            program.add_entries(rows, ends_open[run.days], run.upper_bounds)
            program.add_entries(rows, starts_open[run.days], run.upper_bounds)
        if routing in self._states:
            setups, states = self._setups[routing], self._states[routing]
            program.add_inequality(0, (setups, 1), (has_output, -1), (ends_open, -1))
            program.add_inequality(2, (setups, 1), (states[:-1], 1), (starts_open, 1))
            program.add_inequality(0, (ends_open, 1), (states[1:], -1), (has_output, -float(line.daily_setup)))
        if routing in self._progress:
            progress = self._progress[routing][1:]
            program.add_inequality(setup_hours, (progress, 1), (ends_open, -max(0, unit_hours - _MIN_NONZERO)))
            program.add_inequality(setup_hours + unit_hours, (progress, 1), (has_output, unit_hours * unit_fits))
            program.add_inequality(-setup_hours, (progress, -1), (ends_open, -setup_hours))
            program.add_inequality(0, (progress, -1), (has_output, setup_hours))
            program.add_inequality(0, (starts_open, 1), (has_output, -1), (ends_open, -1))
            if line.daily_setup and routing in self._states:  # a setup carries over only with a unit in progress
                program.add_inequality(0, (self._states[routing][1:], 1), (ends_open, -1))
                program.add_inequality(1, (self._states[routing][1:], 1), (has_output, unit_fits))
