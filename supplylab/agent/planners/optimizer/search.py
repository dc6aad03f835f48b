"""Heuristics that find integer solutions and lower bounds within a fixed amount of work."""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np

from supplylab.agent.planners.optimizer.highs import (
    OPTIMALITY_GAP,
    TOLERANCE,
    Highs,
    Ints,
    NoSolutionError,
    Solution,
    VariableKind,
)
from supplylab.utils.arrays import Floats

SEARCH_WORK_LIMIT = 600_000  # nodes times columns for one search: several seconds
SHORT_SEARCH_FRACTION = 0.05  # of the work limit, for a search that may run at every review
BOUND_SEARCH_FRACTION = 0.7  # of the work limit, for each search of a bound
MAX_SMALL_COLUMNS = 4_000
MAX_FAST_ROOT_COLUMNS = 1_500  # up to which the root node, which the node limit does not bound, is fast
MAX_CUT_ROUNDS = 20  # for the bound of a program that is not small
MAX_BINARIES = 2_500  # above which no search is run
MAX_COLD_START_BINARIES = 200  # that a search handles without an initial solution
MAX_ACCEPTABLE_GAP = 0.1  # above which a solution may be poor
MAX_INTERRUPT_CHECKS = 100  # for a search that is restricted to the binaries set by a dive
SLOPE_SCALING_ROUNDS = 10
DIVE_BATCH_FRACTION = 0.1  # of the fractional binaries, which a fast dive fixes at once
_RESOLVE_OPTIONS = {"presolve": "off", "simplex_dual_edge_weight_strategy": 1}  # measured fastest for small re-solves
_HEURISTICS = "feasibility_jump", "rins", "rens", "root_reduced_cost"


