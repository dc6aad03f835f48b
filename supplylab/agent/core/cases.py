"""Test cases for a routine: customer messages, expected state changes and expected stated facts."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, Any, ClassVar, Literal, get_args

from pydantic import BaseModel, Field

from supplylab.agent.core.conversation import Conversation
from supplylab.agent.core.errors import BadReply, ModelError
from supplylab.agent.core.messages import compact
from supplylab.agent.core.model import Model
from supplylab.agent.core.routine import NonEmptyText, StrictModel
from supplylab.agent.core.visit import Customer, Visit

CaseSet = Literal["training", "validation", "final"]
CASE_SETS: tuple[CaseSet, ...] = get_args(CaseSet)
Value = bool | float | str | None
MAX_EXTRA_MESSAGES = 3  # that a simulated customer may send beyond the script, to answer questions
_CUSTOMER_PROMPT = (
    "You are a customer writing to a company. The script gives your messages in order. Send them one at a time in "
    "your own words, keeping every id, code and number. Answer questions from the script, and invent nothing. "
    "Leave once the last has been answered.\nScript: {script}"
)


class Case(StrictModel):
    """One test case. The field names are the keys of a cases file."""

    id: NonEmptyText
    set: CaseSet = "training"
    clauses: tuple[str, ...] = ()
    """The ids of the policy clauses that the case tests."""
    says: Annotated[tuple[NonEmptyText, ...], Field(min_length=1)]
    """The customer's messages, in order."""
    changes: dict[str, Value] = Field(default_factory=dict)
    """The expected state changes. Any other change fails the case."""
    told: dict[str, Value] = Field(default_factory=dict)
    """The facts that must be stated to the customer. Other facts are allowed."""

    def iter_errors(self, visit: Visit) -> Iterator[str]:
        """Yield each expectation that `visit` fails. Wording and the order of calls are ignored."""
        state = visit.service.state()
        for name in self.changes | visit.changes:
            actual = _normalize_value(state.get(name))
            expected = _normalize_value(self.changes.get(name, visit.initial_state.get(name)))
            if actual != expected:
                yield f"{name} is {actual}, and should be {expected}"
        for name, value in self.told.items():
            expected = _normalize_value(value)
            if name not in visit.stated_facts or _normalize_value(visit.stated_facts[name]) != expected:
                yield f"the customer was not told that {name} is {expected}"


def _normalize_value(value: Any) -> str:
    """Return `value` as comparable text, because a file may hold a number or a boolean as a string."""
    with suppress(ValueError):
        return f"{float(str(value)):.12g}"
    return str(value).lower()


def build_scripted_customer(case: Case) -> Customer:
    """Return a customer that sends the messages of `case` in order, regardless of the replies."""
    messages = iter(case.says)
    return lambda _: next(messages, None)


class CustomerReply(BaseModel):
    schema_name: ClassVar[str] = "CustomerMove"
    message: str | None = Field(description="Your next message, or null to leave.")


def build_model_customer(case: Case, model: Model, visit: Visit) -> Customer:
    """Return a customer for whom `model` paraphrases the messages of `case`.

    The model sees the passcode placeholders of `visit`, which the tools accept. An invalid reply raises `ModelError`,
    so that it does not count against the service agent.
    """
    script = compact([visit.redact_text(text) for text in case.says])
    conversation = Conversation(model, _CUSTOMER_PROMPT.format(script=script))
    remaining_turns = iter(range(len(case.says) + MAX_EXTRA_MESSAGES))

    def get_next_message(reply: str | None) -> str | None:
        def validate_reply(output: CustomerReply) -> str | None:
            if reply is None and not output.message:
                raise BadReply("send your first message before you leave")
            return output.message or None

        if next(remaining_turns, None) is None:
            return None
        conversation.add_message(reply or "(The chat is open.)")
        try:
            return conversation.fetch_typed_reply(CustomerReply, validate_reply)
        except BadReply as error:
            raise ModelError(f"the model that simulates the customer failed: {error}") from None

    return get_next_message
