"""Pattern search over reorder policies, on dry runs with common random numbers."""

from collections.abc import Callable, Iterator
from itertools import combinations

from supplylab.agent.planners.tuned.policies import ReorderPolicy
from supplylab.scenarios.tables import Rule
from supplylab.utils.grouping import group_by

Rules = tuple[Rule, ...]
SearchMove = list[tuple[int, str, int]]  # policy index, level name and direction
STEP_SCALES = (1, 0.5, 0.25, 0.125)  # multiples of a policy's `step_sizes`
MAX_PAIRED_LEVELS = 6  # up to this many levels, pairs of levels are also moved


def build_rules(policies: list[ReorderPolicy]) -> Rules:
    """Return the rules of all `policies`, in order."""
    return tuple(rule for policy in policies for rule in policy.iter_rules())


def optimize_policies(
    policies: list[ReorderPolicy], compute_cost: Callable[[Rules], float], max_trials: int
) -> list[ReorderPolicy]:
    """Return improved `policies`.

    Each move is repeated while it lowers `compute_cost`, for up to `max_trials` trials.
    """
    costs = {build_rules(policies): compute_cost(build_rules(policies))}
    lowest_cost = min(costs.values())
    for scale in STEP_SCALES:
        improved = True
        while improved:
            improved = False
            for move in _iter_moves(policies):
                for direction in (scale, -scale):
                    previous_cost = lowest_cost
                    while len(costs) < max_trials:
                        trial = list(policies)
                        for index, name, sign in move:
                            trial[index] = trial[index].shift_level(name, sign * direction)
                        if (rules := build_rules(trial)) not in costs:
                            costs[rules] = compute_cost(rules)
                        if costs[rules] >= lowest_cost:
                            break
                        policies, lowest_cost = trial, costs[rules]
                        improved = True
                    if lowest_cost < previous_cost:
                        break
                if len(costs) >= max_trials:
                    return policies
    return policies


def _iter_moves(policies: list[ReorderPolicy]) -> Iterator[SearchMove]:
    """Yield moves of whole tiers first, as they gain most per trial, then single levels, then pairs."""
    levels = [(index, name, 1) for index, policy in enumerate(policies) for name in policy.step_sizes]
    tiers = group_by(levels, lambda level: (policies[level[0]].tier, level[1])).values()
    yield from (tier for tier in tiers if len(tier) > 1)
    yield from ([level] for level in levels)
    if len(levels) <= MAX_PAIRED_LEVELS:
        for first, (index, name, _) in combinations(levels, 2):
            yield from ([first, (index, name, sign)] for sign in (1, -1))
