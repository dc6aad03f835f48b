"""The report of a run with an agent: its behavior, its model usage, and the answer to the brief."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import cached_property
from typing import Any

from supplylab.experiments.analysis.notices import count_promises
from supplylab.experiments.run_data import AgentRunData, RunData
from supplylab.reports.formatting import DAY, TEXT, UNITS, format_count, format_currency, format_list, format_percent
from supplylab.reports.report import FileContents
from supplylab.reports.run import Result
from supplylab.reports.table import Table
from supplylab.sim.ledger import Entry
from supplylab.utils.grouping import group_by
from supplylab.utils.quantities import format_units

MAX_ORDERS_DESCRIBED = 3
_USAGE_COLUMNS = "calls", "from_a_recording", "input_tokens", "output_tokens", "dollars", "seconds"
_NOTICE_COLUMNS = {"day": DAY, "customer": TEXT, "order": TEXT, "text": TEXT, "promise": TEXT}
_TRACE_COLUMNS = {"day": DAY, "who": TEXT, "kind": TEXT, "text": TEXT}


def build_result(data: RunData) -> Result:
    """Return the report of `data`: an `AgentResult` if an agent took part."""
    return (AgentResult if isinstance(data, AgentRunData) else Result).from_data(data)


class AgentResult(Result, AgentRunData):
    """A `Result` with the agent's trace, notices and usage."""

    @property
    def answer_to_brief(self) -> list[str]:
        """What happened in the first replication, according to its journal."""
        fill_rate, cash = self.outcomes[0].fill_rate, format_currency(self.scenario, self.outcomes[0].cash_spent)
        service, notices = "Nothing was due", "No notice was sent."
        if fill_rate is not None:
            service = f"{format_percent(fill_rate)} of the units due arrived on time"
        if self.notices:
            promises = ", ".join(f"{count} {status}" for status, count in count_promises(self.notices).items())
            notices = f"{format_count(len(self.notices), 'notice')} to customers; promises: {promises}."
        lines = [*self._describe_order_lines(), f"{service}, and {cash} was spent.", notices]
        return ["In the first replication:", *lines] if len(self.outcomes) > 1 else lines

    @property
    def agent_tables(self) -> dict[str, Table]:
        usage_rows = []
        for role, usage in filter(lambda pair: pair[1].calls, self.usage.items()):
            sizes = usage.calls, usage.recorded, usage.input_tokens, usage.output_tokens
            dollars = "unknown" if usage.unpriced else f"{usage.money:.4f}"
            usage_rows.append([role, *sizes, dollars, f"{usage.seconds:.1f}"])
        counts, start = self.counts, self.scenario.start
        return {
            "conduct": Table("Conduct, per replication", dict.fromkeys(counts, UNITS), [list(counts.values())]),
            "usage": Table("Use of models", {"role": TEXT, **dict.fromkeys(_USAGE_COLUMNS, UNITS)}, usage_rows),
            "notices": Table("Notices to customers", _NOTICE_COLUMNS, self.notices, start),
            "trace": Table("What the agent did", _TRACE_COLUMNS, self.trace, start),
        }

    @cached_property
    def tables(self) -> dict[str, Table]:
        return super().tables | {name: table for name, table in self.agent_tables.items() if table.rows}

    @property
    def answer(self) -> list[str]:
        return [*super().answer, " ".join(self.answer_to_brief)]

    def build_files(self) -> FileContents:
        lines = "".join(exchange.model_dump_json() + "\n" for exchange in self.agent_logs[0].transcript)
        return {**super().build_files(), **({"transcript.jsonl": lines} if lines else {})}

    def to_dict(self) -> dict[str, Any]:
        usage = {role: asdict(total) for role, total in self.usage.items()}
        agent = {**self.settings, **self.counts, "tokens": self.tokens, "usage": usage, "answer": self.answer_to_brief}
        sizes = {"replications": len(self.outcomes) // self.samples, "samples": self.samples}
        return super().to_dict() | sizes | {"agent": agent}

    def _describe_order_lines(self) -> Iterator[str]:
        if len(self.scenario.orders) > MAX_ORDERS_DESCRIBED:
            return
        entries = group_by(self.first_outcome.entries, lambda entry: (entry.order, entry.item, entry.kind))
        for order in self.scenario.orders:
            shipments, deliveries = (entries.get((order.id, order.item, kind), []) for kind in ("shipped", "delivered"))
            on_time = sum(entry.quantity for entry in deliveries if not entry.days_late)
            arrived = f"{format_units(on_time)} of {format_units(order.quantity)} arrived by day {order.due_day}"
            shipped = format_list(map(_describe_shipment, shipments), 4) or "nothing left"
            yield f"{order.id}, {order.item}: {shipped}; {arrived}, when they were due."


def _describe_shipment(entry: Entry) -> str:
    mode = f" by {entry.detail.mode}" if entry.detail.mode else ""
    return f"{format_units(entry.quantity)} left on day {entry.day}{mode}"
