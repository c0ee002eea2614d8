"""What a model costs. litellm's price list is read as a file, since importing litellm takes seconds."""

import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from brain_pipeline.config.sections.compiler import CompilerSection, Price
from brain_pipeline.models.llm.prompts import Size

PRICE_LIST = "model_prices_and_context_window_backup.json"
MILLION = 1_000_000


def price_of(model: str, settings: CompilerSection) -> Price | None:
    """None means unknown, which is not free."""
    return settings.llm_prices.get(model) or _listed(model)


def cost_usd(price: Price | None, size: Size) -> float | None:
    if price is None:
        return None
    return (size.prompt_tokens * price.input + size.completion_tokens * price.output) / MILLION


@cache
def _listed(model: str) -> Price | None:
    spec = find_spec("litellm")
    if spec is None or spec.origin is None or not (path := Path(spec.origin).with_name(PRICE_LIST)).exists():
        return None
    listed: dict[str, dict[str, Any]] = json.loads(path.read_bytes())
    provider, _, name = model.partition("/")
    entry = listed.get(model, {})
    # Some providers' models are listed without the prefix. The same name at another provider has another price.
    if not entry and str(listed.get(name, {}).get("litellm_provider")).startswith(provider):
        entry = listed[name]
    rates = entry.get("input_cost_per_token"), entry.get("output_cost_per_token")
    if rates[0] is None or (rates[1] is None and entry.get("mode") != "embedding"):
        return None
    output = max(rates[1] or 0.0, entry.get("output_cost_per_reasoning_token") or 0.0)
    return Price(input=rates[0] * MILLION, output=output * MILLION)
