"""Multi-turn conversations with one model, and structured replies that are retried until they are valid."""

from collections.abc import Callable, Sequence

from pydantic import BaseModel, ValidationError

from supplylab.agent.core.errors import BadReply, summarize_errors
from supplylab.agent.core.messages import Message, Reply, Request, ToolCall, ToolResult, read_object
from supplylab.agent.core.model import Model
from supplylab.agent.core.schemas import remove_nulls
from supplylab.agent.core.toolbox import Tool


class Conversation:
    """A message history with `model`. `on_error` is called with the reason for each rejected reply.

    `instructions` and `tools` are constant, so that the server can cache the prompt prefix.
    """

    def __init__(
        self, model: Model, instructions: str, tools: Sequence[Tool] = (), on_error: Callable[[str], None] | None = None
    ) -> None:
        self.model, self.instructions, self.tools = model, instructions, tools
        self._on_error = on_error
        self.history: list[Message] = []

    def add_message(self, text: str) -> None:
        self.history.append(text)

    def add_tool_result(self, call: ToolCall, text: str) -> None:
        self.history.append(ToolResult(call, text))

    def fetch_reply(self, choice: str = "auto", output: type[BaseModel] | None = None) -> Reply:
        """Send the history, then append and return the reply. See `Request` for `choice` and `output`."""
        reply = self.model.fetch_reply(Request(self.instructions, self.history, self.tools, choice, output))
        self.history.append(reply)
        return reply

    def fetch_typed_reply[Output: BaseModel, T](
        self, output: type[Output], accept: Callable[[Output], T], attempts: int = 3
    ) -> T:
        """Fetch a reply of type `output`, and return `accept(reply)`.

        If the reply is invalid or `accept` raises `BadReply`, the error is sent to the model for another attempt.
        Raises `BadReply` after `attempts` failures.
        """
        for _ in range(attempts):
            reply = self.fetch_reply("none", output)
            try:
                return accept(_parse_output(reply, output))
            except BadReply as error:
                reason = str(error)
            if self._on_error:
                self._on_error(reason)
            for call in reply.calls:  # even an unrequested call needs a result
                self.add_tool_result(call, "Not done.")
            self.add_message(f"That cannot be used: {reason}")
        raise BadReply(f"{attempts} answers in a row could not be used; the last: {reason}")


def ask_typed[Output: BaseModel, T](
    model: Model, instructions: str, prompt: str, output: type[Output], accept: Callable[[Output], T], attempts: int = 3
) -> T:
    """Send `prompt` in a new conversation, and return the result of `Conversation.fetch_typed_reply`."""
    conversation = Conversation(model, instructions)
    conversation.add_message(prompt)
    return conversation.fetch_typed_reply(output, accept, attempts)


def _parse_output[Output: BaseModel](reply: Reply, output: type[Output]) -> Output:
    if reply.error or not reply.text.strip():
        raise BadReply(reply.error or "the reply was empty")
    # A server that ignores the schema lets the model wrap its JSON in a Markdown code fence.
    data = read_object(reply.text.strip().removeprefix("```json").strip("`"))
    try:
        return output.model_validate(data)
    except ValidationError:
        try:
            return output.model_validate(remove_nulls(data))
        except ValidationError as error:
            raise BadReply(summarize_errors(error)) from None
