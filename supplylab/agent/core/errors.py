"""Errors of model calls and tool calls."""

from pydantic import ValidationError

MAX_ERRORS_SHOWN = 8


class ModelError(Exception):
    """A model call failed because of the server, key, usage limit or recording, not the model's output."""


class MissingKeyError(ModelError):
    """The server requires an API key, and none is set."""


class MissingPriceError(ModelError):
    """The budget cannot be enforced, because the model has no known price."""

    def __init__(self, message: str, role: str = "model") -> None:
        super().__init__(message)
        self.role = role


class UsageLimitError(ModelError):
    """The next call could exceed a limit on calls, tokens or cost, and was not sent."""


class RateLimited(ModelError):
    """The server still responds with HTTP 429 after all retries."""


class Refused(Exception):
    """A tool rejected a call and changed nothing. The message is sent to the calling model."""


class Forbidden(Refused):
    """The tool call would have violated a hard limit."""


class FalseClaim(Refused):
    """The tool call would have stated a fact that contradicts the records."""


class BadReply(Exception):
    """The model's reply is invalid. The message gives the reason, and may be sent back to the model."""


def summarize_errors(error: ValidationError) -> str:
    """Return the first `MAX_ERRORS_SHOWN` validation errors on one line, each with its field path."""
    details = error.errors()[:MAX_ERRORS_SHOWN]
    pairs = ((".".join(map(str, detail["loc"])), detail["msg"].removeprefix("Value error, ")) for detail in details)
    return "; ".join(f"{path}: {message}" if path else message for path, message in pairs)
