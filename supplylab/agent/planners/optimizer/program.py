"""A sparse mixed-integer program, built from arrays."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from supplylab.agent.planners.optimizer.highs import Ints, VariableKind, broadcast_floats
from supplylab.agent.planners.optimizer.search import Solver


class Program:
    """A minimization program in which every column is non-negative."""

    def __init__(self) -> None:
        self.constant = 0.0
        self.column_count = self.row_count = self.binary_count = 0
        self._columns: list[tuple[Any, ...]] = []
        self._rows: list[tuple[Any, ...]] = []
        self._entries: list[tuple[Any, ...]] = []

    def add_columns(
        self,
        cost: ArrayLike,
        upper: ArrayLike = np.inf,
        kind: VariableKind = VariableKind.REAL,
        aux_cost: ArrayLike = 0,
    ) -> Ints:
        """Add one column per entry of `cost`, and return their indices. `aux_cost` is optimized but not reported."""
        count = np.size(cost)
        self._columns.append(tuple(broadcast_floats(values, count) for values in (cost, aux_cost, upper, kind)))
        self.column_count += count
        if kind == VariableKind.BINARY:
            self.binary_count += count
        return np.arange(self.column_count - count, self.column_count)

    def add_rows(self, count: int, lower: ArrayLike = -np.inf, upper: ArrayLike = np.inf) -> Ints:
        """Add `count` rows bounded by `lower` and `upper`, and return their indices."""
        self._rows.append((broadcast_floats(lower, count), broadcast_floats(upper, count)))
        self.row_count += count
        return np.arange(self.row_count - count, self.row_count)

    def add_entries(self, rows: Ints, columns: Ints, values: ArrayLike = 1) -> None:
        """Set the coefficient of each of `columns` in the corresponding one of `rows`. Duplicate entries are summed."""
        self._entries.append((rows, columns, broadcast_floats(values, len(rows))))

    def add_inequality(self, upper: ArrayLike, *terms: tuple[Ints, ArrayLike]) -> Ints:
        """Add and return rows in which `terms`, each columns and their coefficients, sum to at most `upper`."""
        rows = self.add_rows(len(terms[0][0]), upper=upper)
        for columns, factors in terms:
            self.add_entries(rows, columns, factors)
        return rows

    def add_balance(self, inflow: ArrayLike, *layers: Ints) -> Ints:
        """Add and return daily rows in which the increase in `layers`, which are end-of-day levels, equals `inflow`."""
        rows = self.add_rows(len(layers[0]), inflow, inflow)
        for layer in layers:
            self.add_entries(rows, layer)
            self.add_entries(rows[1:], layer[:-1], -1)
        return rows

    def build_solver(self, *, use_aux_costs: bool = True) -> Solver:
        """Load the program into a solver. Raise `NoSolutionError` if a coefficient is too large."""
        dummy = self.add_columns([0], 0)  # HiGHS treats an empty program as an error
        self.add_entries(self.add_rows(1), dummy)
        columns, rows, entries = map(_concatenate_blocks, (self._columns, self._rows, self._entries))
        columns[1] *= use_aux_costs
        return Solver(self.constant, columns, rows, entries)


def _concatenate_blocks(blocks: list[tuple[Any, ...]]) -> list[Any]:
    return [np.concatenate(values) for values in zip(*blocks, strict=True)]
