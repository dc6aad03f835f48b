"""Translation of model errors into user errors, which have an exit status and suggest a fix."""

from collections.abc import Iterator
from contextlib import contextmanager

from supplylab.agent.core.errors import BadReply, MissingKeyError, MissingPriceError, ModelError, UsageLimitError
from supplylab.errors import InconclusiveError, InputError, PlannerError


@contextmanager
def translate_model_errors() -> Iterator[None]:
    """Re-raise `ModelError` and `BadReply` as `InconclusiveError`, `InputError` or `PlannerError`."""
    try:
        yield
    except MissingKeyError as error:
        raise InconclusiveError(
            f"{error}. For a server of your own, set OPENAI_BASE_URL too, and use any non-empty string as the key. "
            "The planners auto, optimizer, tuned, mrp and current need none, "
            "nor do `supplylab demo --agents` and `supplylab desk eval --stand-in reference`."
        ) from None
    except MissingPriceError as error:
        option = "--planner-price" if error.role == "planner" else "--worker-price"
        raise InputError(
            f"{error}. Give {option} INPUT,OUTPUT in US dollars per million tokens (0,0 if it is free), "
            "or limit it with --max-tokens."
        ) from None
    except UsageLimitError as error:
        raise InconclusiveError(f"{error}. --budget, --max-tokens and --max-calls set the limits.") from None
    except ModelError as error:
        raise InconclusiveError(str(error)) from None
    except BadReply as error:
        raise PlannerError(f"the model gave no valid reply: {error}") from None
