"""The HiGHS adapter: a loaded program, and the single solves from which searches are built."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, cast

import highspy
import numpy as np
from numpy.typing import ArrayLike, NDArray

from supplylab.errors import PlannerError
from supplylab.utils.arrays import Floats

Ints = NDArray[np.intp]
TOLERANCE = 1e-6
OPTIMALITY_GAP = 1e-4  # the relative gap at which a solution counts as optimal


class NoSolutionError(PlannerError):
    """The solver found no solution. Every program here is feasible, so the cause is bad scaling."""

    def __str__(self) -> str:
        return f"the solver found no solution ({self.args[0]})"


class VariableKind(IntEnum):
    """The integrality of a column, in increasing order of its effect on the cost."""

    REAL = 0
    COUNT = 1  # integer, but so large that rounding hardly changes the cost
    PACKS = 2
    BINARY = 3


@dataclass(frozen=True)
class Solution:
    """Column `values` with their `cost`, which excludes auxiliary costs, and a lower `bound` on any solution's cost."""

    values: Floats
    cost: float
    bound: float

    @property
    def gap(self) -> float:
        """The relative optimality gap."""
        return (self.cost - self.bound) / max(abs(self.cost), 1)


class Highs:
    """A program loaded into HiGHS. It uses one thread, so that results are the same on every machine."""

    def __init__(self, constant: float, columns: list[Any], rows: list[Any], entries: list[Any]) -> None:
        self._constant = constant
        self._cost, self._aux_cost, self._upper, self._kind = columns
        self._binaries = np.flatnonzero(self._kind == VariableKind.BINARY)
        row_count, column_count = len(rows[0]), len(self._cost)
        positions, position_indices = np.unique(entries[1] * row_count + entries[0], return_inverse=True)
        starts = np.searchsorted(positions // row_count, np.arange(column_count)).astype(np.int32)
        matrix = starts, (positions % row_count).astype(np.int32), np.bincount(position_indices, entries[2])
        self._highs = cast(Any, highspy).Highs()  # its own annotations are incomplete
        self._set_options(output_flag=False, threads=1, mip_rel_gap=OPTIMALITY_GAP)
        sizes = column_count, row_count, len(positions), highspy.MatrixFormat.kColwise, highspy.ObjSense.kMinimize
        limits = np.zeros(column_count), self._upper, *rows
        integrality = np.zeros(column_count, np.int32)
        status = self._highs.passModel(*sizes, constant, self._cost + self._aux_cost, *limits, *matrix, integrality)
        if status == highspy.HighsStatus.kError:
            raise NoSolutionError("a quantity is too large for it")

    def solve_relaxation(self) -> Solution:
        """Solve the linear relaxation. Raise `NoSolutionError` if that fails."""
        return self._solve_program(np.zeros(len(self._cost), bool))

    def _reset_solver(self) -> None:
        self._set_bounds(np.arange(len(self._cost)), 0, self._upper)
        self._highs.clearSolver()
        self._set_options(presolve="choose", mip_rel_gap=OPTIMALITY_GAP, mip_allow_restart=True)
        self._set_round_limit(math.inf, [])

    def _set_costs(self, columns: Ints, costs: Floats) -> None:
        self._highs.changeColsCost(len(columns), columns.astype(np.int32), costs)

    def _solve_with_fixed(self, columns: Ints, value: int) -> Solution | None:
        self._set_bounds(columns, value, value)
        self._highs.run()
        return self._read_solution(False) if self._is_optimal() else None

    def _polish_solution(self, solution: Solution, is_integer: NDArray[np.bool_]) -> Solution:
        """Fix the integer columns and solve again, to remove errors of about 1e-6 that the simulation would count."""
        rounded = solution.values[is_integer].round()
        self._set_bounds(np.flatnonzero(is_integer), rounded, rounded)
        self._run_solver(np.zeros_like(is_integer))
        return self._read_solution(False) if self._is_optimal() else solution

    def _set_round_limit(self, max_rounds: float, bounds: list[float]) -> None:
        """Stop after `max_rounds` interrupt checks, which are deterministic, and append each dual bound to `bounds`."""

        def handle_interrupt(event: Any) -> None:
            bounds.append(event.data_out.mip_dual_bound)
            event.interrupt(len(bounds) > max_rounds)

        self._highs.cbMipInterrupt.clear()
        self._highs.cbMipInterrupt.subscribe(handle_interrupt)

    def _is_optimal(self) -> bool:
        return bool(self._highs.getModelStatus() == highspy.HighsModelStatus.kOptimal)

    def _set_options(self, **options: object) -> None:
        for name, value in options.items():
            self._highs.setOptionValue(name, value)

    def _set_bounds(self, columns: Ints, lower: ArrayLike, upper: ArrayLike) -> None:
        count = len(columns)
        bounds = broadcast_floats(lower, count), broadcast_floats(upper, count)
        self._highs.changeColsBounds(count, columns.astype(np.int32), *bounds)

    def _run_solver(self, is_integer: NDArray[np.bool_], start: Solution | None = None) -> None:
        all_columns = np.arange(len(is_integer), dtype=np.int32)
        self._highs.changeColsIntegrality(len(all_columns), all_columns, is_integer.astype(np.uint8))
        if start:
            self._highs.setSolution(len(all_columns), all_columns, start.values)
        self._run_in_thread(self._highs.run)

    def _run_in_thread[T](self, work: Callable[[], T]) -> T:
        # Python handles Ctrl-C only on its main thread, and not while that thread is inside HiGHS.
        # HiGHS also refuses `threads=1` on a thread where other code has run it with more.
        executor = ThreadPoolExecutor(1)
        try:
            return executor.submit(work).result()
        except KeyboardInterrupt:
            self._set_options(time_limit=0.0)
            raise
        finally:
            executor.shutdown(wait=False)

    def _solve_program(self, is_integer: NDArray[np.bool_], start: Solution | None = None) -> Solution:
        self._run_solver(is_integer, start)
        return self._read_solution(bool(is_integer.any()))

    def _read_solution(self, is_mip: bool) -> Solution:
        info = self._highs.getInfo()
        # With quantities in the millions, rounding alone can put an optimum outside HiGHS's absolute tolerance.
        if not self._is_optimal() and info.primal_solution_status != highspy.SolutionStatus.kSolutionStatusFeasible:
            raise NoSolutionError(self._highs.modelStatusToString(self._highs.getModelStatus()))
        values = np.array(self._highs.getSolution().col_value)
        bound = info.mip_dual_bound if is_mip else info.objective_function_value
        return Solution(values, self._constant + float(self._cost @ values), float(bound))


def broadcast_floats(values: ArrayLike, count: int) -> Floats:
    """Return `values` as a float array, repeating a scalar `count` times."""
    return np.asarray(values, dtype=float) if np.ndim(values) else np.full(count, values, dtype=float)
