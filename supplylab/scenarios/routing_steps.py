"""Multi-step routings: the output of each step becomes an intermediate item, and a component of the next step."""

from itertools import pairwise
from typing import Any

from supplylab.scenarios.catalog import Catalog
from supplylab.scenarios.definition import Tables
from supplylab.scenarios.tables import BomLine, Item, Routing, Rule
from supplylab.utils.grouping import group_by

_INHERITED_COLUMNS = {"holding_cost", "fractional", "weight", "volume"}


def expand_steps(tables: Tables) -> dict[str, Any]:
    """Return the `tables` that change when every item gets a single step, by name. The expansion is idempotent."""
    steps_by_item = {
        item: group_by(sorted(rows, key=lambda row: row.step), lambda row: row.step)
        for item, rows in group_by(tables.routings, lambda row: row.item).items()
        if len({row.step for row in rows}) > 1
    }
    if not steps_by_item:
        return {}
    products = {item.id: item for item in tables.items}
    intermediates, bom_links = [], []
    outputs: dict[Routing, str] = {}  # the intermediate item that a routing produces
    for item, steps in steps_by_item.items():
        names = [f"{item[:170]} after step {step}" for step in list(steps)[:-1]]
        inherited = products[item].model_dump(include=_INHERITED_COLUMNS, exclude_unset=True)
        intermediates += [Item(id=name, step_of=item, **inherited) for name in names]
        bom_links += [BomLine(item=parent, component=name) for name, parent in pairwise([*names, item])]
        outputs |= {row: name for name, rows in zip(names, steps.values(), strict=False) for row in rows}
    first_outputs = {item: outputs[next(iter(steps.values()))[0]] for item, steps in steps_by_item.items()}
    line_sites = {line.id: line.site for line in tables.lines}

    def find_early_step(item: str, line: str) -> tuple[str, str] | None:
        """If `line` does only an earlier step of `item`, return its output and the line of the last step."""
        *earlier, last = steps_by_item.get(item, {0: []}).values()
        matching = [row for rows in earlier for row in rows if row.line == line]
        if not matching or any(row.line == line for row in last):
            return None
        return outputs[matching[0]], min(last, key=lambda row: line_sites[row.line] != line_sites[line]).line

    runs, rules = [], []
    for run in tables.runs:
        if step := find_early_step(run.item, run.line):
            runs.append(run.model_copy(update={"item": step[0], "number": None}))
        runs.append(run.model_copy(update={"line": step[1]}) if step else run)
    for rule in tables.rules:
        if (step := find_early_step(rule.item, rule.source)) and line_sites[step[1]] == rule.site:
            rules.append(Rule(site=rule.site, item=step[0], source=rule.source, order_up_to=0, overtime=rule.overtime))
            rule = rule.model_copy(update={"source": step[1]})
        rules.append(rule)
    bom = (row.model_copy(update={"item": first_outputs.get(row.item, row.item)}) for row in tables.bom)
    return {
        "items": (*tables.items, *intermediates),
        "bom": (*bom, *bom_links),
        "routings": tuple(row.model_copy(update={"item": outputs.get(row, row.item)}) for row in tables.routings),
        "runs": tuple(runs),
        "rules": tuple({rule.key: rule for rule in rules}.values()),
    }


def build_pull_rules(catalog: Catalog) -> list[Rule]:
    """Return the rules by which a work order for a step pulls the preceding steps, under every planner."""
    if not (intermediates := {item.id for item in catalog.tables.items if item.step_of}):
        return []
    sources = {key: rows[0].line for key, rows in catalog.routings.items() if key[1] in intermediates}
    produced = set(sources)
    for site, item in catalog.routings:
        for component in (row.component for row in catalog.components.get(item, ()) if row.component in intermediates):
            for lane in catalog.list_lanes(site, component):
                if (lane.origin, component) in produced:
                    sources.setdefault((site, component), lane.origin)
    return [Rule(site=site, item=item, source=source, order_up_to=0) for (site, item), source in sources.items()]
