"""The one way to call an LLM or a hosted embedder. Importing it costs little: litellm loads with the first request."""

from brain_pipeline.models.llm.client import Llm
from brain_pipeline.models.llm.errors import BadReply, CallFailed, CapReached, ConsentNeeded, describe_usage
from brain_pipeline.models.llm.prompts import Endpoint, Prompt, estimate_tokens
from brain_pipeline.models.llm.replies import json_object

__all__ = [
    "BadReply",
    "CallFailed",
    "CapReached",
    "ConsentNeeded",
    "Endpoint",
    "Llm",
    "Prompt",
    "describe_usage",
    "estimate_tokens",
    "json_object",
]
