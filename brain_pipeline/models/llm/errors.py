"""The errors of a model call. A `ModelError` that is no `CallFailed` means that no further call can succeed."""

from brain_pipeline.core.errors import ModelError, UsageError
from brain_pipeline.schema.reports import LlmUsage

OVERRUN = "estimate_overrun"
"""The outcome of a request that the bound on the estimate kept back."""


class ConsentNeeded(UsageError):
    """No one has accepted an estimate for this model, or for a release's new prompt, in this brain."""

    def __init__(self, models: str, estimate: LlmUsage) -> None:
        self.question = f"This is the brain's first use of {models}. It would take {describe_usage(estimate)}."
        super().__init__(
            f"this is the brain's first use of {models}, and it would take {describe_usage(estimate)}. Nothing was "
            "sent. To accept, run the command with --yes; for unattended runs, run `brain compile --dry-run` or "
            "`brain backfill --dry-run` once."
        )


class CallFailed(ModelError):
    """One prompt got no usable reply. Others still may."""

    def __init__(self, outcome: str, message: str, retry_after_s: float | None = None) -> None:
        super().__init__(message)
        self.outcome, self.retry_after_s = outcome, retry_after_s
        """`outcome` is the word in `llm_calls`."""


class BadReply(CallFailed):
    """The model answered, and was paid, but not with what was asked for."""


class CapReached(CallFailed):
    """A cap, or the bound on the estimate, leaves no room for the request, which was not sent."""

    def __init__(self, message: str, outcome: str = "cap_reached") -> None:
        super().__init__(outcome, message)


def describe_usage(usage: LlmUsage) -> str:
    cost = "an unknown price" if usage.cost_usd is None else f"${usage.cost_usd:,.{2 if usage.cost_usd >= 1 else 4}f}"
    calls = f"{usage.calls:,} call{'' if usage.calls == 1 else 's'}"
    tokens = f"{usage.prompt_tokens:,} prompt and {usage.completion_tokens:,} completion tokens"
    thought = f" ({usage.reasoning_tokens:,} of them reasoning)" if usage.reasoning_tokens else ""
    return f"{calls}, {tokens}{thought}, at {cost}"
