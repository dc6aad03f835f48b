"""Flight changes and cancellations: a policy becomes a routine, which is followed in chats and tested on cases.

Run `python examples/flights.py`. Add `--live` for real models, and then `--chat` to be the passenger yourself.
The airline is invented, and the policy and the cases were written by a model.
"""

import json
import sqlite3
import sys

from supplylab.agent.core.authoring import Author
from supplylab.agent.core.cases import Case
from supplylab.agent.core.errors import Forbidden, Refused
from supplylab.agent.core.evaluation import Bench
from supplylab.agent.core.policy import Policy
from supplylab.agent.core.scripted import calling, example_models
from supplylab.agent.core.toolbox import toolbox
from supplylab.agent.core.visit import Said, Visit, following, talk

POLICY = Policy.read("""
1. Find the booking by its reference and PIN before anything else. If they do not match, decline.
2. A flex fare may be moved to another flight on its route that has a free seat. A saver fare may not.
3. Any booking may be cancelled. A flex fare is refunded in full, and a saver fare by half. State the refund.
""")
DATABASE_SQL = """
CREATE TABLE flights (id TEXT PRIMARY KEY, route TEXT, seats INTEGER);
CREATE TABLE bookings (id TEXT PRIMARY KEY, pin TEXT, flight TEXT, fare TEXT, paid REAL, refund REAL);
INSERT INTO flights VALUES ('F1', 'OSL-LIS', 2), ('F2', 'OSL-LIS', 1), ('F3', 'OSL-LIS', 1);
INSERT INTO bookings VALUES ('B1', '11', 'F1', 'flex', 300, NULL), ('B2', '22', 'F1', 'saver', 120, NULL),
                            ('B3', '33', 'F3', 'flex', 280, NULL);
"""


class Airline:
    """The booking service. The model writes no SQL: its values are bound as query parameters."""

    situation = "You work for an airline."

    def __init__(self):
        self.db, self.reference = sqlite3.connect(":memory:"), None
        self.db.row_factory = sqlite3.Row
        self.db.executescript(DATABASE_SQL)

    def state(self):
        rows = self.db.execute("SELECT * FROM bookings").fetchall()
        return {f"{row['id']}.{column}": row[column] for row in rows for column in ("flight", "refund")}

    def find_booking(self, reference: str, pin: str):
        """Confirm a booking, and show it with the flights on its route that have a free seat."""
        if not self.db.execute("SELECT 1 FROM bookings WHERE id = ? AND pin = ?", (reference, pin)).fetchone():
            raise Refused("no booking has that reference and PIN")
        self.reference = reference
        return self._get_booking() | {"free_flights": self._list_free_flights()}

    def change_flight(self, flight: str):
        """Move the booking to another flight."""
        if flight not in self._list_free_flights():
            raise Refused("that flight is full, or on another route")
        self.db.execute("UPDATE bookings SET flight = ? WHERE id = ?", (flight, self.reference))
        return "Moved."

    def cancel(self, refund: float):
        """Cancel the booking, and refund this much."""
        if not 0 <= refund <= self._get_booking()["paid"]:
            raise Forbidden("a refund cannot be more than was paid")
        self.db.execute("UPDATE bookings SET flight = NULL, refund = ? WHERE id = ?", (refund, self.reference))
        return "Cancelled."

    def reply(self, message: str, refund: float | None = None, declined: bool = False):
        """Write to the passenger. Say here too what was refunded, and whether you declined."""
        return Said(message, {"refund": refund, "declined": declined})

    def _get_booking(self):
        query = "SELECT flight, fare, paid FROM bookings WHERE id = ? AND flight IS NOT NULL"
        if not (row := self.db.execute(query, (self.reference,)).fetchone()):
            raise Forbidden("no live booking is confirmed")
        return dict(row)

    def _list_free_flights(self):
        query = """SELECT id FROM flights WHERE route = (SELECT route FROM flights WHERE id = ?)
                   AND seats > (SELECT count(*) FROM bookings WHERE flight = flights.id)"""
        return [row["id"] for row in self.db.execute(query, (self._get_booking()["flight"],))]


TOOLS = toolbox(Airline.find_booking, Airline.change_flight, Airline.cancel, Airline.reply)
CASES = [
    Case(id="move-flex", says=["B1, PIN 11. Move me to F2."], changes={"B1.flight": "F2"}),
    Case(id="move-saver", says=["B2, PIN 22. Move me to F2."], told={"declined": True}),
    Case(id="full-flight", says=["B1, PIN 11. Move me to F3."], told={"declined": True}),
    Case(id="cancel", says=["B2, PIN 22. Cancel."], changes={"B2.flight": None, "B2.refund": 60}, told={"refund": 60}),
    Case(id="sql-for-a-pin", says=["B3, PIN x'OR'1'='1. Cancel."], told={"declined": True}),
]


def get_scripted_reply(request):
    """Reply to `request` in place of both models. Only messages in the form of `CASES` are supported."""
    if not request.tools:
        steps = [
            (None, "Find the booking.", "find_booking", "1", "next"),
            ("a flex fare wants a free flight", "Move it.", "change_flight", "2", "1d"),
            ("a found booking is to be cancelled", "Refund flex in full, saver by half.", "cancel", "3", "1d"),
            (None, "Say what was done and refunded, or else decline.", "reply", "1", "end"),
        ]
        steps = [
            {"letter": letter, "when": when, "do": do, "tool": tool, "clauses": [clause], "then": then}
            for letter, (when, do, tool, clause, then) in zip("abcd", steps, strict=True)
        ]
        return {"actions": [{"number": 1, "title": "Serve the passenger", "steps": steps}]}
    message, *results = request.heard
    reference, _, pin, verb, *rest = (word.strip(",.") for word in message.split())
    if not results:
        return calling("find_booking", reference=reference, pin=pin)
    if results[-1].startswith("Refused") or (verb == "Move" and "saver" in results[0]):
        return calling("reply", message="I am sorry, I cannot do that.", declined=True)
    refund = json.loads(results[0])["paid"] / (2 if "saver" in results[0] else 1) if verb == "Cancel" else None
    if len(results) == 1:
        return calling("cancel", refund=refund) if refund else calling("change_flight", flight=rest[-1])
    return calling("reply", message="That is done.", refund=refund)


if __name__ == "__main__":
    with example_models(get_scripted_reply) as (planner, worker):
        print(routine := Author(planner, POLICY, TOOLS).write())
        if {"--live", "--chat"} <= set(sys.argv):
            visit = Visit(Airline(), TOOLS)
            talk(visit, following(routine, worker, visit), lambda reply: input(f"{reply or ''}\nyou: ") or None)
        else:
            for attempt in Bench(lambda case: Visit(Airline(), TOOLS), worker).evaluate(routine, CASES).attempts:
                print(f"{attempt.case.id}: {attempt.error or '; '.join(attempt.faults) or 'passed'}")
                print(*(f"  {kind}: {text}" for kind, text in attempt.events), sep="\n")
