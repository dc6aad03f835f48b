"""The cost of a call in US dollars: at the user's price, or at the list price of the server's provider."""

from contextlib import suppress
from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import urlsplit

from supplylab.agent.core.apis import Tokens

_CLOSED_WEIGHT_PROVIDERS = ("openai", "anthropic", "google", "x-ai")
_OPEN_WEIGHT_PREFIXES = ("gpt-oss", "gemma")  # the exceptions among those providers' models
_LOCAL_DOMAINS = (".localhost", ".local", ".internal")


class Price(NamedTuple):
    """A price in US dollars per million tokens."""

    input: float
    output: float

    def compute_cost(self, tokens: Tokens) -> float:
        """Return the cost of `tokens` in US dollars."""
        return (tokens.input * self.input + tokens.output * self.output) / 1e6


class BilledModel(NamedTuple):
    """The key of a list price. Only a response gives both fields; a request may name just a deployment."""

    name: str
    service_tier: str | None = None


def compute_list_cost(model: BilledModel, tokens: Tokens, url: str | None = None) -> float | None:
    """Return the list price of `tokens` in US dollars, or None if it is unknown.

    `url` selects the provider; without it, the name of `model` does. A server of no known provider can serve a
    closed-weight model only as a gateway, so the vendor's price applies. It may host an open-weight model itself, so no
    list price applies to that.
    """
    from genai_prices import Usage, calc_price  # slow to load

    usage = Usage(
        input_tokens=tokens.input,
        output_tokens=tokens.output,
        cache_read_tokens=tokens.cached,
        cache_write_tokens=tokens.cache_write,
    )
    context = {"service_tier": model.service_tier} if model.service_tier else None
    with suppress(LookupError):
        return float(calc_price(usage, model.name, provider_api_url=url, price_context=context).total_price)
    with suppress(LookupError):
        price = calc_price(usage, model.name, price_context=context)
        if price.provider.id in _CLOSED_WEIGHT_PROVIDERS and not price.model.id.startswith(_OPEN_WEIGHT_PREFIXES):
            return float(price.total_price)
    return None


def is_local_server(url: str) -> bool:
    """Return whether the host of `url` is this machine or on a private network, without a DNS lookup."""
    host = urlsplit(url).hostname or ""
    try:
        return not ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith(_LOCAL_DOMAINS)
