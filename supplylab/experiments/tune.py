"""`tune`: search for better reorder rules, and score them against the scenario's own."""

from dataclasses import dataclass

from supplylab.agent.plan import Plan
from supplylab.agent.planners.registry import create_planner
from supplylab.agent.replication import build_initial_view
from supplylab.experiments.run import run_scenario
from supplylab.experiments.run_data import RunData
from supplylab.scenarios import ScenarioSource, load
from supplylab.scenarios.tables import Rule
from supplylab.sim.parallel.replications import ProgressCallback


@dataclass(frozen=True)
class TuningData:
    """`before` and `after` use the same random numbers, which the search for `rules` did not use."""

    rules: tuple[Rule, ...]
    before: RunData
    after: RunData

    @property
    def rule_pairs(self) -> list[tuple[Rule | None, Rule | None]]:
        """Each (current, tuned) pair of rules. One side is None for a rule that is added or dropped."""
        old = {rule.key: rule for rule in self.before.scenario.rules}
        # Tuning names the mode where the current rule may omit it.
        pairs = [(old.pop(new.key, None) or old.pop((*new.key[:-1], None), None), new) for new in self.rules]
        return [*pairs, *((rule, None) for rule in old.values())]


def tune_rules(
    scenario: ScenarioSource,
    *,
    replications: int | None = None,
    seed: int = 0,
    progress: ProgressCallback | None = None,
) -> TuningData:
    """Find reorder rules by dry runs of the forecast and the risks, then score them against those of `scenario`.

    The parameters are those of `run`.
    """
    scenario = load(scenario)
    rules = create_planner("tuned").plan(build_initial_view(scenario, seed)).rules
    before = run_scenario(scenario, "current", replications=replications, seed=seed, journal=False, progress=progress)
    after = run_scenario(scenario, plan=Plan(rules=rules), replications=len(before.outcomes), seed=seed, journal=False)
    return TuningData(rules, before, after)
