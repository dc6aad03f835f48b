"""The options of every command that may call a model."""

import inspect
from collections.abc import Callable, Collection
from dataclasses import dataclass, fields
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from supplylab.errors import InputError

if TYPE_CHECKING:
    from supplylab.agent.models import Models
    from supplylab.agent.planners.registry import PlannerSpec

_URL_HELP = "The model's server. Default: OPENAI_BASE_URL, or OpenAI."
_API_HELP = "The server's API. Default: responses for OpenAI and Azure, otherwise chat."
_EFFORT_HELP = "The model's reasoning effort, such as none, low or high. Default: the server's."
_PRICE_HELP = "The model's price in US dollars per million tokens. Default: the list price."


def _build_option(metavar: str, help: str) -> Any:
    return Option(metavar=metavar, help=help)


@dataclass(frozen=True)
class ModelOptions:
    """The values of the model options. None selects the default of `Models` or `Llm`."""

    brief: Annotated[str | None, _build_option("TEXT", "llm: the planning request. Default: the scenario's.")] = None
    draft: Annotated[bool, Option("--draft", help="llm: start from the plan of the built-in planner.")] = False
    spend_limit: Annotated[float | None, _build_option("MONEY", "llm: reject a plan that spends more.")] = None
    planner_model: Annotated[str | None, _build_option("NAME", "The model that plans. Default: gpt-6.2-sol.")] = None
    worker_model: Annotated[str | None, _build_option("NAME", "The model that executes. Default: gpt-6-luna.")] = None
    planner_url: Annotated[str | None, _build_option("URL", _URL_HELP)] = None
    worker_url: Annotated[str | None, _build_option("URL", _URL_HELP)] = None
    api: Annotated[str | None, _build_option("responses|chat", _API_HELP)] = None
    worker_api: Annotated[str | None, _build_option("responses|chat", "The worker model's API, if it differs.")] = None
    planner_effort: Annotated[str | None, _build_option("LEVEL", _EFFORT_HELP)] = None
    worker_effort: Annotated[str | None, _build_option("LEVEL", _EFFORT_HELP)] = None
    planner_price: Annotated[str | None, _build_option("INPUT,OUTPUT", _PRICE_HELP)] = None
    worker_price: Annotated[str | None, _build_option("INPUT,OUTPUT", _PRICE_HELP)] = None
    budget: Annotated[float | None, _build_option("USD", "Limit on the total cost of model calls. Default: 2.")] = None
    max_tokens: Annotated[int | None, _build_option("N", "Total token limit. Default: 2M, or 100k per case.")] = None
    max_calls: Annotated[int | None, _build_option("N", "Total model call limit. Default: 500, or 20 per case.")] = None
    max_reply_tokens: Annotated[int | None, _build_option("N", "Token limit per reply. Default: no limit.")] = None
    timeout: Annotated[float | None, _build_option("SECONDS", "Timeout for each reply. Default: 300.")] = None
    concurrency: Annotated[int | None, _build_option("N", "Concurrent worker calls per process. Default: 8.")] = None
    rate: Annotated[float | None, _build_option("N", "Limit on all model calls per minute. Default: no limit.")] = None
    record: Annotated[Path | None, _build_option("DIR", "Record model calls here, and reuse those recorded.")] = None
    replay: Annotated[Path | None, _build_option("DIR", "Replay this recording only. Needs no API key.")] = None

    @cached_property
    def models(self) -> Models:
        """The one `Models` of the command, so that usage limits apply to the command as a whole."""
        return self.create_models()

    def create_models(self, **defaults: Any) -> Models:
        """Create `Models` from the keyword arguments `defaults`, overridden by the options that are set."""
        from supplylab.agent.models import Models

        values = {field.name: getattr(self, field.name, None) for field in fields(Models)}
        return Models(**defaults | {name: value for name, value in values.items() if value is not None})

    def build_planner(self, name: str) -> PlannerSpec:
        """Return an `Llm` with these options if `name` is `llm`, otherwise `name`."""
        if name.lower() != "llm":
            return name
        from supplylab.agent.planners.llm import Llm

        return Llm(self.models, brief=self.brief, draft=self.draft, spend_limit=self.spend_limit)

    def build_planners(self, *names: str | None) -> list[PlannerSpec]:
        """Build the planner for each of `names` that is not None. Calls `reject_if_set` unless one is `llm`."""
        if "llm" not in (name and name.lower() for name in names):
            self.reject_if_set()
        return [self.build_planner(name) for name in names if name]

    def build_optional_planner(self, name: str | None) -> PlannerSpec | None:
        """Call `build_planners` for one `name`, and return None if `name` is None."""
        return next(iter(self.build_planners(name)), None)

    def reject_if_set(self) -> None:
        """Raise `InputError` if any option is set. Call it when no model is used, so that no limit is ignored."""
        if set_names := [field.name for field in fields(self) if getattr(self, field.name) is not field.default]:
            raise InputError(f"--{set_names[0].replace('_', '-')} has an effect only with --planner llm")


def add_model_options(command: Callable[..., None], exclude: Collection[str] = ()) -> Callable[..., None]:
    """Add the options not in `exclude` to `command`, which receives them as its keyword argument `llm`."""
    added = {name: value for name, value in inspect.signature(ModelOptions).parameters.items() if name not in exclude}
    own_parameters = [parameter for name, parameter in inspect.signature(command).parameters.items() if name != "llm"]
    parameters = [*own_parameters, *(parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in added.values())]

    @wraps(command)
    def run_command(**arguments: Any) -> None:
        llm = ModelOptions(**{name: arguments.pop(name) for name in added})
        command(**arguments, llm=llm)

    run_command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run_command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run_command


def add_server_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the model options to `command`, except those of the llm planner."""
    return add_model_options(command, exclude=("brief", "draft", "spend_limit"))