class Solver(Highs):
    """Searches that are limited by node and round counts, never by time, so that they are deterministic."""

    def compute_bound(self) -> float:
        """Return a lower bound on the cost. Packs are integer too if the search over the binaries completes."""
        is_small = len(self._cost) <= MAX_SMALL_COLUMNS
        bounds = [self.solve_relaxation().bound]
        self._set_options(mip_max_nodes=self._compute_node_limit(BOUND_SEARCH_FRACTION))
        if not is_small:  # the first cut rounds give most of the gain, and no solution is needed
            self._set_options(mip_heuristic_effort=0.0, **{f"mip_heuristic_run_{name}": False for name in _HEURISTICS})
            self._set_round_limit(MAX_CUT_ROUNDS, bounds)
        kinds = [VariableKind.BINARY, VariableKind.PACKS] if is_small else [VariableKind.BINARY]
        for kind in kinds:
            if 0 < np.sum(self._kind == kind) <= MAX_BINARIES and self._is_optimal():
                self._run_solver(self._kind >= kind)
                bounds.append(self._highs.getInfo().mip_dual_bound)
        return max(bounds)

    def find_best_solution(self, effort: float = 1) -> Solution:
        """Return the best integer solution found with `effort` times `SEARCH_WORK_LIMIT`, or raise `NoSolutionError`.

        With many binaries a tree search alone finds little, so rounding runs first.
        """
        self._set_options(mip_max_nodes=self._compute_node_limit(effort))
        has_fast_root = effort == 1 and len(self._cost) <= MAX_FAST_ROOT_COLUMNS
        is_searchable = has_fast_root or len(self._binaries) <= MAX_COLD_START_BINARIES
        best = None
        if len(self._binaries) > MAX_COLD_START_BINARIES * math.sqrt(effort):
            try:
                best = self._round_relaxation()
            except NoSolutionError:
                if not is_searchable:
                    raise
            if best and (not is_searchable or best.gap <= (OPTIMALITY_GAP if effort == 1 else MAX_ACCEPTABLE_GAP)):
                return best
            self._reset_solver()
        if best:
            with suppress(NoSolutionError):
                best = _select_better_solution(best, self._search_tree(start=best))
        elif (best := self._search_tree()).gap > MAX_ACCEPTABLE_GAP:
            with suppress(NoSolutionError):
                best = _select_better_solution(best, self._round_relaxation())
        return best

    def _search_tree(self, start: Solution | None = None) -> Solution:
        """Run branch and bound on the binaries first, as the other integer columns would slow it down."""
        is_binary, is_integer = self._kind == VariableKind.BINARY, self._kind != VariableKind.REAL
        partial = self._solve_program(is_binary, start)
        best, bound = partial, partial.bound
        if not _is_integral(partial.values[is_integer]):
            unused = np.flatnonzero(is_binary & (partial.values < 0.5))
            self._set_bounds(unused, 0, 0)
            best = self._solve_program(is_integer)
            # Integer counts may favor other binaries.
            if best.cost - partial.cost > 10 * OPTIMALITY_GAP * abs(partial.cost):
                self._set_bounds(unused, 0, self._upper[unused])
                best = self._solve_program(is_integer, start=best)
                bound = max(bound, best.bound)
        return replace(self._polish_solution(best, is_integer), bound=bound)

    def _round_relaxation(self) -> Solution:
        """Return a heuristic solution: consolidate lots, fix the other binaries, then make the counts integer."""
        binaries, is_integer = self._binaries, self._kind != VariableKind.REAL
        self._reset_solver()
        relaxed = self.solve_relaxation()
        self._set_options(**_RESOLVE_OPTIONS)
        dived = self._run_in_thread(lambda: self._fix_binaries(self._apply_slope_scaling(relaxed), DIVE_BATCH_FRACTION))
        if not dived:
            raise NoSolutionError("its fixed binary variables conflict")
        fixed_values = dived.values[binaries].round()
        self._reset_solver()
        self._set_bounds(binaries, fixed_values, fixed_values)
        self._set_options(mip_rel_gap=10 * OPTIMALITY_GAP, mip_allow_restart=False)
        start = None
        with suppress(NoSolutionError):  # a lot may be infeasible in whole units
            self._set_round_limit(MAX_INTERRUPT_CHECKS, [])
            start = self._solve_program(is_integer)
        self._set_bounds(binaries, 0, fixed_values)  # some no longer justify their cost
        self._set_round_limit(MAX_INTERRUPT_CHECKS, [])
        return replace(self._polish_solution(self._solve_program(is_integer, start), is_integer), bound=relaxed.bound)

    def _apply_slope_scaling(self, solution: Solution) -> Solution:
        """Consolidate the starts of the relaxed `solution` by slope scaling.

        The relaxation pays only the used fraction of a fixed cost, so it starts a little on every day. Each round
        reprices a binary so that its previous fraction would pay the whole cost.
        """
        binaries, costs = self._binaries, self._cost[self._binaries]
        if not (is_paid := costs > 0).any():
            return solution
        # A free binary must not replace a paid one.
        prices = full_costs = np.where(is_paid, costs, costs[is_paid].min())
        for _ in range(SLOPE_SCALING_ROUNDS):
            fractions = solution.values[binaries]
            prices = np.where(fractions > TOLERANCE, full_costs / np.maximum(fractions, 1e-3), prices)
            self._set_costs(binaries, prices)
            solution = self.solve_relaxation()
        self._set_costs(binaries, costs + self._aux_cost[binaries])
        self._fix_feasible_binaries(binaries[is_paid & (solution.values[binaries] > TOLERANCE)])
        return self.solve_relaxation()

    def _fix_feasible_binaries(self, binaries: Ints) -> None:
        """Fix to 1 as many of `binaries` as are feasible together, by bisection."""
        if not self._solve_with_fixed(binaries, 1):
            self._set_bounds(binaries, 0, self._upper[binaries])
            if len(binaries) > 1:
                for half in np.array_split(binaries, 2):
                    self._fix_feasible_binaries(half)

    def solve_by_diving(self) -> Solution:
        """Fix one binary at a time to the value with the cheaper relaxation. Counts stay fractional."""
        return self._run_in_thread(self._run_dive)  # one thread for all solves: one per solve measured 20% slower

    def _run_dive(self) -> Solution:
        self._set_options(**_RESOLVE_OPTIONS)
        try:
            solution = self.solve_relaxation()
        except NoSolutionError:  # presolve handles worse scaling
            return self._search_binaries()
        return self._fix_binaries(solution) or self._search_binaries()

    def _fix_binaries(self, solution: Solution, batch_fraction: float = 0) -> Solution | None:
        """Dive from `solution`.

        Return None if both values of a binary are infeasible, as for a lot that does not fit.
        """
        binaries = self._binaries
        while (fractional := binaries[np.abs(solution.values[binaries] - 0.5) < 0.5 - 1e-9]).size:
            ranked = fractional[np.argsort(-solution.values[fractional], kind="stable")]
            if batch_solution := self._fix_batch(ranked[: int(batch_fraction * len(fractional))], solution):
                solution = batch_solution
                continue
            column = ranked[:1]
            solutions = {value: trial for value in (0, 1) if (trial := self._solve_with_fixed(column, value))}
            if not solutions:
                return None
            value = min(solutions, key=lambda value: solutions[value].bound)
            self._set_bounds(column, value, value)
            solution, binaries = solutions[value], binaries[binaries != column]
        return solution

    def _fix_batch(self, binaries: Ints, previous: Solution) -> Solution | None:
        """Fix `binaries` to 1, halving the batch until the cost rises by little more than their own fixed costs."""
        while len(binaries) > 1:
            tolerance = len(binaries) * OPTIMALITY_GAP * abs(previous.cost)
            max_increase = self._cost[binaries] @ (1 - previous.values[binaries]) + tolerance
            if (trial := self._solve_with_fixed(binaries, 1)) and trial.bound - previous.bound <= max_increase:
                return trial
            self._set_bounds(binaries, 0, self._upper[binaries])
            binaries = binaries[: len(binaries) // 2]
        return None

    def _search_binaries(self) -> Solution:
        """Free all binaries and run a short tree search, which can backtrack where a dive cannot."""
        is_binary = self._kind == VariableKind.BINARY
        self._set_bounds(self._binaries, 0, self._upper[is_binary])
        self._highs.clearSolver()
        self._set_options(presolve="choose", mip_max_nodes=self._compute_node_limit(SHORT_SEARCH_FRACTION))
        return self._polish_solution(self._solve_program(is_binary), is_binary)

    def _compute_node_limit(self, effort: float) -> int:
        return max(1, int(effort * SEARCH_WORK_LIMIT / len(self._cost)))


def _select_better_solution(first: Solution, second: Solution) -> Solution:
    return replace(min(first, second, key=lambda solution: solution.cost), bound=max(first.bound, second.bound))


def _is_integral(values: Floats) -> bool:
    return bool(np.all(np.abs(values - values.round()) < TOLERANCE))
