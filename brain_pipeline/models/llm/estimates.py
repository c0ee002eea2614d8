"""Corrects a guess of a request's size by what the model has used before, and bounds a bill by its estimate."""

from typing import NamedTuple

from brain_pipeline.config.sections.compiler import Price
from brain_pipeline.models.llm.prices import cost_usd
from brain_pipeline.models.llm.prompts import Size

TIMES_THE_ESTIMATE, SPARE_CALLS = 2, 4
GUESSED_REASONING_TOKENS = {"low": 500, "medium": 1000, "high": 2000, "xhigh": 4000}
"""For each call, by reasoning effort, until the ledger knows better."""
PRIOR_TOKENS = 50
"""The guess weighs as much as this many tokens of history, so that one short call does not set the rate."""


class Tally(NamedTuple):
    """Some calls, and their tokens in all."""

    calls: int
    size: Size


class Calibration(NamedTuple):
    prompt_rate: float
    reply_rate: float
    """Tokens used for each one guessed."""
    reasoning_tokens: float
    """For each call, since a model thinks about a short text too."""

    @classmethod
    def from_history(cls, used: Tally, guessed: Size, effort: str | None) -> "Calibration":
        size = used.size
        return cls(
            (size.prompt_tokens + PRIOR_TOKENS) / (guessed.prompt_tokens + PRIOR_TOKENS),
            (size.completion_tokens - size.reasoning_tokens + PRIOR_TOKENS)
            / (guessed.completion_tokens + PRIOR_TOKENS),
            size.reasoning_tokens / used.calls if used.calls else GUESSED_REASONING_TOKENS.get(effort or "", 0),
        )

    def applied(self, guess: Size, max_output_tokens: int) -> Size:
        reasoning = min(round(self.reasoning_tokens), max_output_tokens)
        completion = min(round(guess.completion_tokens * self.reply_rate) + reasoning, max_output_tokens)
        return Size(round(guess.prompt_tokens * self.prompt_rate), completion, reasoning)


def overrun(estimate: Tally, billed: Tally, largest: Size, price: Price | None) -> str | None:
    """Why one more request, of at most the `largest` size, would pass the bound. None if it would not."""
    if billed.calls >= TIMES_THE_ESTIMATE * estimate.calls + SPARE_CALLS:
        return (
            f"the run stopped at twice its estimate and four calls more: {billed.calls:,} calls, where "
            f"{estimate.calls:,} should have done. The model's replies were unusable, and had to be asked for again."
        )
    is_priced = bool(cost_usd(price, largest))
    expected, spent, most = (
        (cost_usd(price, size) or 0.0) if is_priced else size.prompt_tokens + size.completion_tokens
        for size in (estimate.size, billed.size, largest)
    )
    if spent + most <= TIMES_THE_ESTIMATE * expected + SPARE_CALLS * most:
        return None
    said = "${:,.4f}" if is_priced else "{:,} tokens"
    return (
        f"the run stopped at twice its estimate and four calls more: {said.format(spent)}, where "
        f"{said.format(expected)} should have done. The model used more tokens than expected."
    )
